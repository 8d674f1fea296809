#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>

#include "spinney/predict/mask_engine.hpp"
#include "spinney/predict/walk_engine.hpp"

namespace spinney::detail {

/// Sums a forest for one row, on the engine that suits the forest's shape.
class RowPredictor {
 public:
  /// The forest and `axes` must outlive this.
  RowPredictor(const RankedForest& ranked, const Axes& axes) : forest_(&ranked.forest()) {
    // The costs are rough nanoseconds.
    const double walk = walk_cost(*forest_);
    const auto axis_count = static_cast<double>(axes.all.size());
    const std::optional<Tiling> tiling = Tiling::of(ranked);
    const std::size_t bytes = tiling ? MaskTables::bytes_for(*tiling, axes.all.size()) : 0;
    double masks = math::infinity;
    if (tiling && bytes <= std::min(max_mask_bytes, (1 << 20) + 256 * ranked.node_count())) {
      const double a_mask = bytes < (1 << 20) ? 2 : 3;
      masks = 8 * axis_count + a_mask * static_cast<double>(tiling->pairs);
      constexpr double entries_in_a_sparse_row = 64;
      if (masks * std::min(1.0, entries_in_a_sparse_row / (axis_count + 1)) <= walk) {
        masks_.emplace(ranked, axes, *tiling);
      }
    }
    if (!masks_ || walk < masks) walk_.emplace(*forest_);
  }

  /// Sets `out` to the sums of the first `trees`, which are whole rounds.
  template <class Values>
  void sum(const Values& row, std::size_t trees, Isa isa, std::span<double> out) const {
    if (out.size() == 1) {
      out[0] = add_values(row, trees, isa, OneSum{}).total;
    } else {
      std::fill(out.begin(), out.end(), 0);
      add_values(row, trees, isa, Sums{out, forest_->parallel_trees});
    }
  }

 private:
  static constexpr std::size_t max_mask_bytes = std::size_t{256} << 20;

  struct OneSum {
    double total = 0;
    void operator()(double value) { total = math::sum(total, value); }
  };

  struct Sums {
    std::span<double> totals;
    std::size_t parallel_trees;
    std::size_t output = 0;
    std::size_t added = 0;

    void operator()(double value) {
      totals[output] = math::sum(totals[output], value);
      if (++added < parallel_trees) return;
      added = 0;
      output = output + 1 == totals.size() ? 0 : output + 1;
    }
  };

  template <class Values, class Add>
  Add add_values(const Values& row, std::size_t trees, Isa isa, Add add) const {
    constexpr bool is_sparse = requires { row.entries; };
    if (masks_ && (is_sparse || !walk_)) return masks_->add_values(row, trees, isa, add);
    return walk_->add_values(row, trees, isa, add);
  }

  /// A typical row goes a level deeper than it would in a balanced tree.
  static double walk_cost(const Forest& forest) {
    double cost = 0;
    for (const Tree& tree : forest.trees) {
      const auto irregular = std::ranges::count_if(tree.nodes, WalkEngine::is_irregular);
      const double share = static_cast<double>(irregular) / static_cast<double>(tree.leaves.size());
      cost += (4 + 25 * share) * static_cast<double>(1 + std::bit_width(tree.nodes.size()));
    }
    return cost;
  }

  const Forest* forest_;
  std::optional<MaskEngine> masks_;
  /// There unless the masks are better even for dense rows.
  std::optional<WalkEngine> walk_;
};

}  // namespace spinney::detail
