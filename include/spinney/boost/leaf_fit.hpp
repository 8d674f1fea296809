#pragma once

// What a loss may ask of a tree's values once its splits are chosen.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/forest/tree_values.hpp"
#include "spinney/grow/constraints.hpp"
#include "spinney/grow/partition.hpp"
#include "spinney/math/quantile.hpp"

namespace spinney::detail {

/// Each leaf's step becomes a quantile of label - score over its rows in `partition`.
inline void refit_to_quantile(Tree& tree, const Partition& partition, const Targets& targets,
                              const double* scores, double level, double learning_rate,
                              Workers& workers) {
  // Ranks search all the leaves in the same exchanges. One process takes a leaf at a time, while
  // its residuals are in cache.
  const bool alone = !targets.shards.are_several();
  std::vector<double> steps(tree.leaves.size());
  std::vector<std::vector<WeightedValue>> sets(alone ? workers.count() : steps.size());
  workers.run(steps.size(), [&](std::size_t leaf, std::size_t worker) {
    std::vector<WeightedValue>& residuals = sets[alone ? worker : leaf];
    residuals.resize(partition.rows_in(leaf));
    WeightedValue* next = residuals.data();
    for (std::size_t block = 0; block < partition.blocks(); ++block) {
      for (const Row row : partition.rows(leaf, block)) {
        *next++ = {targets.labels[row] - scores[row], targets.weight(row)};
      }
    }
    if (alone) steps[leaf] = weighted_quantile(residuals, level);
  });
  if (!alone) steps = targets.shards.peers().quantiles(sets, level);
  for (std::size_t leaf = 0; leaf < steps.size(); ++leaf) {
    tree.leaves[leaf].value = math::product(learning_rate, steps[leaf]);
  }
  average_upwards(tree);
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
