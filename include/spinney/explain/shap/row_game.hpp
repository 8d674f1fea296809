#pragma once

// What a tree's game needs for single rows, beyond `TreeGame`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/explain/shap/tree_game.hpp"

namespace spinney::detail {

/// The points that a pass over a tree takes at once, each in a lane: one of these.
inline constexpr std::size_t narrow_pass = 4;
inline constexpr std::size_t wide_pass = 8;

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

struct RowGame {
  std::vector<Comparisons> comparisons;
  std::vector<Lookup> lookups;
  /// From `find_quotients`, pass after pass. If empty, they are found again for each row.
  Buffer<double> quotients;

  RowGame() = default;
  RowGame(const Tree& tree, const TreeGame& game)
      : comparisons(ceil_div(tree.nodes.size(), Comparisons::size)) {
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
      Comparisons& group = comparisons[n / Comparisons::size];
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

/// A tree's part in one output.
struct PreparedTree {
  const Tree* tree;
  TreeGame game;
  /// Empty unless single rows are to be explained.
  RowGame for_rows = {};
};

/// The points of one pass, and then points of no weight.
struct PointLanes {
  using Lanes = std::array<double, wide_pass>;

  /// On each side q is z u + t, where t counts only if the row takes that side. After a failure the
  /// cover and u count as 1, which leaves each side its share.
  struct alignas(64) Outcome {
    std::array<Lanes, 2> t = {};
    Lanes u = {1, 1, 1, 1, 1, 1, 1, 1};
    double least_cover = 1;
  };

  /// By the row's side, plus `failed_earlier` if it has.
  std::array<Outcome, 4> outcomes = {};
  Lanes weights = {};

  /// It takes as many as fit.
  explicit PointLanes(std::span<const QuadraturePoint> points) {
    for (std::size_t i = 0; i < wide_pass; ++i) {
      const QuadraturePoint point = i < points.size() ? points[i] : QuadraturePoint{0.5, 0.5, 0};
      weights[i] = point.weight;
      for (std::size_t side = 0; side < 2; ++side) {
        outcomes[side].t[side][i] = point.t;
        outcomes[side].u[i] = point.u;
        outcomes[side].least_cover = 0;
      }
    }
  }
};

}  // namespace spinney::detail
