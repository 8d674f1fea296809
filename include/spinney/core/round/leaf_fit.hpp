#pragma once

// Leaves for the losses whose Newton step is too short, too long or meaningless.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/base/math/quantile.hpp"
#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/core/grow/partition.hpp"
#include "spinney/core/grow/step_limits.hpp"
#include "spinney/loss/concepts.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// Where a loss has a kink, g tells only on which side of its score a label lies. A leaf's rows
/// that sit at their labels would then hide those that are far off on the same side: no split parts
/// them, and the leaf's quantile is 0. So g is scaled by a factor that rises with the distance d,
/// from 1/4 to 1, and is 0 at the label. These g only choose the splits.
inline void grade_by_distance(std::span<Derivatives> rows, const double* labels,
                              const double* scores, double spread) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double d = std::abs(labels[i] - scores[i]);
    const double factor =
        0.25 + math::product(0.75, math::quotient(d, d + math::product(0.25, spread)));
    rows[i].gradient = d > 0 ? math::product(rows[i].gradient, factor) : 0;
  }
}

/// label - score, for the rows of each leaf.
struct Residuals {
  const Partition& partition;
  Targets targets;
  const double* scores;

  /// Returns the quantile of each leaf's residuals, over all ranks.
  [[nodiscard]] std::vector<double> quantiles(std::span<const std::size_t> leaves, double level,
                                              Workers& workers) const {
    // Ranks search all the leaves in the same exchanges. One process takes a leaf at a time, while
    // its residuals are in cache.
    const bool alone = !targets.shards.are_several();
    std::vector<double> found(leaves.size());
    std::vector<std::vector<WeightedValue>> sets(alone ? workers.count() : leaves.size());
    workers.run(leaves.size(), [&](std::size_t i, std::size_t worker) {
      std::vector<WeightedValue>& residuals = sets[alone ? worker : i];
      residuals.resize(partition.rows_in(leaves[i]));
      WeightedValue* next = residuals.data();
      for (std::size_t block = 0; block < partition.blocks(); ++block) {
        for (const Row row : partition.rows(leaves[i], block)) {
          *next++ = {targets.labels[row] - scores[row], targets.weight(row)};
        }
      }
      if (alone) found[i] = weighted_quantile(residuals, level);
    });
    return alone ? found : targets.shards.peers().quantiles(sets, level);
  }
};

inline std::vector<std::size_t> all_leaves(const Tree& tree) {
  std::vector<std::size_t> leaves(tree.leaves.size());
  std::iota(leaves.begin(), leaves.end(), 0);
  return leaves;
}

/// Each leaf's step becomes a quantile of its residuals.
inline void refit_to_quantile(Tree& tree, const Residuals& residuals, double level,
                              double learning_rate, Workers& workers) {
  const std::vector<std::size_t> leaves = all_leaves(tree);
  const std::vector<double> steps = residuals.quantiles(leaves, level, workers);
  for (const std::size_t leaf : leaves) {
    tree.leaves[leaf].value = math::product(learning_rate, steps[leaf]);
  }
  average_upwards(tree);
}

/// For a loss that is linear beyond `delta`: whether nearly all the rows are.
inline bool are_mostly_beyond(double delta, const Magnitudes& total) {
  return total.gradient > 0.9 * math::product(delta, total.hessian);
}

/// Under such a loss a leaf's best step is within `delta` of its median residual, and its Newton
/// step is at most `delta`. It takes the longer of that and the near end of the range. Unless
/// `all` are to be tried, a leaf with a short Newton step is taken to be near its labels.
/// Returns whether any changed.
inline bool step_towards_medians(Tree& tree, const Residuals& residuals, double delta, bool all,
                                 double learning_rate, double max_step, Workers& workers) {
  std::vector<std::size_t> leaves;
  for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    const double move = std::abs(tree.leaves[leaf].value);
    if (move > (all ? 0 : learning_rate * delta / 8)) leaves.push_back(leaf);
  }
  if (leaves.empty()) return false;
  const std::vector<double> medians = residuals.quantiles(leaves, 0.5, workers);
  bool changed = false;
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const double length =
        std::min(std::abs(medians[i]) - delta, max_step > 0 ? max_step : math::infinity);
    const double move = math::product(learning_rate, length);
    double& value = tree.leaves[leaves[i]].value;
    if (move <= std::abs(value)) continue;
    value = std::copysign(move, medians[i]);
    changed = true;
  }
  if (changed) average_upwards(tree);
  return changed;
}

/// A node that only parts missing values from the rest has no order to keep.
inline Trend trend_at(const Node& node, std::span<const Trend> trends) {
  const bool parts_numbers = math::is_finite(node.threshold) || node.threshold < 0;
  return trends.empty() || !parts_numbers ? Trend::any : trends[node.feature];
}

/// Makes refitted values keep the monotone constraints, by the limits that the grower uses.
inline void restore_trends(Tree& tree, std::span<const Trend> trends) {
  if (trends.empty()) return;
  std::vector<StepLimits> limits(tree.nodes.size() + tree.leaves.size());
  for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
    const Node& node = tree.nodes[i];
    const auto hold = [&](std::int32_t child, const StepLimits& within) {
      double& value = values_at(tree, child)[0];
      limits[slot_of(tree, child)] = within;
      return value = std::clamp(value, within.low, within.high);
    };
    const auto [left, right] = limits[i].of_sides(
        trend_at(node, trends), hold(node.left, limits[i]), hold(node.right, limits[i]));
    hold(node.left, left);
    hold(node.right, right);
  }
}

inline void cap_values(Tree& tree, double cap) {
  change_values(tree, [cap](double value) { return std::clamp(value, -cap, cap); });
}

}  // namespace spinney::detail
