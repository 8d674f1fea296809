#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>

#include "spinney/data/column_sample.hpp"
#include "spinney/data/table_reader.hpp"

namespace spinney {
namespace detail {
class DatasetBuilder;
}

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
    if (reader_ != nullptr) {
      reader_->add(X, next_row_);
    } else {
      detail::with_table(X, [&](const auto& table) { sample_->add(table, next_row_); });
    }
    next_row_ += rows;
  }

 private:
  friend class detail::DatasetBuilder;

  BatchSink() = default;

  /// Takes `rows` from the batches, for the sample or else for the reader.
  static void drain(const Batches& batches, std::size_t rows, detail::ColumnSample* sample,
                    detail::TableReader* reader) {
    BatchSink sink;
    sink.rows_ = rows;
    sink.sample_ = sample;
    sink.reader_ = reader;
    batches(sink);
    if (sink.next_row_ == rows) return;
    detail::fail(ErrorCode::invalid_data, "the batches have ", sink.next_row_,
                 " rows, but there are ", rows, " labels; each call must give all the rows");
  }

  std::size_t rows_ = 0;
  std::size_t next_row_ = 0;
  detail::ColumnSample* sample_ = nullptr;
  detail::TableReader* reader_ = nullptr;
};

}  // namespace spinney
