#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/columns.hpp"
#include "spinney/data/batches.hpp"

namespace spinney {

/// A binned table with its labels and weights. It is immutable and cheap to copy.
///
/// `X` is rows x features, and is not needed afterwards. NaN is missing. It is one of:
///   an Eigen matrix: float or double, in either order, dense or sparse; it is read in place
///   `Columns`, which give the features their names and categories
///   `Batches`, which give the dataset that the whole matrix would
///
/// `y` has a label for each row, or is rows x targets for `MultiTarget`.
class Dataset {
 public:
  /// A histogram cell shares 64 bits between the row count and the hessian.
  static constexpr std::size_t max_rows = (std::size_t{1} << 28) - 1;
  static constexpr std::size_t max_features = detail::max_features;

  template <class Derived>
  Dataset(const Eigen::EigenBase<Derived>& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    check_features(static_cast<std::size_t>(X.cols()));
    auto state = start(static_cast<std::size_t>(X.rows()), std::move(y), of_rows(options));
    detail::Workers workers(execution);
    detail::Binning binning = detail::plan_binning(options, static_cast<std::size_t>(X.cols()));
    binning.bins = detail::with_table(X, [&](const auto& table) {
      return detail::sample_bins(table, state->facts.kept, binning.schema, binning.limits,
                                 binning.absent, workers);
    });
    state->binning = std::make_shared<const detail::Binning>(std::move(binning));
    read(X, *state, execution, workers);
    state_ = std::move(state);
  }

  template <std::same_as<Columns> Table>
  Dataset(const Table& X, Numbers y, DatasetOptions options = {}, const Execution& execution = {}) {
    Schema schema = X.schema(options.weights.span());
    if (options.start_from && !options.start_from->schema().features[0].name.empty()) {
      schema = detail::extended_schema(options.start_from->schema(), schema);
    }
    detail::describe_features(schema, options);
    *this = Dataset(X.matrix(schema), std::move(y), options, execution);
  }

  Dataset(const Batches& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    const std::size_t rows = y.rows();
    auto state = start(rows, std::move(y), of_rows(options));
    detail::Workers workers(execution);
    std::optional<detail::Binning> binning;
    std::optional<detail::ColumnSample> sample;
    BatchSink::drain(X, rows, [&](std::size_t columns) {
      if (!binning) {
        check_features(columns);
        binning = detail::plan_binning(options, columns);
        sample.emplace(detail::bin_sample(state->facts.kept, binning->limits, workers), columns,
                       binning->absent);
      }
      check_features(*binning, columns);
      return BatchSink::Pass{&*sample, nullptr};
    });
    binning->bins = std::move(*sample).choose(binning->schema, binning->limits, workers);
    state->binning = std::make_shared<const detail::Binning>(std::move(*binning));
    read(X, *state, execution, workers);
    state_ = std::move(state);
  }

  /// Other rows on the same bins and schema, such as a validation set.
  template <class Derived>
  [[nodiscard]] Dataset with_rows(const Eigen::EigenBase<Derived>& X, Numbers y,
                                  RowOptions options = {}, const Execution& execution = {}) const {
    check_features(*state_->binning, static_cast<std::size_t>(X.cols()));
    return on_these_bins(
        X, start(static_cast<std::size_t>(X.rows()), std::move(y), std::move(options)), execution);
  }

  template <std::same_as<Columns> Table>
  [[nodiscard]] Dataset with_rows(const Table& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    return with_rows(X.matrix(schema()), std::move(y), std::move(options), execution);
  }

  [[nodiscard]] Dataset with_rows(const Batches& X, Numbers y, RowOptions options = {},
                                  const Execution& execution = {}) const {
    const std::size_t rows = y.rows();
    return on_these_bins(X, start(rows, std::move(y), std::move(options)), execution);
  }

  /// Some of the rows, on the same bins and in their first order. They are numbered as in `X`, and
  /// those that this dataset left out stay out.
  [[nodiscard]] Dataset subset(std::span<const std::size_t> input_rows,
                               const Execution& execution = {}) const {
    const std::vector<detail::Row> rows = state_->facts.kept.find(input_rows);
    detail::Workers workers(execution);
    return Dataset(std::make_shared<State>(State{state_->binning, state_->facts.subset(rows),
                                                 detail::copy_rows(store(), rows, workers)}));
  }

  /// The rows of positive weight.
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
  struct State {
    std::shared_ptr<const detail::Binning> binning;
    detail::RowFacts facts;
    detail::BinStore store;
  };

  explicit Dataset(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  static RowOptions of_rows(const DatasetOptions& options) {
    return {options.weights, options.offsets, options.group_sizes};
  }

  static void check_features(std::size_t columns) {
    constexpr auto code = ErrorCode::invalid_data;
    if (columns == 0) detail::fail(code, "the data has no features");
    if (columns > max_features) {
      detail::fail(code, columns, " features are over the limit of ", max_features);
    }
  }

  static void check_features(const detail::Binning& binning, std::size_t columns) {
    if (columns == binning.schema.features.size()) return;
    detail::fail(ErrorCode::invalid_data, "the dataset has ", binning.schema.features.size(),
                 " features, but the new rows have ", columns);
  }

  static std::shared_ptr<State> start(std::size_t rows, Numbers y, RowOptions options) {
    if (rows > max_rows) {
      detail::fail(ErrorCode::invalid_data, rows, " rows are over the limit of ", max_rows);
    }
    return std::make_shared<State>(State{{}, {rows, std::move(y), std::move(options)}, {}});
  }

  template <class Table>
  Dataset on_these_bins(const Table& X, std::shared_ptr<State> state,
                        const Execution& execution) const {
    state->binning = state_->binning;
    detail::Workers workers(execution);
    read(X, *state, execution, workers);
    return Dataset(std::move(state));
  }

  template <class Derived>
  static void read(const Eigen::EigenBase<Derived>& X, State& state, const Execution& execution,
                   detail::Workers& workers) {
    constexpr bool sparse = !std::is_base_of_v<Eigen::DenseBase<Derived>, Derived>;
    detail::TableReader reader(*state.binning, state.facts, sparse, execution, workers);
    reader.add(X, 0);
    state.store = std::move(reader).finish();
  }

  static void read(const Batches& X, State& state, const Execution& execution,
                   detail::Workers& workers) {
    detail::TableReader reader(*state.binning, state.facts, true, execution, workers);
    BatchSink::drain(X, state.facts.kept.input_size(), [&](std::size_t columns) {
      check_features(*state.binning, columns);
      return BatchSink::Pass{nullptr, &reader};
    });
    state.store = std::move(reader).finish();
  }

  std::shared_ptr<const State> state_;
};

}  // namespace spinney
