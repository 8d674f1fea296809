#pragma once

// A tree as a game among its features, and that game's Shapley values as an integral.
//
// Take one leaf, of value v. For each feature j on its path, let z_j be the share of the cover that
// passes the path's questions on j, and o_j be 1 if the row passes them and otherwise 0. Knowing
// the features S is worth v times the product of o_j over S and z_j over the rest. With q_j(t) =
// z_j (1 - t) + o_j t and r_j = (o_j - z_j) / q_j, that game has (Owen 1972)
//
//     value of j             the integral over (0, 1) of  v (product of all q) r_j
//     interaction of i, j    half the integral of         v (product of all q) r_i r_j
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

struct GameNode {
  Branch parent = {};
  /// The nearest branch above that asks about the same feature.
  Branch last_asked = {};
  /// z on arriving.
  double cover = 1;
  /// For each side: its `slot_of`, its share of the node's cover, and its value if it is a
  /// leaf or else 1.
  std::array<std::uint32_t, 2> slots = {};
  std::array<double, 2> shares = {};
  std::array<double, 2> values = {};
};

/// In place of a row's side at a node: it failed an earlier question on the node's feature.
inline constexpr std::int64_t failed_earlier = 2;

/// Whether a node's threshold and its side for NaN say all.
inline bool only_compares(const Node& node) {
  return !node.categorical && node.missing != Missing::zero;
}

/// What taking each side of a node does at one t, for a row that takes it too, for one that parts
/// from it here, and for one that failed an earlier question on the feature.
struct GameStep {
  /// The product of q is multiplied by these.
  std::array<double, 2> taken;
  std::array<double, 2> parted;
  std::array<double, 2> failed;
  /// r changes by these, and not at all after a failure.
  std::array<double, 2> taken_change;
  double parted_change;
};

/// 1 / q, for a row that has passed a feature's questions so far.
inline double over_q_at(double cover, const QuadraturePoint& point) {
  return math::quotient(1, math::sum(math::product(cover, point.u), point.t));
}

inline GameStep step_at(const GameNode& node, const QuadraturePoint& point) {
  using math::product, math::quotient, math::sum;
  const double over_q = over_q_at(node.cover, point);
  const double r = product(sum(1, -node.cover), over_q);
  GameStep step{};
  step.parted_change = sum(quotient(-1, point.u), -r);
  for (std::size_t side = 0; side < 2; ++side) {
    const double z = product(node.cover, node.shares[side]);
    const double parted_q = product(z, point.u);
    const double taken_q = sum(parted_q, point.t);
    const double scale = product(over_q, node.values[side]);
    step.taken[side] = product(taken_q, scale);
    step.parted[side] = product(parted_q, scale);
    step.failed[side] = product(node.shares[side], node.values[side]);
    step.taken_change[side] = sum(quotient(sum(1, -z), taken_q), -r);
  }
  return step;
}

struct TreeGame {
  std::vector<GameNode> nodes;
  /// The mean leaf, by cover.
  double expected_value = 0;
  /// The most distinct features on any path.
  std::size_t players = 0;

  /// How many points integrate it exactly: the integrands' degree is one less than the players.
  [[nodiscard]] std::size_t points() const { return ceil_div(players, 2); }
};

/// By slot: the training rows, as for LightGBM, or where a tree has no counts the hessians, as for
/// XGBoost.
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

/// For the `column`th of the tree's outputs. The sides of a node with no cover count equally.
inline TreeGame game_of(const Tree& tree, std::size_t index, std::size_t column) {
  const std::vector<double> covers = covers_of(tree, index);
  TreeGame game{std::vector<GameNode>(tree.nodes.size())};
  std::vector<std::size_t> players(tree.nodes.size());
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    GameNode& node = game.nodes[n];
    Branch above = node.parent;
    while (above && tree.nodes[above.node].feature != tree.nodes[n].feature) {
      above = game.nodes[above.node].parent;
    }
    node.last_asked = above;
    if (above) {
      const GameNode& asked = game.nodes[above.node];
      node.cover = math::product(asked.cover, asked.shares[above.side]);
    }
    players[n] = (n == 0 ? 0 : players[node.parent.node]) + (above ? 0 : 1);
    game.players = std::max(game.players, players[n]);
    for (std::uint32_t side = 0; side < 2; ++side) {
      const std::int32_t child = side == 0 ? tree.nodes[n].left : tree.nodes[n].right;
      node.slots[side] = static_cast<std::uint32_t>(slot_of(tree, child));
      node.shares[side] = covers[n] > 0 ? math::quotient(covers[node.slots[side]], covers[n]) : 0.5;
      node.values[side] = is_leaf(child) ? tree.values_at(child)[column] : 1;
      if (!is_leaf(child))
        game.nodes[to_size(child)].parent = {static_cast<std::uint32_t>(n), side};
    }
  }
  for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    const double share =
        tree.nodes.empty() ? 1 : math::quotient(covers[tree.nodes.size() + leaf], covers[0]);
    game.expected_value = math::sum(game.expected_value,
                                    math::product(share, tree.values_at(leaf_child(leaf))[column]));
  }
  return game;
}

}  // namespace spinney::detail
