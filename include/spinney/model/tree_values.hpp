#pragma once

// Changing a tree's values, whether it has one for each leaf or several.

#include <span>
#include <utility>

#include "spinney/model/tree.hpp"

namespace spinney::detail {

inline std::span<double> values_at(Tree& tree, std::int32_t child) {
  const std::span<const double> values = std::as_const(tree).values_at(child);
  return {const_cast<double*>(values.data()), values.size()};
}

/// Replaces each value, of nodes and leaves alike, by `change(value)`.
template <class Change>
void change_values(Tree& tree, const Change& change) {
  for (double& value : tree.values) value = change(value);
  if (!tree.values.empty()) return;
  for (Leaf& leaf : tree.leaves) leaf.value = change(leaf.value);
  for (Node& node : tree.nodes) node.unsplit.value = change(node.unsplit.value);
}

/// Adds to each of its values the term for that value's output.
inline void add_to_values(Tree& tree, std::span<const double> terms) {
  std::size_t next = 0;
  change_values(tree, [&](double value) { return value + terms[next++ % terms.size()]; });
}

/// The mean of a node's children for one of its outputs, weighted by their hessians. Saved models
/// rely on its very bits.
inline double mean_of_children(const Tree& tree, const Node& node, std::size_t j) {
  const double right_hessian = tree.as_leaf(node.right).hessian;
  const double total = math::sum(tree.as_leaf(node.left).hessian, right_hessian);
  const double share = total > 0 ? math::quotient(right_hessian, total) : 0.5;
  const double left = tree.values_at(node.left)[j];
  return math::sum(left, math::product(share, math::sum(tree.values_at(node.right)[j], -left)));
}

/// Gives each node the mean of the leaves below it.
inline void average_upwards(Tree& tree) {
  for (auto n = static_cast<std::int32_t>(tree.nodes.size()); n-- > 0;) {
    const std::span<double> own = values_at(tree, n);
    for (std::size_t j = 0; j < own.size(); ++j)
      own[j] = mean_of_children(tree, tree.node_at(n), j);
  }
}

}  // namespace spinney::detail
