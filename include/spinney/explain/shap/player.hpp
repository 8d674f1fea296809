#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/explain/rows.hpp"
#include "spinney/explain/shap/row_game.hpp"

#define SPINNEY_KERNELS "spinney/explain/shap/kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// One worker's means of playing trees' games for a block of rows.
/// The plain twin enumerates subsets, in the tests.
class GamePlayer {
 public:
  GamePlayer(const QuadratureRules& rules, std::size_t features, bool pairs, Isa isa)
      : rules_(&rules), features_(features), pairs_(pairs), isa_(isa) {}

  RowBlock block;

  /// One output's trees, once the block is read.
  void play(std::span<const PreparedTree> trees) {
    rows_ = round_up(block.rows(), row_padding);
    totals_.assign((pairs_ ? features_ * features_ : features_) * rows_, 0);
    for (const PreparedTree& tree : trees) play_tree(tree);
  }

  /// For each row: with i = j the SHAP value, and otherwise twice the interaction, as far as it
  /// comes from paths that ask about i above j.
  [[nodiscard]] double* totals(std::size_t i, std::size_t j) {
    return &totals_[(pairs_ ? i * features_ + j : j) * rows_];
  }

 private:
  void play_tree(const PreparedTree& prepared) {
    const Tree& tree = *prepared.tree;
    const TreeGame& game = prepared.game;
    const std::vector<QuadraturePoint>& points = rules_->at(game.points());
    const std::size_t nodes = tree.nodes.size();
    make_room(nodes);
    find_sides(tree, game);
    for (const QuadraturePoint& point : points) {
      // Values alone can be summed over the points first.
      if (pairs_ || &point == &points.front()) std::fill_n(terms_.data(), nodes * rows_, 0);
      for (std::size_t n = 0; n < nodes; ++n) steps_[n] = step_at(game.nodes[n], point);
      const auto play_point = SPINNEY_KERNEL(isa_, play_point);
      play_point(game.nodes, steps_.data(), point.weight, sides_.data(), rows_, slots_.data(),
                 terms_.data());
      if (pairs_ || &point == &points.back()) collect(tree, game);
    }
  }

  void make_room(std::size_t nodes) {
    steps_.resize(nodes);
    if (terms_.size() >= nodes * rows_ && slots_.size() >= (2 * nodes + 1) * rows_) return;
    sides_ = Buffer<std::int64_t>(nodes * rows_);
    terms_ = Buffer<double>(nodes * rows_);
    slots_ = Buffer<double>((2 * nodes + 1) * rows_);
  }

  void find_sides(const Tree& tree, const TreeGame& game) {
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const Node& node = tree.nodes[n];
      const double* values = block.column(node.feature);
      std::int64_t* sides = &sides_[n * rows_];
      const auto side_of = [&](double x) { return tree.goes_left(node, x) ? 0 : 1; };
      if (!only_compares(node)) {
        std::transform(values, values + rows_, sides, side_of);
      } else {
        const auto compare_rows = SPINNEY_KERNEL(isa_, compare_rows);
        compare_rows(values, rows_, node.threshold, side_of(math::nan), sides);
      }
      if (const Branch asked = game.nodes[n].last_asked; asked) {
        SPINNEY_KERNEL(isa_, mark_failed)
        (&sides_[asked.node * rows_], asked.side == 0 ? 0 : 1, rows_, sides);
      }
    }
  }

  void collect(const Tree& tree, const TreeGame& game) {
    const auto add_pair_terms = SPINNEY_KERNEL(isa_, add_pair_terms);
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const std::size_t feature = tree.nodes[n].feature;
      const double* terms = &terms_[n * rows_];
      SPINNEY_KERNEL(isa_, add_terms)(terms, rows_, totals(feature, feature));
      for (Branch above = game.nodes[n].parent; pairs_ && above;
           above = game.nodes[above.node].parent) {
        const std::size_t other = tree.nodes[above.node].feature;
        if (other == feature) continue;
        add_pair_terms(terms, steps_[above.node], above.side, &sides_[above.node * rows_], rows_,
                       totals(other, feature));
      }
    }
  }

  const QuadratureRules* rules_;
  std::size_t features_;
  bool pairs_;
  Isa isa_;
  std::size_t rows_ = 0;  // padded
  std::vector<GameStep> steps_;
  Buffer<std::int64_t> sides_;
  Buffer<double> slots_;
  Buffer<double> terms_;
  std::vector<double> totals_;
};

}  // namespace spinney::detail
