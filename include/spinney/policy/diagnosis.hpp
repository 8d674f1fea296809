#pragma once

// The warnings of training: what kept a model from learning, and which option would help.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/core/bins/sample_bins.hpp"
#include "spinney/core/round/tree_builder.hpp"
#include "spinney/model/forest.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// Watches the rounds. All that it sees is the same on every rank.
class Diagnosis {
 public:
  /// The arguments must outlive it.
  Diagnosis(const TrainingLoss& objective, const BinRules& rules, const TrainOptions& options,
            const Settings& settings)
      : loss_(objective.loss()),
        data_(objective.rows()),
        rules_(rules),
        options_(options),
        tree_(settings.tree) {}

  /// Takes note of a round that has been grown; `is_first` if the model had no trees.
  void observe(const GradientTable& gradients, std::span<const GrownTree> trees, bool is_first,
               bool follows_loss) noexcept {
    ++rounds_;
    is_beyond_delta_ = false;
    for (std::size_t k = 0; k < to_size(loss_.outputs); ++k) {
      const Magnitudes total = gradients.total(k);
      if (is_first) {
        Magnitudes& most = at_start_ ? *at_start_ : at_start_.emplace();
        most = {std::max(most.gradient, total.gradient), std::max(most.hessian, total.hessian)};
      }
      if (follows_loss && loss_.linear_beyond)
        is_beyond_delta_ |= are_mostly_beyond(*loss_.linear_beyond, total);
    }
    // Dithering leaves a sum of 1,000 units in doubt by 3%.
    for (const GrownTree& grown : trees) {
      const auto [count, units] = grown.light_rows;
      if (count >= tree_.min_rows && units < 1000) lost_rows_ = std::max(lost_rows_, count);
    }
    rounds_beyond_delta_ += is_beyond_delta_ ? 1 : 0;
  }

  [[nodiscard, gnu::cold]] std::vector<Warning> warnings(const Forest& forest) const {
    std::vector<Warning> found;
    const auto is_leaf = [](const Tree& tree) { return tree.nodes.empty(); };
    if (at_start_ && std::ranges::all_of(forest.trees, is_leaf)) {
      warn(found, WarningCode::no_split,
           "no tree has a split, so every row gets the same prediction: ", why_no_split());
    } else {
      check_rare_columns(found);
    }
    check_categories(found);
    if (at_start_ && at_start_->hessian > 0) {
      check_outweighs(found, "tree.l2", tree_.solver.l2, TreeOptions{}.l2);
      check_outweighs(found, "tree.min_hessian", tree_.min_hessian, TreeOptions{}.min_hessian);
    }
    if (lost_rows_ > 0) {
      warn(found, WarningCode::unresolved_rows, std::llround(lost_rows_),
           " rows are too light beside the rest for the split search to see them; narrow the range "
           "of the weights or of the means, or train those rows apart");
    }
    if (rounds_ >= 10 && (is_beyond_delta_ || 2 * rounds_beyond_delta_ > rounds_)) {
      warn(found, WarningCode::small_delta, "nearly all the errors were beyond `delta` in ",
           rounds_beyond_delta_, " of ", rounds_,
           " rounds, which slows the fit; raise it to the size of a typical error");
    }
    return found;
  }

 private:
  [[nodiscard]] std::size_t rows() const { return data_.total_rows(); }

  [[nodiscard]] std::string describe(std::size_t column) const {
    return describe_column(rules_.schema, column);
  }

  /// Too few rows are outside its fullest bin to make a leaf.
  [[nodiscard]] bool is_too_rare(const FeatureBins& bins) const {
    const double apart = std::round(bins.common.rest * static_cast<double>(rows()));
    // Of a column of IDs, two get a bin. No limit would help it.
    const bool holds_ids = bins.categorical && bins.common.bin == bins.value_bins() && apart <= 2;
    return apart < tree_.min_rows && !holds_ids;
  }

  /// No category has the rows for a leaf, and they cannot form sets.
  [[nodiscard]] bool is_too_scattered(const FeatureBins& bins) const {
    const double fullest = std::round((1 - bins.common.rest) * static_cast<double>(rows()));
    const CategorySettings& rules = tree_.categories;
    return bins.categorical && fullest < tree_.min_rows &&
           (fullest < rules.min_rows || rows() < 2 * to_size(rules.min_group_rows));
  }

