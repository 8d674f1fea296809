#pragma once

// Builds the tables that lane_engine.hpp reads.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/serve/lane_plan.hpp"

namespace spinney::detail {

/// A byte for each strip, as by `band_byte`.
using StripBytes = std::array<std::uint8_t, LanePlan::most_strips>;

inline void write_strips(const LanePlan::AxisPlan& axis, std::size_t band, StripBytes& bytes) {
  for (std::size_t s = 0; s < axis.strips; ++s) {
    const std::size_t own = std::min(band, LanePlan::strip_cuts);
    bytes[axis.first_strip + s] = band_byte(own);
    band -= own;
  }
}

/// The same node of each tree in a group. A node that is not compared has the highest cut.
struct alignas(64) NodeLanes {
  std::array<std::uint8_t, LanePlan::abreast> strip;
  std::array<std::uint8_t, LanePlan::abreast> cut;
  /// The label with which a row reaches it.
  std::array<std::uint8_t, LanePlan::abreast> from;
};

class LaneTables {
 public:
  /// A part of `entries`.
  struct Run {
    std::uint32_t begin;
    std::uint32_t end;
  };

  static std::size_t bytes_of_lists(const LanePlan& plan) {
    return plan.entries * sizeof(std::uint16_t) + plan.bands * plan.slabs * sizeof(Run);
  }

  /// Both must outlive this.
  [[gnu::cold]] LaneTables(const BandedForest& from, const LanePlan& by)
      : banded(from),
        plan(by),
        cuts(plan.bands),
        runs(plan.bands * plan.slabs),
        entries(plan.entries),
        nodes(plan.marks / abreast),
        first_value(banded.forest().trees.size() + 1) {
    for (std::uint32_t a = 0; a < plan.axes.size(); ++a) {
      const std::vector<std::int64_t>& own = banded.axes[a].cuts;
      std::copy_n(own.data(), own.size(), cuts.data() + plan.axes[a].first_band + 1);
      search_steps = std::max<std::size_t>(search_steps, std::bit_width(own.size()));
      write_strips(plan.axes[a], plan.axes[a].absent_band, absent_bytes);
      if (plan.axes[a].marks_if_absent()) axes_that_mark_if_absent.push_back(a);
    }
    list_entries(false);
    place_runs();
    list_entries(true);
    const std::vector<Tree>& trees = banded.forest().trees;
    for (std::size_t t = 0; t < trees.size(); ++t)
      first_value[t + 1] = first_value[t] + trees[t].leaves.size() * trees[t].width();
    values = FixedArray<double>(first_value[trees.size()]);
    for (NodeLanes& node : nodes) node.cut.fill(band_byte(255));
    for (std::size_t t = 0, first = 0; t < trees.size(); ++t) {
      add_tree(t, &nodes[first]);
      if ((t + 1) % abreast == 0) first += plan.groups[t / abreast].height;
    }
  }

  const BandedForest& banded;
  const LanePlan& plan;
  /// For each band but an axis's first, the cut below it.
  FixedArray<std::int64_t> cuts;
  /// Of a binary search among the most cuts that any axis has.
  std::size_t search_steps = 0;
  StripBytes absent_bytes = {};
  std::vector<std::uint32_t> axes_that_mark_if_absent;
  /// By band, and then by slab.
  FixedArray<Run> runs;
  /// Each is a node's mark within its slab.
  FixedArray<std::uint16_t> entries;
  FixedArray<NodeLanes> nodes;
  /// By tree, then by label, and then by output.
  FixedArray<double> values;
  FixedArray<std::size_t> first_value;

 private:
  static constexpr std::size_t abreast = LanePlan::abreast;

  /// Counts the entries in the runs' own fields or, once they are placed, writes them backwards.
  [[gnu::cold]] void list_entries(bool are_placed) {
    plan.for_each_node([&](std::size_t t, std::size_t n, const BandedNode& node) {
      const LanePlan::Group& group = plan.groups[t / abreast];
      const LanePlan::AxisPlan& axis = plan.axes[node.axis];
      Run* const own = &runs[axis.first_band * plan.slabs + group.slab];
      const auto mark = static_cast<std::uint16_t>(group.first_mark + n * abreast + t % abreast);
      const auto add = [&](std::uint32_t& place) {
        place = are_placed ? place - 1 : place + 1;
        if (are_placed) entries[place] = mark;
      };
      const bool moves = plan.moves_unmarked(node);
      if (axis.strips == 0 && axis.first_listed > 0) {
        Run& run = own[banded.edges_of(node)[0] * plan.slabs];
        add(moves ? run.begin : run.end);
      }
      plan.for_each_listed(node, moves, [&](Range bands) {
        for (std::size_t b = bands.begin; b < bands.end; ++b) add(own[b * plan.slabs].begin);
      });
    });
  }

  /// Within a slab, an axis has the numeric nodes that move unless marked, by rising edge, and then
  /// those that stay. A band marks the last of the former and the first of the latter, which are
  /// one run. The lists of single bands follow.
  [[gnu::cold]] void place_runs() {
    std::uint32_t total = 0;
    for (std::size_t a = 0; a < plan.axes.size(); ++a) {
      const std::size_t listed = plan.axes[a].first_listed;
      for (std::size_t slab = 0; slab < plan.slabs; ++slab) {
        const auto run = [&](std::size_t band) -> Run& {
          return runs[(plan.axes[a].first_band + band) * plan.slabs + slab];
        };
        for (std::size_t b = 0; b < listed; ++b) run(b).begin = total += run(b).begin;
        for (std::size_t b = 0; b < listed; ++b) run(b).end = total += run(b).end;
        for (std::size_t b = listed; b < banded.axes[a].bands(); ++b)
          run(b).end = run(b).begin = total += run(b).begin;
      }
    }
  }

  [[gnu::cold]] void add_tree(std::size_t t, NodeLanes* own) {
    const Tree& tree = banded.forest().trees[t];
    const std::size_t lane = t % abreast;
    const auto arrive = [&](std::int32_t child, std::size_t label) {
      if (is_leaf(child)) {
        const std::span<const double> leaf = tree.values_at(child);
        std::copy_n(leaf.data(), leaf.size(), &values[first_value[t] + label * leaf.size()]);
      } else {
        own[child].from[lane] = static_cast<std::uint8_t>(label);
      }
    };
    arrive(tree.root(), 0);
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const BandedNode& node = banded.nodes_of(t)[n];
      const LanePlan::AxisPlan& axis = plan.axes[node.axis];
      if (axis.strips > 0) {
        const std::size_t edge = banded.edges_of(node)[0];
        own[n].strip[lane] =
            static_cast<std::uint8_t>(axis.first_strip + edge / LanePlan::strip_cuts);
        own[n].cut[lane] = band_byte(edge % LanePlan::strip_cuts);
      }
      const bool turns_to_stay = axis.strips == 0 && plan.moves_unmarked(node);
      arrive(moved_to(tree.nodes[n]), turns_to_stay ? own[n].from[lane] : n + 1);
      arrive(stayed_at(tree.nodes[n]), turns_to_stay ? n + 1 : own[n].from[lane]);
    }
  }
};

}  // namespace spinney::detail
