#pragma once

// Importances that are sums over splits. All but the realised one describe the training rows, and
// so favour features with many values, which offer more chances to fit noise. A split on a derived
// column is shared among its sources, by the rule in source_shares.hpp.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/explain/audit/account.hpp"
#include "spinney/explain/source_shares.hpp"
#include "spinney/model.hpp"

namespace spinney {

struct Importance {
  /// By feature.
  std::vector<double> overall = {};
  /// By output, which is by class if there are more than two, and then by feature. A split with
  /// vector leaves is shared equally among its outputs.
  std::vector<std::vector<double>> by_output = {};
  /// A realised importance has here the fall from trees with no split.
  double no_feature = 0;
};

namespace detail {

inline Importance zero_importance(std::size_t features, std::size_t outputs) {
  const std::vector<double> zeros(features);
  return {zeros, std::vector(outputs, zeros)};
}

inline void credit(Importance& importance, std::size_t feature, std::size_t output, double amount) {
  importance.overall[feature] += amount;
  importance.by_output[output][feature] += amount;
}

/// Turns an importance by column into one by feature.
inline Importance of_inputs(Importance importance, std::span<const DerivedColumn> derived) {
  const FixedShares shares(derived, importance.overall.size() - derived.size());
  shares.pass_to_inputs(importance.overall);
  for (std::vector<double>& own : importance.by_output) shares.pass_to_inputs(own);
  return importance;
}

template <class Amount>
Importance sum_over_splits(const Forest& forest, const Amount& amount) {
  Importance importance = zero_importance(forest.columns(), forest.outputs());
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    const Range outputs = forest.arrangement().outputs_of(t);
    for (const Node& node : forest.trees[t].nodes) {
      importance.overall[node.feature] += amount(node);
      const double share = math::quotient(amount(node), static_cast<double>(outputs.size()));
      for (std::size_t k = outputs.begin; k < outputs.end; ++k)
        importance.by_output[k][node.feature] += share;
    }
  }
  return of_inputs(std::move(importance), forest.derived);
}

inline Importance per_split(Importance totals, const Importance& splits) {
  const auto divide = [](std::vector<double>& sums, const std::vector<double>& counts) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] /= counts[j] > 0 ? counts[j] : 1;
  };
  divide(totals.overall, splits.overall);
  for (std::size_t k = 0; k < totals.by_output.size(); ++k) {
    divide(totals.by_output[k], splits.by_output[k]);
  }
  return totals;
}

}  // namespace detail

/// LightGBM's "split" and XGBoost's "weight".
inline Importance split_count_importance(const Model& model) {
  return detail::sum_over_splits(model.forest(), [](const Node&) { return 1.0; });
}

/// LightGBM's "gain" and XGBoost's "total_gain".
inline Importance total_gain_importance(const Model& model) {
  return detail::sum_over_splits(model.forest(), [](const Node& node) { return node.gain; });
}

/// XGBoost's "gain".
inline Importance mean_gain_importance(const Model& model) {
  return detail::per_split(total_gain_importance(model), split_count_importance(model));
}

/// The H of the rows that were split: XGBoost's "total_cover".
inline Importance total_cover_importance(const Model& model) {
  return detail::sum_over_splits(model.forest(),
                                 [](const Node& node) { return node.unsplit.hessian; });
}

/// XGBoost's "cover".
inline Importance mean_cover_importance(const Model& model) {
  return detail::per_split(total_cover_importance(model), split_count_importance(model));
}

/// The true fall in loss on the audit's rows, which it sums to. A root's step counts for the
/// tree's first split. Each output of a vector has its own estimate, and an equal share of the
/// rest.
inline Importance realised_importance(const GainAudit& audit) {
  using detail::credit, detail::to_size;
  Importance importance = detail::zero_importance(to_size(audit.features) + audit.derived.size(),
                                                  to_size(audit.outputs));
  for (const TreeAudit& tree : audit.trees) {
    if (tree.splits.empty()) {
      importance.no_feature += tree.fall_together;
      continue;
    }
    const auto share_out = [&](int feature, double fall, std::span<const double> estimates) {
      for (const double estimate : estimates) fall -= estimate;
      const double share = math::quotient(fall, tree.outputs);
      for (std::size_t j = 0; j < to_size(tree.outputs); ++j) {
        credit(importance, to_size(feature), to_size(tree.output) + j,
               estimates.empty() ? share : share + estimates[j]);
      }
    };
    share_out(tree.splits[0].feature, tree.root.fall_together, {});
    for (const SplitAudit& split : tree.splits)
      share_out(split.feature, split.fall_together, split.estimate_by_output);
  }
  return detail::of_inputs(std::move(importance), audit.derived);
}

}  // namespace spinney
