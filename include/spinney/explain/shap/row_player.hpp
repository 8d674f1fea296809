#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/explain/rows.hpp"
#include "spinney/explain/shap/row_game.hpp"

#define SPINNEY_KERNELS "spinney/explain/shap/row_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// Some of a rule's points, and the kernels for so many.
struct RowPass {
  PointLanes points;
  std::size_t width;
  decltype(&portable::play_down<wide_pass>) play_down;
  decltype(&portable::play_up<wide_pass>) play_up;

  /// For the first of the points that are `left`.
  static RowPass over(std::span<const QuadraturePoint> left, Isa isa) {
    if (pass_width(left.size()) == wide_pass) {
      return {PointLanes(left), wide_pass, SPINNEY_KERNEL(isa, play_down<wide_pass>),
              SPINNEY_KERNEL(isa, play_up<wide_pass>)};
    }
    const bool plain = isa == Isa::portable;  // a vector of AVX-512 would be too wide
    return {PointLanes(left), narrow_pass,
            plain ? portable::play_down<narrow_pass> : avx2::play_down<narrow_pass>,
            plain ? portable::play_up<narrow_pass> : avx2::play_up<narrow_pass>};
  }
};

/// `GamePlayer` for one row, which is its plain twin. It has no interactions, and all its memory
/// from the start.
class RowPlayer {
 public:
  RowPlayer(const Forest& forest, const QuadratureRules& rules, Isa isa)
      : block(RowBlock::for_one_row(forest)), isa_(isa), totals_(forest.columns()) {
    for (const auto& [count, points] : rules) {
      passes_.resize(count + 1);
      for (std::size_t first = 0; first < count; first += wide_pass) {
        passes_[count].push_back(RowPass::over(std::span(points).subspan(first), isa));
      }
    }
    std::size_t nodes = 0;
    for (const Tree& tree : forest.trees) nodes = std::max(nodes, tree.nodes.size());
    outcomes_ = Buffer<std::int64_t>(round_up(nodes, Comparisons::size));
    changes_ = Buffer<double>(2 * nodes * wide_pass);
    slots_ = Buffer<double>((2 * nodes + 1) * wide_pass);
    terms_ = Buffer<double>(nodes * round_up(passes_.size(), narrow_pass));
  }

  RowBlock block;

  /// One output's trees, once the block is read.
  void play(const RowGame& game) {
    std::ranges::fill(totals_, 0);
    for (std::size_t t = 0; t < game.parts.size(); ++t) {
      find_outcomes(game, t);
      play_tree(game, game.parts[t]);
    }
  }

  [[nodiscard]] double* totals(std::size_t /*i*/, std::size_t j) { return &totals_[j]; }

 private:
  template <class Item>
  static std::span<const Item> part_of(const std::vector<Item>& items, Range range) {
    return std::span(items).subspan(range.begin, range.size());
  }

  void play_tree(const RowGame& game, const RowGame::Part& part) {
    const std::span<const RowNode> nodes = part_of(game.nodes, part.nodes);
    const std::size_t stride = round_up(part.points, narrow_pass);
    for (std::size_t first = 0; const RowPass& pass : passes_[part.points]) {
      pass.play_down(nodes, pass.points, &game.over_qs[part.first_over_q + part.runs * first],
                     outcomes_.data(), slots_.data(), changes_.data());
      pass.play_up(nodes, changes_.data(), slots_.data(), &terms_[first], stride);
      first += pass.width;
    }
    collect(nodes, stride);
  }

  void find_outcomes(const RowGame& game, std::size_t t) {
    const double* const row = block.column(0);
    std::int64_t* const outcomes = outcomes_.data();
    const RowGame::Part& part = game.parts[t];
    SPINNEY_KERNEL(isa_, compare_nodes)(part_of(game.comparisons, part.comparisons), row, outcomes);
    for (const Lookup& lookup : part_of(game.lookups, part.lookups)) {
      const double x = row[lookup.feature];
      const auto code = static_cast<unsigned>(x >= 0 && x < 64 ? x : 0);
      if (code == x) {
        outcomes[lookup.node] =
            static_cast<std::int64_t>(lookup.bits[code / 32] >> code % 32 * 2 & 3);
      } else if (!math::is_nan(x)) {
        const PreparedTree& prepared = game.prepared[t];
        outcomes[lookup.node] = outcome_at(*prepared.tree, prepared.game, lookup.node, x);
      }
    }
  }

  /// Point by point, and then node by node, as a batch does.
  void collect(std::span<const RowNode> nodes, std::size_t stride) {
    const double* term = terms_.data();
    for (const RowNode& node : nodes) {
      double sum = term[0] + term[1] + term[2] + term[3];
      for (std::size_t p = narrow_pass; p < stride; p += narrow_pass) {
        sum = sum + term[p] + term[p + 1] + term[p + 2] + term[p + 3];
      }
      totals_[node.feature] += sum;
      term += stride;
    }
  }

  Isa isa_;
  std::vector<std::vector<RowPass>> passes_;  // by the rule's number of points
  Buffer<std::int64_t> outcomes_;
  Buffer<double> changes_;
  Buffer<double> slots_;
  Buffer<double> terms_;
  std::vector<double> totals_;
};

}  // namespace spinney::detail
