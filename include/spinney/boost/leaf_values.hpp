#pragma once

// What a loss may ask of a tree's values once its splits are chosen.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/core/quantile.hpp"
#include "spinney/grow/constraints.hpp"
#include "spinney/grow/partition.hpp"

namespace spinney::detail {

inline Leaf& as_leaf(Tree& tree, std::int32_t child) {
  return is_leaf(child) ? tree.leaves[leaf_index(child)] : tree.nodes[to_size(child)].unsplit;
}

/// Gives each node the mean of the leaves below it, weighted by their hessians.
inline void average_upwards(Tree& tree) {
  for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
    const Leaf& left = tree.as_leaf(node->left);
    const Leaf& right = tree.as_leaf(node->right);
    const double total = math::sum(left.hessian, right.hessian);
    const double share = total > 0 ? math::quotient(right.hessian, total) : 0.5;
    node->unsplit.value =
        math::sum(left.value, math::product(share, math::sum(right.value, -left.value)));
  }
}

/// Each leaf's step becomes a quantile of label - score over its rows in `partition`.
inline void refit_to_quantile(Tree& tree, const Partition& partition, const Targets& targets,
                              const double* scores, double level, double learning_rate,
                              Workers& workers) {
  // Ranks search all the leaves in the same exchanges. One process takes a leaf at a time, while
  // its residuals are in cache.
  const bool alone = !targets.ranks.are_several();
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
  if (!alone) steps = weighted_quantiles(sets, level, targets.ranks);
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
      double& value = as_leaf(tree, child).value;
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
  for (Leaf& leaf : tree.leaves) leaf.value = std::clamp(leaf.value, -cap, cap);
  for (Node& node : tree.nodes) node.unsplit.value = std::clamp(node.unsplit.value, -cap, cap);
}

}  // namespace spinney::detail
