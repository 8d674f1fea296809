#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/execution.hpp"
#include "spinney/core/targets.hpp"
#include "spinney/data/dataset_options.hpp"
#include "spinney/data/encode.hpp"
#include "spinney/data/sample_bins.hpp"

namespace spinney {

/// A binned table with its labels and weights. It is immutable and cheap to copy.
///
/// `X` is rows x features: float or double, in either order, dense or sparse. It is read in place
/// and not needed afterwards. NaN is missing, and an absent sparse entry is 0.
class Dataset {
 public:
  /// A histogram cell shares 64 bits between the row count and the hessian.
  static constexpr std::size_t max_rows = (std::size_t{1} << 28) - 1;
  static constexpr std::size_t max_features = std::size_t{1} << 26;

  template <class Derived>
  Dataset(const Eigen::EigenBase<Derived>& X, Numbers y, const DatasetOptions& options = {},
          const Execution& execution = {}) {
    detail::check_option(options.max_bins >= 2 && options.max_bins <= int{detail::most_bins},
                         "max_bins", "from 2 to 65535", options.max_bins);
    detail::check_option(options.min_rows_per_bin >= 1, "min_rows_per_bin", "at least 1",
                         options.min_rows_per_bin);
    const detail::BinLimits limits{static_cast<std::size_t>(options.max_bins),
                                   static_cast<std::size_t>(options.min_rows_per_bin)};
    build(X, std::move(y), options.weights, execution,
          [&](const auto& table, const detail::KeptRows& kept, detail::Workers& workers) {
            auto binning = std::make_shared<Binning>();
            binning->schema = detail::schema_from(options, table.columns);
            binning->bins = detail::sample_bins(table, kept, binning->schema, limits, workers);
            return binning;
          });
  }

  /// Other rows on the same bins and schema, such as a validation set.
  template <class Derived>
  [[nodiscard]] Dataset with_rows(const Eigen::EigenBase<Derived>& X, Numbers y,
                                  Numbers weights = {}, const Execution& execution = {}) const {
    if (static_cast<std::size_t>(X.cols()) != features()) {
      detail::fail(ErrorCode::invalid_data, "the dataset has ", features(),
                   " features, but the new rows have ", X.cols());
    }
    Dataset other;
    other.build(X, std::move(y), std::move(weights), execution,
                [this](const auto&, const auto&, auto&) { return state_->binning; });
    return other;
  }

  /// The rows of positive weight.
  [[nodiscard]] std::size_t rows() const { return state_->kept.size(); }
  [[nodiscard]] std::size_t features() const { return bins().size(); }
  [[nodiscard]] const Schema& schema() const { return state_->binning->schema; }
  [[nodiscard]] std::span<const FeatureBins> bins() const { return state_->binning->bins; }
  [[nodiscard]] Targets targets() const { return {state_->labels, state_->weights}; }

  /// Where `row` stood in `X`.
  [[nodiscard]] std::size_t input_row(std::size_t row) const { return state_->kept.input_row(row); }

  [[nodiscard]] bool shares_bins_with(const Dataset& other) const {
    return state_->binning == other.state_->binning;
  }

  /// For the library's own use.
  [[nodiscard]] const detail::BinStore& store() const { return state_->store; }

 private:
  struct Binning {
    Schema schema;
    std::vector<FeatureBins> bins;
  };

  struct State {
    std::shared_ptr<const Binning> binning;
    detail::KeptRows kept;
    std::vector<double> labels;
    std::vector<double> weights;
    detail::BinStore store;
  };

  Dataset() = default;

  static void check_shape(std::size_t rows, std::size_t columns) {
    constexpr auto code = ErrorCode::invalid_data;
    if (columns == 0) detail::fail(code, "the data has no features");
    if (rows > max_rows) detail::fail(code, rows, " rows are over the limit of ", max_rows);
    if (columns > max_features) {
      detail::fail(code, columns, " features are over the limit of ", max_features);
    }
  }

  template <class Derived, class FindBinning>
  void build(const Eigen::EigenBase<Derived>& X, Numbers y, Numbers weights,
             const Execution& execution, const FindBinning& find_binning) {
    const auto rows = static_cast<std::size_t>(X.rows());
    check_shape(rows, static_cast<std::size_t>(X.cols()));
    detail::check_targets({y.span(), weights.span()}, rows);
    auto state = std::make_shared<State>();
    state->kept = detail::KeptRows(rows, weights.span());
    state->kept.filter(state->labels = std::move(y).take());
    state->kept.filter(state->weights = std::move(weights).take());

    detail::Workers workers(execution);
    detail::with_table(X, [&](const auto& table) {
      state->binning = find_binning(table, state->kept, workers);
      const Binning& binning = *state->binning;
      state->store =
          detail::Encoder(binning.schema, binning.bins, state->kept, workers).encode(table);
    });
    state_ = std::move(state);
  }

  std::shared_ptr<const State> state_;
};

}  // namespace spinney
