#pragma once

// What a tree's game needs for single rows, beyond `TreeGame`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/explain/shap/tree_game.hpp"

namespace spinney::detail {

/// The points that a pass over a tree takes at once, each in a lane: one of these.
inline constexpr std::size_t narrow_pass = 4;
inline constexpr std::size_t wide_pass = 8;

constexpr std::size_t pass_width(std::size_t points_left) {
  return points_left > narrow_pass ? wide_pass : narrow_pass;
}

/// Lanes beyond a rule's points hold one of no weight.
inline QuadraturePoint point_or_idle(std::span<const QuadraturePoint> points, std::size_t i) {
  return i < points.size() ? points[i] : QuadraturePoint{0.5, 0.5, 0};
}

/// The side that x takes at node n, plus `failed_earlier` if it has.
inline std::int64_t outcome_at(const Tree& tree, const TreeGame& game, std::size_t n, double x) {
  const auto side_at = [&](std::size_t at) { return tree.goes_left(tree.nodes[at], x) ? 0U : 1U; };
  Branch asked = game.nodes[n].last_asked;
  while (asked && side_at(asked.node) == asked.side) asked = game.nodes[asked.node].last_asked;
  return side_at(n) + (asked ? failed_earlier : 0);
}

/// `outcome_at` for some nodes, where all questions on the feature only compare.
struct alignas(64) Comparisons {
  static constexpr std::size_t size = 8;

  std::array<double, size> thresholds = {};
  /// A number fails if it is at most the one, or above the other.
  std::array<double, size> lows = {};
  std::array<double, size> highs = {};
  std::array<std::uint32_t, size> features = {};
  std::array<std::int32_t, size> missing_outcomes = {};
};

/// `outcome_at` for any other node, in two bits for each whole number from 0 to 63.
struct Lookup {
  std::array<std::uint64_t, 2> bits = {};
  std::uint32_t node = 0;
  std::uint32_t feature = 0;
};

/// A `GameNode`, with only what the passes read.
struct RowNode {
  double cover;
  std::array<double, 2> shares;
  std::array<double, 2> values;
  std::array<std::uint32_t, 2> slots;
  /// Its run among a pass's values of 1 / q. Run 0 is for any node after a failure.
  std::uint32_t run;
  std::uint32_t feature;
};

/// A tree's part in one output.
struct PreparedTree {
  const Tree* tree;
  TreeGame game;
};

/// One output's trees. A large model is read from beyond the core's caches for every row, so each
/// array holds all the trees, in the order that they are played, and is fetched ahead.
class RowGame {
 public:
  /// How far the kernels look ahead, in bytes. The arrays have that much to spare.
  static constexpr std::size_t ahead = 2048;

  /// A tree's places in the arrays.
  struct Part {
    Range comparisons;
    Range lookups;
    Range nodes;
    std::size_t first_over_q;
    std::size_t runs;
    std::size_t points;
  };

  /// `trees` must outlive this.
  RowGame(std::span<const PreparedTree> trees, const QuadratureRules& rules) : prepared(trees) {
    for (const auto& [tree, game] : trees) {
      Part part{{comparisons.size(), 0},
                {lookups.size(), 0},
                {nodes.size(), 0},
                over_qs.size(),
                0,
                game.points()};
      add_questions(*tree, game);
      const std::vector<double> covers = add_nodes(*tree, game);
      add_over_qs(covers, rules.at(game.points()));
      part.comparisons.end = comparisons.size();
      part.lookups.end = lookups.size();
      part.nodes.end = nodes.size();
      part.runs = covers.size() + 1;
      parts.push_back(part);
    }
    add_spare_room(comparisons);
    add_spare_room(nodes);
    add_spare_room(over_qs);
  }

  std::span<const PreparedTree> prepared;
  std::vector<Part> parts;
  std::vector<Comparisons> comparisons;
  std::vector<Lookup> lookups;
  std::vector<RowNode> nodes;
  /// 1 / q on arriving, by tree, pass, run and point.
  std::vector<double> over_qs;

