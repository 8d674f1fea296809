#pragma once

// One tree for several outputs. Its splits are searched on one mix of their gradients, and each
// leaf is then solved for every output, from all its rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/core/grow/split_finder.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// Gives a tree's nodes and leaves one output's values, hessians and gains, from its leaves' sums.
inline void solve_for_output(Tree& tree, std::span<const Sums> of_leaves,
                             const TreeSettings& settings, double learning_rate) {
  const BasicSplitFinder finder(settings);
  std::vector<Sums> sums(tree.nodes.size());
  sums.insert(sums.end(), of_leaves.begin(), of_leaves.end());
  const auto at = [&](std::int32_t child) { return sums[slot_of(tree, child)]; };
  // No split has seen to it that this output has the least hessian.
  const auto floored = [&](Sums own) {
    own.hessian = std::max(own.hessian, settings.min_hessian);
    return own;
  };
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    Node& node = tree.nodes[n];
    sums[n] = at(node.left) + at(node.right);
    node.gain = finder.solver().gain(floored(at(node.left)), floored(at(node.right)));
  }
  std::vector<double> steps(sums.size());
  const auto solve = [&](std::int32_t child, double parent_step) {
    const Sums own = at(child);
    const double step = finder.step(floored(own), settings.solver.l2, {.parent = parent_step});
    steps[slot_of(tree, child)] = step;
    Leaf& leaf =
        is_leaf(child) ? tree.leaves[leaf_index(child)] : tree.nodes[to_size(child)].unsplit;
    leaf = {math::product(step, learning_rate) + 0.0, own.hessian,
            static_cast<std::uint64_t>(own.rows)};
  };
  solve(tree.root(), finder.solver().value(floored(at(tree.root()))));
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    solve(tree.nodes[n].left, steps[n]);
    solve(tree.nodes[n].right, steps[n]);
  }
}

/// A shared tree's splits serve a few outputs, yet every leaf moves them all, mostly by noise late
/// in a run. So each of one output's leaves keeps z / (z + mean z / 2) of its value, where z is the
/// fall in loss that it promises.
inline void shrink_weak_leaves(Tree& tree) {
  const auto promise = [](const Leaf& leaf) {
    return math::product(math::product(leaf.value, leaf.value), leaf.hessian);
  };
  double total = 0;
  for (const Leaf& leaf : tree.leaves) total = math::sum(total, promise(leaf));
  const double half_mean = math::quotient(total, static_cast<double>(2 * tree.leaves.size()));
  if (!(half_mean > 0)) return;
  for (Leaf& leaf : tree.leaves) {
    const double z = promise(leaf);
    leaf.value = math::product(leaf.value, math::quotient(z, z + half_mean)) + 0.0;
  }
}

/// A tree with the splits of `shape` and `outputs` values for each leaf, to which no output has
/// yet been added.
inline Tree empty_vector_tree(const Tree& shape, std::size_t outputs) {
  Tree tree = shape;
  for (Leaf& leaf : tree.leaves) leaf = {};
  for (Node& node : tree.nodes) {
    node.unsplit = {};
    node.gain = 0;
  }
  tree.values.resize(outputs * (tree.nodes.size() + tree.leaves.size()));
  return tree;
}

/// `part` has the same splits. The inverse of `scalar_tree`.
inline void add_output(Tree& tree, const Tree& part, std::size_t output) {
  const auto add = [&](Leaf& leaf, std::int32_t child) {
    const Leaf& own = part.as_leaf(child);
    leaf = {0, leaf.hessian + own.hessian, own.rows};
    values_at(tree, child)[output] = own.value;
  };
  for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
    add(tree.leaves[leaf], leaf_child(leaf));
  for (std::int32_t n = 0; Node & node : tree.nodes) {
    node.gain += part.node_at(n).gain;
    add(node.unsplit, n++);
  }
}

}  // namespace spinney::detail