  [[nodiscard, gnu::cold]] std::string why_no_split() const {
    const auto& bins = data_.bins;
    const Magnitudes start = at_start_.value_or(Magnitudes{});
    const bool merged = std::ranges::any_of(bins, &FeatureBins::lacks_rows_for_bins);
    const auto is_flat = [](const FeatureBins& own) { return own.common.rest == 0; };
    const std::string bin_limit = concat("`min_rows_per_bin`, which is ", rules_.limits.min_rows);
    const std::string row_limit = concat("`tree.min_rows`, which is ", tree_.min_rows);
    if (start.gradient == 0) return "the labels leave nothing to learn";
    if (std::ranges::all_of(bins, is_flat) && !merged) return "every column holds one value";
    if (rows() < 2 * to_size(tree_.min_rows)) {
      return concat("the ", rows(), " rows are too few for two leaves, whatever their weights; ",
                    "lower ", row_limit, merged ? ", and " + bin_limit : "");
    }
    if (std::ranges::all_of(bins, is_flat)) return "every column has one bin; lower " + bin_limit;
    if (start.hessian < 2 * tree_.min_hessian) return "lower `tree.min_hessian`";
    std::string limits = row_limit;
    const auto add = [&limits](bool applies, std::string_view limit) {
      if (applies) limits += concat("; ", limit);
    };
    add(merged, bin_limit);
    add(tree_.min_hessian > TreeOptions{}.min_hessian, "`tree.min_hessian`");
    add(tree_.max_row_hessian > 0, "`tree.min_rows_by_hessian`");
    add(tree_.min_gain > 0, "`tree.min_gain`");
    add(tree_.solver.l1 > 0, "`tree.l1`");
    add(tree_.solver.l2 > TreeOptions{}.l2, "`tree.l2`");
    add(options_.sampling.rows < 1, "`sampling.rows`");
    add(!options_.constraints.increasing.empty(), "`constraints.increasing`");
    add(!options_.constraints.decreasing.empty(), "`constraints.decreasing`");
    return "no split lowers the loss within these limits: " + limits;
  }

  [[gnu::cold]] void check_rare_columns(std::vector<Warning>& found) const {
    if (data_.bins.size() > 100) return;  // a wide table has rare columns by design
    std::string columns;
    bool merged = false;
    for (std::size_t j = 0; j < data_.bins.size(); ++j) {
      const FeatureBins& bins = data_.bins[j];
      const bool varies = bins.common.rest > 0 || bins.lacks_rows_for_bins;
      if (!varies || !is_too_rare(bins)) continue;
      columns += (columns.empty() ? "" : ", ") + describe(j);
      merged |= bins.lacks_rows_for_bins;
    }
    if (columns.empty()) return;
    warn(found, WarningCode::unsplittable_column, columns, " can never be split: fewer than ",
         tree_.min_rows, " rows stand apart from the rest; lower `tree.min_rows`",
         merged ? " and `min_rows_per_bin`" : "");
  }

  [[gnu::cold]] void check_categories(std::vector<Warning>& found) const {
    for (std::size_t j = 0; j < data_.bins.size(); ++j) {
      const FeatureBins& bins = data_.bins[j];
      if (is_too_scattered(bins)) {
        warn(found, WarningCode::unsplittable_column, describe(j),
             " can never be split: each category has fewer than ", tree_.min_rows,
             " rows; lower `tree.min_rows`, or `tree.categorical.smoothing` and "
             "`tree.categorical.min_group_rows`");
      }
      if (bins.unbinned_categories == 0) continue;
      warn(found, WarningCode::unbinned_categories, describe(j), " has ", bins.unbinned_categories,
           " categories that get no bin, and count as missing; ", "raise `max_bins` to ",
           std::min(most_bins, bins.codes.size() + bins.unbinned_categories + 1));
    }
  }

  /// Beside each side of an even split or, for the default, the whole table. That `standard` value
  /// suits rows whose h is 1.
  [[gnu::cold]] void check_outweighs(std::vector<Warning>& found, std::string_view option,
                                     double value, double standard) const {
    const double total = at_start_.value_or(Magnitudes{}).hessian;
    if (value <= (value == standard ? total : total / 2)) return;
    const auto short_form = [](double x) { return static_cast<float>(x); };
    const double row = total / static_cast<double>(rows());
    warn(found, WarningCode::outweighed_hessians, "`", option, "` is ", value,
         ", but the hessians of all the rows add up to only ", short_form(total),
         ", so little is learned; ", short_form(standard * row), " would do");
  }

  const ErasedLoss& loss_;
  const BinnedRows& data_;
  const BinRules& rules_;
  const TrainOptions& options_;
  const TreeSettings& tree_;
  /// The greatest of any output, in the model's first round.
  std::optional<Magnitudes> at_start_;
  double lost_rows_ = 0;
  int rounds_ = 0;
  int rounds_beyond_delta_ = 0;
  bool is_beyond_delta_ = false;
};

}  // namespace spinney::detail
