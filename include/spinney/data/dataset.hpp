#pragma once

#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "spinney/data/column_schema.hpp"
#include "spinney/data/dataset_builder.hpp"

namespace spinney {

/// A binned table with its labels and weights. It is immutable and cheap to copy.
///
/// `X` is rows x features, and is not needed afterwards. NaN is missing. It is one of:
///   an Eigen matrix: float or double, in either order, dense or sparse; it is read in place
///   `Columns`, which give the features their names and categories
///   `Batches`, which give the dataset that the whole matrix would
///
/// `y` has a label for each row, or is rows x targets for `MultiTarget`.
///
/// With `Execution::cluster`, these are one rank's rows, of which there may be none.
class Dataset {
 public:
  /// Over all ranks.
  static constexpr std::size_t max_rows = detail::RowFacts::max_rows;
  static constexpr std::size_t max_features = detail::max_features;

  template <class Derived>
  Dataset(const Eigen::EigenBase<Derived>& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    bin(X, static_cast<std::size_t>(X.rows()), std::move(y), options, execution);
  }

  Dataset(const Batches& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    const std::size_t rows = y.rows();
    bin(X, rows, std::move(y), options, execution);
  }

  template <std::same_as<Columns> Table>
  Dataset(const Table& X, Numbers y, DatasetOptions options = {}, const Execution& execution = {}) {
    const detail::Ranks ranks(execution.cluster.get());
    ranks.together([&] {
      const Schema schema = detail::schema_of_columns(X, options, ranks);
      detail::describe_features(schema, options);
      bin(X.matrix(schema), X.rows(), std::move(y), options, execution);
    });
  }

  /// Other rows on the same bins, schema and cluster, such as a validation set.
  template <class Derived>
  [[nodiscard]] Dataset with_rows(const Eigen::EigenBase<Derived>& X, Numbers y,
                                  RowOptions options = {}, const Execution& execution = {}) const {
    return on_these_bins(X, static_cast<std::size_t>(X.rows()), std::move(y), std::move(options),
                         execution);
  }

  [[nodiscard]] Dataset with_rows(const Batches& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    const std::size_t rows = y.rows();
    return on_these_bins(X, rows, std::move(y), std::move(options), execution);
  }

  template <std::same_as<Columns> Table>
  [[nodiscard]] Dataset with_rows(const Table& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    Eigen::MatrixXd matrix;
    facts().ranks.together([&] { matrix = X.matrix(schema()); });
    return with_rows(matrix, std::move(y), std::move(options), execution);
  }

  /// Some of the rows, on the same bins and in their first order. They are numbered as in `X`, and
  /// those that this dataset left out stay out.
  [[nodiscard]] Dataset subset(std::span<const std::size_t> input_rows,
                               const Execution& execution = {}) const {
    Dataset part;
    facts().ranks.together([&] {
      const std::vector<detail::Row> rows = facts().kept.find(input_rows);
      detail::Workers workers(execution);
      part.hold({state_->binning, facts().subset(rows), detail::copy_rows(store(), rows, workers)});
    });
    return part;
  }

  /// The rows of positive weight; in a cluster, those of this rank.
  [[nodiscard]] std::size_t rows() const { return state_->facts.kept.size(); }
  [[nodiscard]] std::size_t features() const { return bins().size(); }
  [[nodiscard]] const Schema& schema() const { return state_->binning->schema; }
  [[nodiscard]] std::span<const FeatureBins> bins() const { return state_->binning->bins; }
  [[nodiscard]] Targets targets() const { return state_->facts.targets(); }

  /// Where `row` stood in `X`.
  [[nodiscard]] std::size_t input_row(std::size_t row) const {
    return state_->facts.kept.input_row(row);
  }

  [[nodiscard]] bool shares_bins_with(const Dataset& other) const {
    return state_->binning == other.state_->binning;
  }

  // For the library's own use.
  [[nodiscard]] const detail::Binning& binning() const { return *state_->binning; }
  [[nodiscard]] const detail::RowFacts& facts() const { return state_->facts; }
  [[nodiscard]] const detail::BinStore& store() const { return state_->store; }

 private:
  Dataset() = default;

  void hold(detail::DatasetContents contents) {
    state_ = std::make_shared<const detail::DatasetContents>(std::move(contents));
  }

  template <class Table>
  void bin(const Table& X, std::size_t rows, Numbers y, const DatasetOptions& options,
           const Execution& execution) {
    const detail::Ranks ranks(execution.cluster.get());
    ranks.together([&] {
      detail::DatasetBuilder builder(rows, std::move(y),
                                     {options.weights, options.offsets, options.group_sizes}, ranks,
                                     execution);
      builder.choose_bins(X, options);
      hold(std::move(builder).read(X));
    });
  }

  template <class Table>
  Dataset on_these_bins(const Table& X, std::size_t rows, Numbers y, RowOptions options,
                        const Execution& execution) const {
    Dataset other;
    facts().ranks.together([&] {
      detail::DatasetBuilder builder(rows, std::move(y), std::move(options), facts().ranks,
                                     execution);
      builder.use_bins(state_->binning);
      other.hold(std::move(builder).read(X));
    });
    return other;
  }

  std::shared_ptr<const detail::DatasetContents> state_;
};

}  // namespace spinney
