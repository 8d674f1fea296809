#pragma once

// One tree for all K outputs.
//
// A split's gain is a sum over the outputs, which would cost K histograms. For a random direction v
// with uncorrelated parts, the mean of (v . G)^2 is proportional to the sum of G_k^2. So the splits
// are searched on one column, the loss's derivatives along v (Iosipoi and Vakhrushev 2022), and
// each round draws a new v. Each leaf is then solved on every output, from all its rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/grow/split_finder.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// Of length 1, so that a row's h along it is about that of one output, as the options suppose.
inline std::vector<double> random_direction(std::size_t outputs, const RandomStream& random) {
  std::vector<double> direction(outputs);
  double squares = 0;
  for (std::size_t k = 0; k < outputs; ++k) {
    direction[k] = static_cast<double>(random[k] >> 40) + 0.5 - 0x1p23;
    squares += math::product(direction[k], direction[k]);
  }
  for (double& part : direction) part = math::quotient(part, std::sqrt(squares));
  return direction;
}

/// Gives a tree's nodes and leaves one output's values, hessians and gains, from its leaves' sums.
inline void solve_for_output(Tree& tree, std::span<const Sums> of_leaves,
                             const TreeOptions& options, const SplitFinder& finder,
                             double learning_rate) {
  std::vector<Sums> sums(tree.nodes.size());
  sums.insert(sums.end(), of_leaves.begin(), of_leaves.end());
  const auto at = [&](std::int32_t child) { return sums[slot_of(tree, child)]; };
  // No split has seen to it that this output has the least hessian.
  const auto floored = [&](Sums own) {
    own.hessian = std::max<double>(own.hessian, options.min_hessian);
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
    const double step = finder.step(floored(own), options.l2, {.parent = parent_step});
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
