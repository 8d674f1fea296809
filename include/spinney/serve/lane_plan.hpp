#pragma once

// Where lane_engine.hpp puts each tree, how it answers each axis, and how large that makes it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/banded_forest.hpp"

namespace spinney::detail {

class LanePlan {
 public:
  /// The trees of a group, which lie side by side.
  static constexpr std::size_t abreast = 128;
  /// A label is a byte.
  static constexpr std::size_t most_nodes = 255;
  /// A row works on this many marks at a time, which are on the stack.
  static constexpr std::size_t slab_marks = 1 << 15;
  /// A strip is a byte for a row's band among so many cuts of an axis.
  static constexpr std::size_t strip_cuts = 255;
  static constexpr std::size_t most_strips = 128;

  /// Node n of a group's tree i has the mark first_mark + n * abreast + i of its slab.
  struct Group {
    std::uint32_t slab;
    std::uint32_t first_mark;
    std::uint32_t height;
  };

  struct AxisPlan {
    /// A number for each band of each axis, from this one on.
    std::size_t first_band;
    std::uint32_t absent_band;
    /// The bands from here on list their nodes one by one: all if the axis has categories, and
    /// otherwise only that of missing values which go both ways.
    std::uint32_t first_listed;
    std::uint32_t edges;
    std::uint8_t first_strip;
    /// It has none unless its nodes are compared.
    std::uint8_t strips;

    /// Whether each node's usual child is that of most bands, which keeps long lists short.
    /// Otherwise it is that of an absent value, so that a sparse row need not look at the axis.
    [[nodiscard]] bool follows_most_bands() const { return first_listed == 0 && edges >= 64; }
    [[nodiscard]] bool marks_if_absent() const {
      return follows_most_bands() || (strips > 0 && absent_band >= first_listed);
    }
  };

  /// `banded` must outlive this.
  [[gnu::cold]] explicit LanePlan(const BandedForest& banded)
      : groups(ceil_div(banded.forest().trees.size(), abreast)),
        axes(banded.axes.size()),
        banded_(&banded) {
    if (!lay_out_groups()) return;
    survey_axes();
    if (has_byte_shuffle(best_isa())) deal_strips();
    for_each_node([&](std::size_t, std::size_t, const BandedNode& node) {
      const AxisPlan& axis = axes[node.axis];
      marked_nodes += axis.strips == 0 ? 1 : 0;
      entries += axis.strips == 0 && axis.first_listed > 0 ? 1 : 0;
      for_each_listed(node, moves_unmarked(node), [&](Range own) { entries += own.size(); });
    });
    fits = true;
  }

  /// Calls `visit(tree, number, node)`.
  template <class Visit>
  void for_each_node(const Visit& visit) const {
    const std::vector<Tree>& trees = banded_->forest().trees;
    for (std::size_t t = 0; t < trees.size(); ++t) {
      const BandedNode* const nodes = banded_->nodes_of(t);
      for (std::size_t n = 0, end = trees[t].nodes.size(); n < end; ++n) visit(t, n, nodes[n]);
    }
  }

  /// Whether a row moves at the node if it has no mark there. For a node that is compared, this
  /// speaks of the band of missing values.
  [[nodiscard]] bool moves_unmarked(const BandedNode& node) const {
    const AxisPlan& axis = axes[node.axis];
    if (axis.strips > 0) return true;
    if (!axis.follows_most_bands())
      return count_below(banded_->edges_of(node), axis.absent_band) % 2 == 1;
    std::size_t moving = 0;
    for_each_listed(node, false, [&](Range own) { moving += own.size(); });
    return 2 * moving > banded_->axes[node.axis].bands();
  }

  /// Visits the runs of listing bands that must mark the node.
  [[gnu::noinline]] void for_each_listed(const BandedNode& node, bool moves_unmarked,
                                         Callback<void(Range)> visit) const {
    const auto edges = banded_->edges_of(node);
    for (std::size_t e = moves_unmarked ? 0 : 1; e <= edges.size(); e += 2) {
      const std::size_t begin =
          std::max(e == 0 ? 0 : edges[e - 1] + 1, axes[node.axis].first_listed);
      const std::size_t end = e < edges.size() ? edges[e] + 1 : banded_->axes[node.axis].bands();
      if (begin < end) visit({begin, end});
    }
  }

  /// False if a tree is too large. The rest then means nothing.
  bool fits = false;
  FixedArray<Group> groups;
  FixedArray<AxisPlan> axes;
  std::size_t slabs = 0;
  std::size_t marks = 0;
  std::size_t bands = 0;
  std::size_t strips = 0;
  /// Those that are not compared.
  std::size_t marked_nodes = 0;
  /// Of all the lists.
  std::size_t entries = 0;

 private:
  [[gnu::cold]] bool lay_out_groups() {
    const std::vector<Tree>& trees = banded_->forest().trees;
    std::size_t used = slab_marks;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      std::size_t height = 1;
      for (std::size_t t = g * abreast; t < std::min(trees.size(), (g + 1) * abreast); ++t)
        height = std::max(height, trees[t].nodes.size());
      if (height > most_nodes) return false;
      if (used + height * abreast > slab_marks) {
        used = 0;
        ++slabs;
      }
      groups[g] = {static_cast<std::uint32_t>(slabs - 1), static_cast<std::uint32_t>(used),
                   static_cast<std::uint32_t>(height)};
      used += height * abreast;
      marks += height * abreast;
    }
    return true;
  }

  [[gnu::cold]] void survey_axes() {
    const Forest& forest = banded_->forest();
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const Axis& axis = banded_->axes[a];
      axes[a].first_band = bands;
      axes[a].absent_band = static_cast<std::uint32_t>(axis.band_of(forest.absent_value()));
      axes[a].first_listed =
          static_cast<std::uint32_t>(axis.bands() - (axis.missing_goes_both_ways ? 1 : 0));
      bands += axis.bands();
    }
    for_each_node([&](std::size_t t, std::size_t n, const BandedNode& node) {
      const bool is_categorical = forest.trees[t].nodes[n].categorical;
      axes[node.axis].edges += is_categorical ? node.edge_count : 1;
      if (is_categorical) axes[node.axis].first_listed = 0;
    });
  }

  /// Every node pays for every strip, so only the numeric axes with the most nodes get any. Among
  /// many axes, whose rows may be sparse, none gets any if an absent value would then have to mark.
  [[gnu::cold]] void deal_strips() {
    for (std::size_t least = 4 + marks / 400;; least += least / 4) {
      strips = 0;
      for (std::size_t a = 0; a < axes.size(); ++a) {
        const std::size_t wanted = ceil_div(banded_->axes[a].cuts.size(), strip_cuts);
        const bool suits =
            axes[a].first_listed > (axes.size() > most_strips ? axes[a].absent_band : 0);
        const bool pays = suits && axes[a].edges >= least * wanted;
        axes[a].first_strip = static_cast<std::uint8_t>(strips);
        axes[a].strips = static_cast<std::uint8_t>(pays ? wanted : 0);
        strips += pays ? wanted : 0;
      }
      if (strips <= most_strips) return;
    }
  }

  const BandedForest* banded_;
};

}  // namespace spinney::detail
