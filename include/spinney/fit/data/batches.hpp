#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>

#include "spinney/table/matrix_view.hpp"

namespace spinney {
namespace detail {
class ColumnSample;
class DatasetBuilder;
class TableReader;
}  // namespace detail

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
    if (X.rows() > 0) take(X);
  }

 private:
  friend class detail::DatasetBuilder;

  BatchSink(std::size_t rows, detail::ColumnSample* sample, detail::TableReader* reader)
      : rows_(rows), sample_(sample), reader_(reader) {}

  void take(const MatrixView& X);

  std::size_t rows_;
  std::size_t next_row_ = 0;
  detail::ColumnSample* sample_;
  detail::TableReader* reader_;
};

}  // namespace spinney
