#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>

#include "spinney/serve/mask_engine.hpp"
#include "spinney/serve/walk_engine.hpp"

namespace spinney::detail {

/// Sums a forest for one row, on the engine that suits the forest's shape.
class RowPredictor {
 public:
  /// The forest and `axes` must outlive this.
  [[gnu::cold]] RowPredictor(const BandedForest& banded, const Axes& axes)
      : forest_(&banded.forest()), has_vectors_(forest_->has_vector_leaves()) {
    for (std::size_t t = 0; t < forest_->trees.size(); ++t) {
      const Range outputs = forest_->arrangement().outputs_of(t);
      feeds_.push_back(
          {static_cast<std::uint32_t>(outputs.begin), static_cast<std::uint32_t>(outputs.size())});
    }

    // The costs are rough nanoseconds.
    const double walk = walk_cost(*forest_, 2.5);
    const auto axis_count = static_cast<double>(axes.all.size());
    const std::optional<Tiling> tiling = Tiling::of(banded);
    const std::size_t bytes = tiling ? MaskTables::bytes_for(*tiling, axes.all.size()) : 0;
    double masks = math::infinity;
    if (tiling && bytes <= std::min(max_mask_bytes, (1 << 20) + 256 * banded.node_count())) {
      const double a_mask = bytes < (1 << 20) ? 2 : 3;
      masks = 8 * axis_count + a_mask * static_cast<double>(tiling->pairs);
      constexpr double entries_in_a_sparse_row = 64;
      const double sparse_masks = masks * std::min(1.0, entries_in_a_sparse_row / (axis_count + 1));
      if (sparse_masks <= walk_cost(*forest_, 4)) {
        masks_.emplace(banded, axes, *tiling);
      }
    }
    if (!masks_ || walk < masks) walk_.emplace(*forest_);
  }

  /// Sets `out` to the sums of the first `trees`, which are whole rounds.
  template <class Values>
  void sum(const Values& row, std::size_t trees, Isa isa, std::span<double> out) const {
    if (out.size() == 1) {
      out[0] = add_values(row, trees, isa, OneSum{}).total;
      return;
    }
    std::fill(out.begin(), out.end(), 0);
    if (has_vectors_) {
      add_values(row, trees, isa, VectorSums{out.data(), feeds_.data()});
    } else {
      add_values(row, trees, isa, Sums{out.data(), feeds_.data()});
    }
  }

 private:
  static constexpr std::size_t max_mask_bytes = std::size_t{256} << 20;

  struct OneSum {
    double total = 0;
    void operator()(const LeafWord& leaf) { total = math::sum(total, leaf.value); }
  };

  /// A tree's outputs.
  struct Feed {
    std::uint32_t first;
    std::uint32_t count;
  };

  struct Sums {
    double* totals;
    const Feed* next;
    void operator()(const LeafWord& leaf) { totals[next++->first] += leaf.value; }
  };

  struct VectorSums {
    double* totals;
    const Feed* next;
    void operator()(const LeafWord& leaf) {
      const Feed feed = *next++;
      using portable::load, portable::store;
      using Pair = portable::Doubles;
      double* own = totals + feed.first;
      std::size_t j = 0;
      for (; j + 2 <= feed.count; j += 2) {
        store(own + j, load<Pair>(own + j) + load<Pair>(leaf.values + j));
      }
      if (j < feed.count) own[j] += leaf.values[j];
    }
  };

  template <class Values, class Add>
  Add add_values(const Values& row, std::size_t trees, Isa isa, Add add) const {
    constexpr bool is_sparse = requires { row.entries; };
    if (masks_ && (is_sparse || !walk_)) return masks_->add_values(row, trees, isa, add);
    return walk_->add_values(row, trees, isa, add);
  }

  /// A typical row goes a level deeper than it would in a balanced tree.
  static double walk_cost(const Forest& forest, double a_step) {
    double cost = 0;
    for (const Tree& tree : forest.trees) {
      const auto irregular = std::ranges::count_if(tree.nodes, WalkEngine::is_irregular);
      const double share = static_cast<double>(irregular) / static_cast<double>(tree.leaves.size());
      cost += (a_step + 25 * share) * static_cast<double>(1 + std::bit_width(tree.nodes.size()));
    }
    return cost;
  }

  const Forest* forest_;
  bool has_vectors_;
  std::vector<Feed> feeds_;
  std::optional<MaskEngine> masks_;
  /// There unless the masks are better even for dense rows.
  std::optional<WalkEngine> walk_;
};

}  // namespace spinney::detail
