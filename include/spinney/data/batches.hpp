#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <utility>

#include "spinney/data/column_sample.hpp"
#include "spinney/data/table_reader.hpp"

namespace spinney {

class BatchSink;

/// A table that is too large to hold. The function hands all its rows to the sink, a matrix at a
/// time and in order. It is called twice for a training set, and must give the same rows each time.
///
///     Batches X = [&](BatchSink& sink) { for (const auto& file : files) sink.add(read(file)); };
using Batches = std::function<void(BatchSink&)>;

class BatchSink {
 public:
  /// The next rows: any matrix that a `Dataset` takes. It is not needed afterwards.
  template <class Derived>
  void add(const Eigen::EigenBase<Derived>& X) {
    const auto rows = static_cast<std::size_t>(X.rows());
    if (rows == 0) return;
    if (rows > rows_ - next_row_) {
      detail::fail(ErrorCode::invalid_data, "the batches have more rows than the ", rows_,
                   " labels");
    }
    const Pass pass = open_(static_cast<std::size_t>(X.cols()));
    if (pass.reader != nullptr) {
      pass.reader->add(X, next_row_);
    } else {
      detail::with_table(X, [&](const auto& table) { pass.sample->add(table, next_row_); });
    }
    next_row_ += rows;
  }

 private:
  friend class Dataset;

  /// Where a batch goes: one of the two.
  struct Pass {
    detail::ColumnSample* sample;
    detail::TableReader* reader;
  };
  using Open = std::function<Pass(std::size_t columns)>;

  BatchSink(std::size_t rows, Open open) : rows_(rows), open_(std::move(open)) {}

  /// Takes `rows` from the batches, and asks `open` what to do with each batch.
  static void drain(const Batches& batches, std::size_t rows, Open open) {
    BatchSink sink(rows, std::move(open));
    batches(sink);
    if (sink.next_row_ == rows) return;
    detail::fail(ErrorCode::invalid_data, "the batches have ", sink.next_row_,
                 " rows, but there are ", rows, " labels; each call must give all the rows");
  }

  std::size_t rows_;
  std::size_t next_row_ = 0;
  Open open_;
};

}  // namespace spinney
