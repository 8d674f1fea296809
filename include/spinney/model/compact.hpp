#pragma once

// Rounds a forest to the digits that matter, so that it is saved in a few bytes a split.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/model/forest.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// The nearest number with so many significant bits, from 1 to 52, unless that is not finite.
inline double keep_bits(double x, int bits) {
  const std::uint64_t unit = std::uint64_t{1} << (53 - bits);
  const auto nearest = std::bit_cast<double>((std::bit_cast<std::uint64_t>(x) + unit / 2) & -unit);
  return math::is_finite(x) && math::is_finite(nearest) ? nearest : x;
}

/// Rounds every leaf to a multiple of one power of two. A tree rounds all its values for an output
/// up from the same fraction, so that their order holds. That fraction moves by the golden ratio
/// from tree to tree, so that many steps that are each too small for the grid still add up.
inline void round_leaves(Forest& forest, double error) {
  const Rounds rounds = forest.arrangement();
  std::vector<double> trees_of(forest.outputs());
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    for (std::size_t k = rounds.outputs_of(t).begin; k < rounds.outputs_of(t).end; ++k)
      ++trees_of[k];
  }
  // Each tree's error is uniform, with a variance of step^2 / 12.
  const double most = std::max(std::ranges::max(trees_of), 1.0);
  const int exponent = exponent_of(math::product(error, std::sqrt(math::quotient(12, most))));
  if (!(error > 0) || std::abs(exponent) > 900) return;
  const double step = power_of_two(exponent);
  std::vector<std::uint32_t> fractions(forest.outputs(), 1U << 31);
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    Tree& tree = forest.trees[t];
    if (tree.nodes.empty()) continue;
    for (std::size_t j = 0; j < tree.width(); ++j) {
      std::uint32_t& fraction = fractions[rounds.outputs_of(t).begin + j];
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        double& value = values_at(tree, leaf_child(leaf))[j];
        const double steps = math::sum(math::quotient(value, step), fraction * 0x1p-32);
        if (std::abs(steps) < 0x1p52) value = math::product(std::floor(steps), step) + 0.0;
      }
      fraction += 0x9e3779b9;
    }
  }
}

/// The same function, with no split whose leaves are all equal, and numbered depth first. The
/// nodes' vectors of values are left as zeros.
inline Tree pruned(const Tree& tree) {
  std::vector<std::uint8_t> is_flat(tree.nodes.size() + tree.leaves.size(), 1);
  const auto first_values = [&](std::int32_t child) {
    return tree.values_at(leaf_child(leftmost_leaf(tree, child)));
  };
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    const Node& node = tree.nodes[n];
    const bool flat = is_flat[slot_of(tree, node.left)] != 0 &&
                      is_flat[slot_of(tree, node.right)] != 0 &&
                      std::ranges::equal(first_values(node.left), first_values(node.right));
    is_flat[n] = flat ? 1 : 0;
  }
  Tree result;
  result.nodes.reserve(tree.nodes.size());  // so that the links below stay valid
  std::int32_t root = tree.root();
  for (std::vector<std::int32_t*> links{&root}; !links.empty();) {
    std::int32_t& link = *links.back();
    links.pop_back();
    if (is_flat[slot_of(tree, link)] != 0) {
      const std::span<const double> values = first_values(link);
      result.leaves.push_back(tree.as_leaf(link));
      if (tree.values.empty()) result.leaves.back().value = values[0];
      if (!tree.values.empty())
        result.values.insert(result.values.end(), values.begin(), values.end());
      link = leaf_child(result.leaves.size() - 1);
      continue;
    }
    Node& node = result.nodes.emplace_back(tree.node_at(link));
    link = static_cast<std::int32_t>(result.nodes.size() - 1);
    const auto codes = tree.left_categories(node);
    node.first_category =
        node.categorical ? static_cast<std::uint32_t>(result.categories.size()) : 0;
    result.categories.insert(result.categories.end(), codes.begin(), codes.end());
    links.insert(links.end(), {&node.right, &node.left});
  }
  if (!tree.values.empty())
    result.values.insert(result.values.begin(), tree.width() * result.nodes.size(), 0);
  return result;
}

/// Gains and hessians keep four bits, so each is within 6%, and nodes follow from their leaves.
inline void round_statistics(Tree& tree) {
  constexpr int bits = 4;
  for (Leaf& leaf : tree.leaves) {
    const bool is_count = leaf.hessian == static_cast<double>(leaf.rows * tree.width());
    if (!is_count) leaf.hessian = keep_bits(leaf.hessian, bits);
  }
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    Node& node = tree.nodes[n];
    node.gain = keep_bits(node.gain, bits);
    node.unsplit.hessian = tree.as_leaf(node.left).hessian + tree.as_leaf(node.right).hessian;
  }
  average_upwards(tree);
}

/// The nearest number of few bits that is on the same side of all the `sorted` thresholds.
inline double shortest_in_band(double x, std::span<const double> sorted) {
  for (int bits = 4; bits < 53; ++bits) {
    if (count_below(sorted, keep_bits(x, bits)) == count_below(sorted, x))
      return keep_bits(x, bits);
  }
  return x;
}

/// Where only trees read a lookup, each of its numbers may be any other between the same two
/// thresholds, and each threshold may then be the greatest number that goes left.
inline void shorten_lookups(Forest& forest) {
  std::vector<std::vector<Node*>> nodes_on(forest.columns());
  std::vector<std::uint8_t> needs_all_bits(forest.columns());
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) {
      nodes_on[node.feature].push_back(&node);
      if (node.categorical || node.missing == Missing::zero) needs_all_bits[node.feature] = 1;
    }
  }
  for (const DerivedColumn& column : forest.derived) {
    for (const std::uint32_t source : column.sources) needs_all_bits[source] = 1;
  }
  for (std::size_t j = forest.schema.features.size(); DerivedColumn & column : forest.derived) {
    const std::vector<Node*>& nodes = nodes_on[j];
    if (needs_all_bits[j++] != 0 || column.kind != Derivation::lookup) continue;
    std::vector<double> sorted(nodes.size());
    std::ranges::transform(nodes, sorted.begin(), &Node::threshold);
    std::sort(sorted.begin(), sorted.end());
    for (double& number : column.numbers) number = shortest_in_band(number, sorted);
    sorted = column.numbers;
    std::sort(sorted.begin(), sorted.end());
    for (Node* node : nodes) {
      const auto above = std::upper_bound(sorted.begin(), sorted.end(), node->threshold);
      if (above != sorted.begin()) node->threshold = above[-1];
    }
  }
}

/// Raw scores move by at most about `error`, as a root mean square, and monotone constraints still
/// hold. Leaves get new numbers.
inline void compact(Forest& forest, double error) {
  round_leaves(forest, error);
  for (Tree& tree : forest.trees) {
    tree = pruned(tree);
    round_statistics(tree);
  }
  if (!forest.derived.empty()) shorten_lookups(forest);
}

}  // namespace spinney::detail
