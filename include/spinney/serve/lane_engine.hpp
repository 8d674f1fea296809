#pragma once

// The engine for single rows of trees with up to 256 leaves. It reads little memory, and in order.
//
// Vectors hold 128 trees, a byte each, and go through all their nodes. The byte is a label for
// the row's place in the tree. It becomes n + 1 if the row is at node n and turns there, which is
// to leave the node's usual child. Whether it would turn is known in one of two ways:
//
// - The row's bands on the axes with the most nodes are bytes, from which each lane picks its
//   node's and compares it.
// - On any other axis, and for categories, the nodes at which a band turns are one run of a list,
//   and the row marks them beforehand. A mark also undoes a comparison, for a missing value.
//
// The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/lane_tables.hpp"
#include "spinney/serve/leaf_sums.hpp"
#include "spinney/table/row_views.hpp"

#define SPINNEY_KERNELS "spinney/serve/lane_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

class LaneEngine {
 public:
  /// Both must outlive this.
  LaneEngine(const BandedForest& banded, const LanePlan& plan) : tables_(banded, plan) {}

  /// Adds the leaves that the row reaches in the first `trees`.
  template <class Values>
  void add_leaves(const Values& row, std::size_t trees, Isa isa, const LeafSums& sums) const {
    Pass pass(tables_, trees);
    // The row's axes are searched once, unless they are too many to keep.
    for (bool are_kept = false; pass.next_slab();) {
      if (!are_kept) {
        are_kept = true;
        std::size_t count = 0;
        for_each_axis(row, [&](std::size_t a, double x) {
          pass.found[count++] = {a, tables_.banded.axes[a].key_for(x)};
          if (count < Pass::most_found) return;
          pass.search(count);
          pass.mark();
          count = 0;
          are_kept = false;
        });
        pass.search(count);
      }
      pass.mark();
      pass.add_slab(isa, sums);
    }
  }

 private:
  template <class Real, class Visit>
  void for_each_axis(const Real* row, const Visit& visit) const {
    const Axis* const axes = tables_.banded.axes.data();
    const std::size_t count = tables_.banded.axes.size();
    for (std::size_t a = 0; a < count; ++a) visit(a, row[axes[a].feature]);
  }

  template <class Real, class Visit>
  void for_each_axis(const FilledRow<Real>& row, const Visit& visit) const {
    const BandedForest& banded = tables_.banded;
    for (const std::uint32_t a : tables_.axes_that_mark_if_absent)
      visit(a, row[banded.axes[a].feature]);
    for (std::size_t e = 0; e < row.entries.features.size(); ++e) {
      const std::uint32_t* first = &banded.first_axis[to_size(row.entries.features[e])];
      for (std::size_t a = first[0]; a < first[1]; ++a) {
        if (!tables_.plan.axes[a].marks_if_absent()) visit(a, row.entries.values[e]);
      }
    }
  }

  /// One row's way through the slabs.
  class Pass {
   public:
    static constexpr std::size_t most_found = 512;
    static constexpr std::size_t together = 4;

    /// An axis, and the row's key on it. `search` leaves the first run of a band in the axis's
    /// place.
    struct Found {
      std::size_t place;
      std::int64_t key;
    };

    Pass(const LaneTables& tables, std::size_t trees)
        : tables_(tables),
          plan_(tables.plan),
          trees_(trees),
          nodes_(tables.nodes.data()),
          bytes_(tables.absent_bytes) {}

    /// Clears its marks, or returns false if no more trees are wanted.
    bool next_slab() {
      const LanePlan::Group* const groups = plan_.groups.data();
      groups_ = {groups_.end, groups_.end + 1};
      if (groups_.begin * abreast >= trees_) return false;
      slab_ = groups[groups_.begin].slab;
      while (groups_.end * abreast < trees_ && groups[groups_.end].slab == slab_) ++groups_.end;
      used_marks_ = groups[groups_.end - 1].first_mark + groups[groups_.end - 1].height * abreast;
      std::memset(marks_.data(), 255, used_marks_);
      return true;
    }

