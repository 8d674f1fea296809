#pragma once

// A forest in simpler forms, for what cannot take every kind.

#include <vector>

#include "spinney/model/forest.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// One output's part of a tree. It takes an equal share of the gains and hessians.
inline Tree scalar_tree(const Tree& tree, std::size_t column) {
  if (tree.values.empty()) return tree;
  Tree part{tree.nodes, tree.leaves, tree.categories, tree.leaf_ids};
  const auto width = static_cast<double>(tree.width());
  const auto take = [&](Leaf& leaf, std::int32_t child) {
    leaf.value = tree.values_at(child)[column];
    leaf.hessian = math::quotient(leaf.hessian, width);
  };
  for (std::size_t leaf = 0; leaf < part.leaves.size(); ++leaf)
    take(part.leaves[leaf], leaf_child(leaf));
  for (std::int32_t n = 0; Node & node : part.nodes) {
    take(node.unsplit, n++);
    node.gain = math::quotient(node.gain, width);
  }
  return part;
}

/// The same sums from one tree for each output in turn, in the same order for each output. Where a
/// round gives an output fewer trees than another, trees of 0 make up the number.
[[gnu::cold]] inline std::vector<Tree> trees_in_turn(const Forest& forest) {
  const Rounds rounds = forest.arrangement();
  const std::size_t outputs = forest.outputs();
  constexpr std::size_t max_padding = std::size_t{1} << 22;
  std::vector<Tree> trees;
  std::size_t filled = 0;
  for (std::size_t round = 0; round < rounds.count(); ++round) {
    std::vector<std::size_t> turn(outputs, trees.size());
    const Range own = rounds.trees_of(round);
    for (std::size_t t = own.begin; t < own.end; ++t) {
      const Range fed = rounds.outputs_of(t);
      for (std::size_t k = fed.begin; k < fed.end; turn[k++] += outputs, ++filled) {
        while (trees.size() < turn[k] + outputs) trees.push_back({.leaves = {{}}});
        trees[turn[k] + k] = scalar_tree(forest.trees[t], k - fed.begin);
      }
      if (trees.size() - filled <= max_padding) continue;
      fail(ErrorCode::invalid_model,
           "the rounds are so unequal that making them alike would take over ", max_padding,
           " empty trees");
    }
  }
  return trees;
}

inline bool is_plain_sum(const Forest& forest) {
  return forest.parallel_trees == 1 && !forest.averaged && forest.link_scale == 1;
}

/// The same predictions, from trees whose sum is the link's input and none of which are parallel.
inline Forest as_plain_sum(Forest forest) {
  const double scale = link_input(forest, 1, forest.rounds());
  if (forest.parallel_trees > 1) forest.trees = trees_in_turn(forest);
  for (Tree& tree : forest.trees)
    change_values(tree, [scale](double value) { return value * scale; });
  for (double& start : forest.start_scores) start *= forest.link_scale;
  forest.parallel_trees = 1;
  forest.averaged = false;
  forest.link_scale = 1;
  return forest;
}

}  // namespace spinney::detail