 private:
  template <class Item>
  static void add_spare_room(std::vector<Item>& items) {
    items.resize(items.size() + ceil_div(ahead, sizeof(Item)));
    items.shrink_to_fit();
  }

  /// Returns the cover of each run from 1 on. All first questions on a feature share a run.
  std::vector<double> add_nodes(const Tree& tree, const TreeGame& game) {
    std::vector<double> covers{1};
    for (std::size_t n = 0; n < game.nodes.size(); ++n) {
      const GameNode& node = game.nodes[n];
      if (node.last_asked) covers.push_back(node.cover);
      const auto run = static_cast<std::uint32_t>(node.last_asked ? covers.size() : 1);
      nodes.push_back(
          {node.cover, node.shares, node.values, node.slots, run, tree.nodes[n].feature});
    }
    return covers;
  }

  void add_over_qs(std::span<const double> covers, std::span<const QuadraturePoint> points) {
    for (std::size_t first = 0; first < points.size(); first += wide_pass) {
      const std::size_t width = pass_width(points.size() - first);
      over_qs.resize(over_qs.size() + width, 1);
      for (const double cover : covers) {
        for (std::size_t p = first; p < first + width; ++p) {
          over_qs.push_back(over_q_at(cover, point_or_idle(points, p)));
        }
      }
    }
  }

  void add_questions(const Tree& tree, const TreeGame& game) {
    const std::size_t first = comparisons.size();
    comparisons.resize(first + ceil_div(tree.nodes.size(), Comparisons::size));
    for (std::uint32_t n = 0; n < tree.nodes.size(); ++n) {
      const Node& node = tree.nodes[n];
      bool all_compare = only_compares(node);
      double low = math::nan;  // which even -inf is not at most
      double high = math::infinity;
      for (Branch at = game.nodes[n].last_asked; at; at = game.nodes[at.node].last_asked) {
        const Node& asked = tree.nodes[at.node];
        all_compare = all_compare && only_compares(asked);
        if (at.side == 0) high = std::min(high, asked.threshold);
        if (at.side == 1 && !(asked.threshold <= low)) low = asked.threshold;
      }
      Comparisons& group = comparisons[first + n / Comparisons::size];
      const std::size_t i = n % Comparisons::size;
      group.thresholds[i] = node.threshold;
      group.lows[i] = low;
      group.highs[i] = high;
      group.features[i] = node.feature;
      group.missing_outcomes[i] = static_cast<std::int32_t>(outcome_at(tree, game, n, math::nan));
      if (all_compare) continue;
      Lookup& lookup = lookups.emplace_back(Lookup{{}, n, node.feature});
      for (unsigned code = 0; code < 64; ++code) {
        const auto outcome = static_cast<std::uint64_t>(outcome_at(tree, game, n, code));
        lookup.bits[code / 32] |= outcome << code % 32 * 2;
      }
    }
  }
};

/// The points of one pass.
struct PointLanes {
  using Lanes = std::array<double, wide_pass>;

  /// On each side q is z u, plus t if the row takes that side. After a failure the cover and u
  /// count as 1 and t as 0, which leaves each side its share, and r as it was.
  struct alignas(64) Case {
    Lanes t = {};
    Lanes u = {1, 1, 1, 1, 1, 1, 1, 1};
    Lanes parted_r = {};
    double least_cover = 1;
    std::uint32_t run_mask = 0;
  };

  /// For a row that has passed the earlier questions on a node's feature, and for one that has not.
  std::array<Case, 2> cases = {};
  Lanes weights = {};

  /// It takes as many as fit.
  explicit PointLanes(std::span<const QuadraturePoint> points) {
    Case& passed = cases[0];
    passed.least_cover = 0;
    passed.run_mask = ~std::uint32_t{0};
    for (std::size_t i = 0; i < wide_pass; ++i) {
      const QuadraturePoint point = point_or_idle(points, i);
      weights[i] = point.weight;
      passed.t[i] = point.t;
      passed.u[i] = point.u;
      passed.parted_r[i] = math::quotient(-1, point.u);
    }
  }
};

}  // namespace spinney::detail