    /// Finds the bands of the first `count` of `found`, and keeps those that may mark a node. The
    /// binary searches overlap, and all take the steps of the longest, so no branch is in doubt.
    [[gnu::noinline]] void search(std::size_t count) {
      if (count > 0) std::fill_n(&found[count], together, found[0]);
      const std::int64_t* const cuts = tables_.cuts.data();
      const LanePlan::AxisPlan* const axes = plan_.axes.data();
      std::array<std::size_t, most_found + together> bands;
      for (std::size_t first = 0; first < count; first += together) {
        const Found* const own = &found[first];
        std::array<std::size_t, together> at;
        std::array<std::size_t, together> left;
#pragma GCC unroll 4
        for (std::size_t i = 0; i < together; ++i) {
          at[i] = axes[own[i].place].first_band;
          left[i] = tables_.banded.axes[own[i].place].bands();
        }
        for (std::size_t step = tables_.search_steps; step > 0; --step) {
#pragma GCC unroll 4
          for (std::size_t i = 0; i < together; ++i) {
            const std::size_t half = left[i] / 2;
            at[i] = cuts[at[i] + half] < own[i].key ? at[i] + half : at[i];
            left[i] -= half;
          }
        }
#pragma GCC unroll 4
        for (std::size_t i = 0; i < together; ++i) bands[first + i] = at[i];
      }
      std::size_t kept = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const LanePlan::AxisPlan axis = axes[found[i].place];
        const std::size_t band = bands[i] - axis.first_band;
        write_strips(axis, band, bytes_);
        if (axis.strips == 0 || band >= axis.first_listed)
          found[kept++].place = bands[i] * plan_.slabs;
      }
      kept_ = kept;
    }

    [[gnu::noinline]] void mark() {
      const std::uint16_t* const entries = tables_.entries.data();
      const LaneTables::Run* const runs = tables_.runs.data() + slab_;
      for (const Found& axis : std::span(found.data(), kept_)) {
        const std::uint16_t* next = entries + runs[axis.place].begin;
        const std::uint16_t* const end = entries + runs[axis.place].end;
        if (end - next < 8) {
          while (next != end) marks_[*next++] = 0;
          continue;
        }
        // The last eight overlap those before them, so that the run has only one loop to leave.
        for (; end - next > 8; next += 8) mark_eight(next);
        mark_eight(end - 8);
      }
    }

    [[gnu::noinline]] void add_slab(Isa isa, const LeafSums& sums) {
      const std::span groups(&plan_.groups[groups_.begin], groups_.size());
      SPINNEY_KERNEL(isa, label_groups)(bytes_, plan_.strips, groups, nodes_, marks_.data());
      nodes_ += used_marks_ / abreast;
      const Range own{groups_.begin * abreast, std::min(trees_, groups_.end * abreast)};
      const std::uint8_t* const labels = marks_.data();
      const double* const values = tables_.values.data();
      const std::size_t* const first = tables_.first_value.data();
      sums.add(
          own, [=](std::size_t t) { return values[first[t] + labels[t - own.begin]]; },
          [=](std::size_t t, std::size_t width) {
            return values + first[t] + labels[t - own.begin] * width;
          });
    }

    std::array<Found, most_found + together> found;

   private:
    static constexpr std::size_t abreast = LanePlan::abreast;

    [[gnu::always_inline]] void mark_eight(const std::uint16_t* entries) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i) marks_[entries[i]] = 0;
    }

    const LaneTables& tables_;
    const LanePlan& plan_;
    std::size_t trees_;
    std::size_t kept_ = 0;
    // These four are of the present slab.
    std::size_t slab_ = 0;
    Range groups_ = {};
    std::size_t used_marks_ = 0;
    const NodeLanes* nodes_;
    StripBytes bytes_;
    alignas(64) std::array<std::uint8_t, LanePlan::slab_marks> marks_;
  };

  LaneTables tables_;
};

}  // namespace spinney::detail
