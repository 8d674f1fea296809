#pragma once

// A tree's SHAP values as an integral.
//
// Take one leaf, of value v. For each feature j on its path, let z_j be the share of the cover that
// passes the path's questions on j, and o_j be 1 if the row passes them and otherwise 0. Given
// the features S, the leaf adds to the expected score v times the product of o_j over S and z_j
// over the rest. With q_j(t) = z_j (1 - t) + o_j t and r_j = (o_j - z_j) / q_j, it adds (Owen 1972)
//
//     to the value of j             the integral over (0, 1) of  v (product of all q) r_j
//     to the interaction of i, j    half the integral of         v (product of all q) r_i r_j
//
// These are polynomials, which quadrature integrates exactly. The product has no negative factor,
// so depth costs no precision. Going down to a child changes only one q and one r, so one pass down
// the tree and one pass up serve all leaves. XGBoost also computes SHAP values by quadrature.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/explain/shap/quadrature.hpp"
#include "spinney/model/tree.hpp"

namespace spinney::detail {

/// One side of a node: 0 is the left.
struct Branch {
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  std::uint32_t node = none;
  std::uint32_t side = 0;

  explicit operator bool() const { return node != none; }
};

struct ShapNode {
  /// These are the node's, kept here so that one row reads less memory. The side of NaN is
  /// -1 unless it and the threshold decide every value, and -2 if `low_codes` has a bit for each
  /// category below 64 that goes left.
  union {
    double threshold = 0;
    std::uint64_t low_codes;
  };
  std::uint32_t feature = 0;
  std::int32_t missing_side = -1;
  Branch parent = {};
  /// The nearest branch above that asks about the same feature.
  Branch last_asked = {};
  /// z for the feature, on arriving here.
  double cover = 1;
  /// For each side: its `slot_of`, its share of the node's cover, and its value if it is a
  /// leaf or else 1.
  std::array<std::uint32_t, 2> slots = {};
  std::array<double, 2> shares = {};
  std::array<double, 2> values = {};
};

/// This stands for a row's side at a node if the row failed an earlier question on the node's
/// feature.
inline constexpr std::int64_t failed_earlier = 2;

/// A tree's part in one output.
struct ShapTree {
  const Tree* tree = nullptr;
  std::vector<ShapNode> nodes = {};
  /// The mean leaf, by cover.
  double expected_value = 0;
  /// The most distinct features on any path.
  std::size_t path_features = 0;

  /// How many points integrate it exactly. The integrands' degree is `path_features` - 1.
  [[nodiscard]] std::size_t points() const { return ceil_div(path_features, 2); }
};

/// The side that x takes where a comparison does not decide it.
inline std::int64_t unusual_side(const ShapTree& tree, std::size_t n, double x) {
  const ShapNode& node = tree.nodes[n];
  if (node.missing_side == -2 && x >= 0 && x < 64)
    return static_cast<std::int64_t>(~node.low_codes >> static_cast<int>(x) & 1);
  return tree.tree->goes_left(tree.tree->nodes[n], x) ? 0 : 1;
}

/// A slot's cover is its training rows, as for LightGBM, or where a tree has no counts the
/// hessians, as for XGBoost.
inline std::vector<double> covers_of(const Tree& tree, std::size_t index) {
  const bool counted = std::ranges::any_of(tree.leaves, [](const Leaf& l) { return l.rows > 0; });
  std::vector<double> covers(tree.nodes.size());
  for (const Leaf& leaf : tree.leaves) {
    covers.push_back(counted ? static_cast<double>(leaf.rows) : leaf.hessian);
  }
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    const Node& node = tree.nodes[n];
    covers[n] = math::sum(covers[slot_of(tree, node.left)], covers[slot_of(tree, node.right)]);
  }
  if (!tree.nodes.empty() &&
      (!math::is_finite(covers[0]) || covers[0] == 0 || std::ranges::min(covers) < 0)) {
    fail(ErrorCode::invalid_model, "tree ", index,
         " has neither row counts nor usable hessians, which SHAP values need");
  }
  return covers;
}

/// Prepares the `column`th of the tree's outputs. The sides of a node with no cover count equally.
inline ShapTree shap_tree_of(const Tree& tree, std::size_t index, std::size_t column) {
  const std::vector<double> covers = covers_of(tree, index);
  ShapTree shap{&tree, std::vector<ShapNode>(tree.nodes.size())};
  std::vector<std::size_t> path_features(tree.nodes.size());
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    ShapNode& node = shap.nodes[n];
    const Node& own = tree.nodes[n];
    node.threshold = own.threshold;
    node.feature = own.feature;
    if (!own.categorical && own.missing != Missing::zero)
      node.missing_side = tree.goes_left(own, math::nan) ? 0 : 1;
    if (own.categorical && !own.float_codes) {
      node.missing_side = -2;
      node.low_codes = 0;
      for (const std::int32_t code : tree.left_categories(own))
        node.low_codes |= code < 64 ? std::uint64_t{1} << code : 0;
    }
    Branch above = node.parent;
    while (above && tree.nodes[above.node].feature != own.feature) {
      above = shap.nodes[above.node].parent;
    }
    node.last_asked = above;
    if (above) {
      const ShapNode& asked = shap.nodes[above.node];
      node.cover = math::product(asked.cover, asked.shares[above.side]);
    }
    path_features[n] = (n == 0 ? 0 : path_features[node.parent.node]) + (above ? 0 : 1);
    shap.path_features = std::max(shap.path_features, path_features[n]);
    for (std::uint32_t side = 0; side < 2; ++side) {
      const std::int32_t child = side == 0 ? own.left : own.right;
      node.slots[side] = static_cast<std::uint32_t>(slot_of(tree, child));
      node.shares[side] = covers[n] > 0 ? math::quotient(covers[node.slots[side]], covers[n]) : 0.5;
      node.values[side] = is_leaf(child) ? tree.values_at(child)[column] : 1;
      if (!is_leaf(child))
        shap.nodes[to_size(child)].parent = {static_cast<std::uint32_t>(n), side};
    }
  }
  for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    const double share =
        tree.nodes.empty() ? 1 : math::quotient(covers[tree.nodes.size() + leaf], covers[0]);
    shap.expected_value = math::sum(shap.expected_value,
                                    math::product(share, tree.values_at(leaf_child(leaf))[column]));
  }
  return shap;
}

}  // namespace spinney::detail
