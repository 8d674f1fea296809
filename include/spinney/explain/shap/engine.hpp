#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/explain/rows.hpp"
#include "spinney/explain/shap/shap_tree.hpp"

namespace spinney::detail {

/// What the kernels need for one tree and a block of rows.
struct ShapPass {
  const ShapNode* nodes;
  std::size_t node_count;
  std::size_t rows;
  const std::int64_t* sides;
  double* slots;
  double* changes;
  double* terms;
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/explain/shap/kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// Sums the SHAP values of trees for one worker's block of rows, which may be a single row.
/// The plain twin enumerates subsets, in the tests.
class ShapEngine {
 public:
  /// It takes all its memory here, for blocks of up to `most_rows`. `rules` must outlive it.
  ShapEngine(const Forest& forest, const QuadratureRules& rules, std::size_t most_rows, bool pairs,
             Isa isa)
      : block(most_rows == 1 && !pairs ? RowBlock::for_one_row(forest) : RowBlock()),
        rules_(&rules),
        features_(forest.columns()),
        one_row_(most_rows == 1 && !pairs),
        pairs_(pairs),
        isa_(isa) {
    std::size_t nodes = 0;
    for (const Tree& tree : forest.trees) nodes = std::max(nodes, tree.nodes.size());
    const std::size_t rows = round_up(most_rows, row_padding);
    sides_ = Buffer<std::int64_t>(nodes * rows);
    std::fill_n(sides_.data(), nodes, 0);
    slots_ = Buffer<double>((2 * nodes + 1) * rows);
    changes_ = Buffer<double>(3 * nodes * row_padding);
    terms_ = Buffer<double>(nodes * rows);
    totals_ = Buffer<double>(total_count() * (one_row_ ? 1 : rows));
  }

  RowBlock block;

  /// Sums one output's trees, once the block is read.
  void sum(std::span<const ShapTree> trees) {
    rows_ = one_row_ ? 1 : round_up(block.rows(), row_padding);
    std::fill_n(totals_.data(), total_count() * rows_, 0);
    for (std::size_t t = 0; t < trees.size(); ++t) {
      // One row spends little time on a tree, so a large model would wait for memory.
      if (one_row_ && t + 1 < trees.size()) {
        for (const ShapNode& node : trees[t + 1].nodes) __builtin_prefetch(&node);
      }
      one_row_ ? add_for_row(trees[t]) : add_for_block(trees[t]);
    }
  }

  /// For each row: with i = j the SHAP value, and otherwise twice the interaction, as far as it
  /// comes from paths that ask about i above j.
  [[nodiscard]] double* totals(std::size_t i, std::size_t j) {
    return &totals_[(pairs_ ? i * features_ + j : j) * rows_];
  }

 private:
  [[nodiscard]] std::size_t total_count() const { return features_ * (pairs_ ? features_ : 1); }

  ShapPass pass_over(const ShapTree& tree) {
    return {tree.nodes.data(), tree.nodes.size(), rows_,        sides_.data(),
            slots_.data(),     changes_.data(),   terms_.data()};
  }

  void add_for_row(const ShapTree& tree) {
    const double* const row = block.column(0);
    std::int64_t* const sides = sides_.data();
    const std::span<const ShapNode> nodes = tree.nodes;
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const ShapNode& node = nodes[n];
      const double x = row[node.feature];
      // No branch depends on the row's way through the tree, which could not be foreseen.
      const std::int64_t side = node.missing_side < 0 || math::is_nan(x)
                                    ? unusual_side(tree, n, x)
                                    : std::int64_t{x > node.threshold};
      const Branch asked = node.last_asked;
      const std::int64_t failed =
          static_cast<std::int64_t>(asked.node < n) &
          static_cast<std::int64_t>(sides[std::min<std::size_t>(asked.node, n)] != asked.side);
      sides[n] = side + failed * (failed_earlier - side);
    }
    const std::size_t points = tree.points();
    const bool is_too_wide = isa_ == Isa::avx512 && points <= 4;
    const auto integrate = SPINNEY_KERNEL(is_too_wide ? Isa::avx2 : isa_, integrate_row);
    integrate(pass_over(tree), (*rules_)[points], points);
    for (std::size_t n = 0; n < nodes.size(); ++n) totals_[nodes[n].feature] += terms_[n];
  }

  void add_for_block(const ShapTree& tree) {
    find_sides(tree);
    // Values alone can be summed over all the points first.
    const std::size_t together = pairs_ ? 1 : tree.points();
    for (std::size_t point = 0; point < tree.points(); point += together) {
      std::fill_n(terms_.data(), tree.nodes.size() * rows_, 0);
      const ShapPass pass = pass_over(tree);
      SPINNEY_KERNEL(isa_, integrate)(pass, (*rules_)[tree.points()], {point, point + together});
      collect(tree, pass);
    }
  }

  void find_sides(const ShapTree& tree) {
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const ShapNode& node = tree.nodes[n];
      const double* values = block.column(node.feature);
      std::int64_t* sides = &sides_[n * rows_];
      if (node.missing_side < 0) {
        for (std::size_t i = 0; i < rows_; ++i) sides[i] = unusual_side(tree, n, values[i]);
      } else {
        const auto compare_rows = SPINNEY_KERNEL(isa_, compare_rows);
        compare_rows(values, rows_, node.threshold, node.missing_side, sides);
      }
      if (const Branch asked = tree.nodes[n].last_asked; asked) {
        const auto mark_failed = SPINNEY_KERNEL(isa_, mark_failed);
        mark_failed(&sides_[asked.node * rows_], asked.side, rows_, sides);
      }
    }
  }

  void collect(const ShapTree& tree, const ShapPass& pass) {
    const auto add_pair_terms = SPINNEY_KERNEL(isa_, add_pair_terms);
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const std::size_t feature = tree.nodes[n].feature;
      const double* terms = &terms_[n * rows_];
      SPINNEY_KERNEL(isa_, add_terms)(terms, rows_, totals(feature, feature));
      for (Branch above = tree.nodes[n].parent; pairs_ && above;
           above = tree.nodes[above.node].parent) {
        const std::size_t other = tree.nodes[above.node].feature;
        if (other != feature) add_pair_terms(pass, terms, above, totals(other, feature));
      }
    }
  }

  const QuadratureRules* rules_;
  std::size_t features_;
  bool one_row_;
  bool pairs_;
  Isa isa_;
  /// The block's rows, padded to whole vectors unless there is `one_row_`.
  std::size_t rows_ = 0;
  Buffer<std::int64_t> sides_;
  Buffer<double> slots_;
  Buffer<double> changes_;
  Buffer<double> terms_;
  Buffer<double> totals_;
};

}  // namespace spinney::detail
