#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "spinney/base/linkage.hpp"
#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/fit/data/batches.hpp"
#include "spinney/fit/data/dataset_options.hpp"
#include "spinney/table/columns.hpp"
#include "spinney/table/targets.hpp"

namespace spinney {

class Dataset;

namespace detail {
struct DatasetContents;
struct DerivedInputs;
inline const DatasetContents& contents_of(const Dataset& data);

/// With `derived`, `X` and `options` have the derived columns too, and later rows will not.
Dataset dataset_of(const MatrixView& X, Numbers y, const DatasetOptions& options,
                   const Execution& execution, const DerivedInputs* derived = nullptr);

/// Makes the options give the columns' features, and returns those.
Schema adopt_columns(const Columns& X, DatasetOptions& options, const Execution& execution);
}  // namespace detail

/// A binned table with its labels and weights. It is immutable and cheap to copy.
///
/// `X` is rows x features, and is not needed afterwards. NaN is missing. It is one of:
///   an Eigen matrix: float or double, in either order, dense or sparse; it is read in place
///   a `MatrixView` of one
///   `Columns`, which give the features their names and categories
///   `Batches`, which give the dataset that the whole matrix would
///
/// `y` has a label for each row, or is rows x targets for `MultiTarget`.
///
/// With `Execution::cluster`, these are one rank's rows, of which there may be none.
class Dataset {
 public:
  template <class Derived>
  Dataset(const Eigen::EigenBase<Derived>& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    bin(MatrixView(X), std::move(y), options, execution);
  }

  Dataset(const MatrixView& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    bin(X, std::move(y), options, execution);
  }

  Dataset(const Batches& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    bin(X, std::move(y), options, execution);
  }

  template <std::same_as<Columns> Table>
  Dataset(const Table& X, Numbers y, DatasetOptions options = {}, const Execution& execution = {}) {
    Shards(execution.cluster.get()).together([&] {
      const Schema schema = detail::adopt_columns(X, options, execution);
      *this = Dataset(X.matrix(schema, execution), std::move(y), options, execution);
    });
  }

  /// Other rows on the same bins, schema and cluster, such as a validation set.
  template <class Derived>
  [[nodiscard]] Dataset with_rows(const Eigen::EigenBase<Derived>& X, Numbers y,
                                  RowOptions options = {}, const Execution& execution = {}) const {
    return on_these_bins(MatrixView(X), std::move(y), std::move(options), execution);
  }

  [[nodiscard]] Dataset with_rows(const MatrixView& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    return on_these_bins(X, std::move(y), std::move(options), execution);
  }

  [[nodiscard]] Dataset with_rows(const Batches& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    return on_these_bins(X, std::move(y), std::move(options), execution);
  }

  template <std::same_as<Columns> Table>
  [[nodiscard]] Dataset with_rows(const Table& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    Eigen::MatrixXd matrix;
    targets().shards.together([&] { matrix = X.matrix(schema(), execution); });
    return with_rows(matrix, std::move(y), std::move(options), execution);
  }

  /// Some of the rows, on the same bins and in their first order. They are numbered as in `X`, and
  /// those that this dataset left out stay out.
  [[nodiscard]] Dataset subset(std::span<const std::size_t> input_rows,
                               const Execution& execution = {}) const;

  /// The rows of positive weight; in a cluster, those of this rank.
  [[nodiscard]] std::size_t rows() const;
  /// Where `row` stood in `X`.
  [[nodiscard]] std::size_t input_row(std::size_t row) const;
  /// Derived columns count here and in `bins`, after the features of the schema.
  [[nodiscard]] int features() const { return static_cast<int>(bins().size()); }
  [[nodiscard]] const Schema& schema() const;
  [[nodiscard]] std::span<const FeatureBins> bins() const;
  [[nodiscard]] Targets targets() const;

 private:
  friend const detail::DatasetContents& detail::contents_of(const Dataset& data);
  friend Dataset detail::dataset_of(const MatrixView& X, Numbers y, const DatasetOptions& options,
                                    const Execution& execution,
                                    const detail::DerivedInputs* derived);

  Dataset() = default;

  /// `Source` is `MatrixView` or `Batches`.
  template <class Source>
  void bin(const Source& X, Numbers y, const DatasetOptions& options, const Execution& execution);

  template <class Source>
  Dataset on_these_bins(const Source& X, Numbers y, RowOptions options,
                        const Execution& execution) const;

  void hold(detail::DatasetContents&& contents);

  std::shared_ptr<const detail::DatasetContents> contents_;
};

inline const detail::DatasetContents& detail::contents_of(const Dataset& data) {
  return *data.contents_;
}

namespace detail {
inline Shards shards_of(const Dataset& data) { return data.targets().shards; }
}  // namespace detail

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/data/dataset.ipp"
#endif
