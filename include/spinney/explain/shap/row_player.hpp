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
#include "spinney/simd/for_each_isa.inl"

namespace spinney::detail {

/// Some of a rule's points, and the kernels for so many.
struct RowPass {
  PointLanes points;
  std::size_t width;
  decltype(&portable::find_quotients<wide_pass>) find_quotients;
  decltype(&portable::play_points<wide_pass>) play_points;

  /// For the first of the points that are `left`.
  static RowPass over(std::span<const QuadraturePoint> left, Isa isa) {
    if (left.size() > narrow_pass) {
      return {PointLanes(left), wide_pass, SPINNEY_KERNEL(isa, find_quotients<wide_pass>),
              SPINNEY_KERNEL(isa, play_points<wide_pass>)};
    }
    const bool plain = isa == Isa::portable;  // a vector of AVX-512 would be too wide
    return {PointLanes(left), narrow_pass,
            plain ? portable::find_quotients<narrow_pass> : avx2::find_quotients<narrow_pass>,
            plain ? portable::play_points<narrow_pass> : avx2::play_points<narrow_pass>};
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
    quotients_ = Buffer<double>((nodes + 1) * 4 * wide_pass);
    slots_ = Buffer<double>((2 * nodes + 1) * wide_pass);
    terms_ = Buffer<double>(nodes * round_up(passes_.size(), narrow_pass));
  }

  RowBlock block;

  static std::size_t count_quotients(const TreeGame& game) {
    return (game.nodes.size() + 1) * 4 * round_up(game.points(), narrow_pass);
  }

  [[nodiscard]] Buffer<double> quotients_of(const TreeGame& game) const {
    Buffer<double> quotients(count_quotients(game));
    for (double* next = quotients.data(); const RowPass& pass : passes_[game.points()]) {
      pass.find_quotients(game.nodes, pass.points, next);
      next += (game.nodes.size() + 1) * 4 * pass.width;
    }
    return quotients;
  }

  /// One output's trees. Each is too short for the CPU to fetch ahead by itself.
  void play(std::span<const PreparedTree> trees) {
    std::ranges::fill(totals_, 0);
    for (std::size_t t = 0; t < trees.size(); ++t) {
      if (t + 1 < trees.size()) {
        fetch(std::as_bytes(std::span(trees[t + 1].for_rows.comparisons)));
        fetch(std::as_bytes(std::span(trees[t + 1].game.nodes)));
      }
      play_tree(trees[t]);
    }
  }

  [[nodiscard]] double* totals(std::size_t /*i*/, std::size_t j) { return &totals_[j]; }

 private:
  [[gnu::always_inline]] static void fetch(std::span<const std::byte> bytes) {
    for (std::size_t i = 0; i < bytes.size(); i += 64) __builtin_prefetch(&bytes[i]);
  }

  void play_tree(const PreparedTree& prepared) {
    const auto& [tree, game, for_rows] = prepared;
    find_outcomes(prepared);
    const bool are_kept = for_rows.quotients.size() > 0;
    const std::size_t stride = round_up(game.points(), narrow_pass);
    for (std::size_t first = 0; const RowPass& pass : passes_[game.points()]) {
      if (!are_kept) pass.find_quotients(game.nodes, pass.points, quotients_.data());
      const double* quotients =
          are_kept ? &for_rows.quotients[(game.nodes.size() + 1) * 4 * first] : quotients_.data();
      pass.play_points(game.nodes, pass.points, quotients, outcomes_.data(), slots_.data(),
                       &terms_[first], stride);
      first += pass.width;
    }
    collect(for_rows, game.nodes.size(), stride);
  }

  void find_outcomes(const PreparedTree& prepared) {
    const double* const row = block.column(0);
    std::int64_t* const outcomes = outcomes_.data();
    SPINNEY_KERNEL(isa_, compare_nodes)(prepared.for_rows.comparisons, row, outcomes);
    for (const Lookup& lookup : prepared.for_rows.lookups) {
      const double x = row[lookup.feature];
      const auto code = static_cast<unsigned>(x >= 0 && x < 64 ? x : 0);
      if (code == x) {
        outcomes[lookup.node] =
            static_cast<std::int64_t>(lookup.bits[code / 32] >> code % 32 * 2 & 3);
      } else if (!math::is_nan(x)) {
        outcomes[lookup.node] = outcome_at(*prepared.tree, prepared.game, lookup.node, x);
      }
    }
  }

  /// Point by point, and then node by node, as a batch does.
  void collect(const RowGame& game, std::size_t nodes, std::size_t stride) {
    const double* term = terms_.data();
    for (std::size_t n = 0; n < nodes; ++n, term += stride) {
      double sum = term[0] + term[1] + term[2] + term[3];
      for (std::size_t p = narrow_pass; p < stride; p += narrow_pass) {
        sum = sum + term[p] + term[p + 1] + term[p + 2] + term[p + 3];
      }
      totals_[game.comparisons[n / Comparisons::size].features[n % Comparisons::size]] += sum;
    }
  }

  Isa isa_;
  std::vector<std::vector<RowPass>> passes_;  // by the rule's number of points
  Buffer<std::int64_t> outcomes_;
  Buffer<double> quotients_;
  Buffer<double> slots_;
  Buffer<double> terms_;
  std::vector<double> totals_;
};

}  // namespace spinney::detail
