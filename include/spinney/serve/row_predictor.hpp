#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "spinney/serve/lane_engine.hpp"
#include "spinney/serve/walk_engine.hpp"

namespace spinney::detail {

/// Sums a forest for one row, on the engine that suits the forest's shape.
class RowPredictor {
 public:
  /// `banded` must outlive this.
  [[gnu::cold]] explicit RowPredictor(const BandedForest& banded)
      : first_outputs_(banded.forest().trees.size()),
        widths_(first_outputs_.size()),
        plan_(banded) {
    const Forest& forest = banded.forest();
    if (forest.outputs() == 1) kind_ = LeafSums::Kind::one_output;
    if (forest.has_vector_leaves()) kind_ = LeafSums::Kind::vector_leaves;
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Range outputs = forest.arrangement().outputs_of(t);
      first_outputs_[t] = static_cast<std::uint32_t>(outputs.begin);
      widths_[t] = static_cast<std::uint32_t>(outputs.size());
    }

    // The costs are rough nanoseconds.
    const std::size_t nodes = banded.node_count();
    const std::size_t bytes = LaneTables::bytes_of_lists(plan_);
    double dense_cost = math::infinity;
    if (plan_.fits && bytes <= std::min(max_list_bytes, (1 << 20) + 256 * nodes)) {
      const auto cost = [&](std::size_t axes) {
        const std::size_t total =
            10 * axes + plan_.marked_nodes / 8 + plan_.marks * (96 + plan_.strips) / 5000;
        return static_cast<double>(total);
      };
      constexpr std::size_t entries_in_a_sparse_row = 64;
      dense_cost = cost(banded.axes.size());
      if (cost(std::min(banded.axes.size(), entries_in_a_sparse_row)) <= walk_cost(forest, 5))
        lanes_.emplace(banded, plan_);
    }
    if (!lanes_ || walk_cost(forest, 1.3) < dense_cost) walk_.emplace(forest);
  }

  /// Sets `out` to the sums of the first `trees`, which are whole rounds. A row is a pointer to its
  /// values, or a `FilledRow`.
  template <class Values>
  void sum(const Values& row, std::size_t trees, Isa isa, std::span<double> out) const {
    out[0] = 0;
    if (out.size() > 1) std::fill_n(out.data(), out.size(), 0.0);
    const LeafSums sums{kind_, out.data(), first_outputs_.data(), widths_.data()};
    if (lanes_ && (!std::is_pointer_v<Values> || !walk_))
      return lanes_->add_leaves(row, trees, isa, sums);
    walk_->add_leaves(row, trees, isa, sums);
  }

 private:
  static constexpr std::size_t max_list_bytes = std::size_t{256} << 20;

  /// A typical row goes a level deeper than it would in a balanced tree.
  static double walk_cost(const Forest& forest, double a_step) {
    double cost = 0;
    for (const Tree& tree : forest.trees) {
      double irregular = 0;
      for (const Node& node : tree.nodes) irregular += WalkEngine::is_irregular(node) ? 1 : 0;
      const double share = irregular / static_cast<double>(tree.leaves.size());
      cost += (a_step + 25 * share) * static_cast<double>(1 + std::bit_width(tree.nodes.size()));
    }
    return cost;
  }

  LeafSums::Kind kind_ = LeafSums::Kind::scalar_leaves;
  std::vector<std::uint32_t> first_outputs_;
  std::vector<std::uint32_t> widths_;
  LanePlan plan_;
  std::optional<LaneEngine> lanes_;
  /// It is there unless the lanes are better even for dense rows.
  std::optional<WalkEngine> walk_;
};

}  // namespace spinney::detail
