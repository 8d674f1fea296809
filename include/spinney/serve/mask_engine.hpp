#pragma once

// The engine for single rows, after QuickScorer (Lucchese and others, 2015).
//
// Each leaf is a bit. A node's usual child is the one that an absent value takes, and its leaves
// come first. A row that takes the other child strikes those leaves out; after all nodes have had
// their say, a tree's first leaf left standing is the row's. Trees are packed into tiles of 512
// bits, and what all the nodes of a tile strike for one band on one axis is a stored mask. So a row
// costs one AND for each axis and tile, and nothing for a value that shares the absent one's band.
// The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "spinney/serve/mask_tables.hpp"
#include "spinney/table/row_views.hpp"

#define SPINNEY_KERNELS "spinney/serve/mask_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

class MaskEngine {
 public:
  /// `banded` must outlive this.
  MaskEngine(const BandedForest& banded, const Tiling& tiling)
      : banded_(&banded), tables_(banded, tiling) {}

  /// Adds the leaves that the row reaches in the first `trees`.
  template <class Values>
  void add_leaves(const Values& row, std::size_t trees, Isa isa, const LeafSums& sums) const {
    const Axis* const axes = banded_->axes.data();
    for (const MaskTables::Slab& slab : tables_.slabs) {
      if (slab.trees.begin >= trees) break;
      Striker striker(tables_, slab, isa);
      for_each_axis(
          row, [&](std::size_t axis, double x) { striker.strike(axis, axes[axis].band_of(x)); });
      add_standing(slab, striker.finish(), std::min(trees, slab.trees.end), sums);
    }
  }

 private:
  /// Adds the first leaf left standing in each of the slab's trees before `end`.
  [[gnu::noinline]] void add_standing(const MaskTables::Slab& slab, const Tile* tiles,
                                      std::size_t end, const LeafSums& sums) const {
    const auto* standing = reinterpret_cast<const std::uint8_t*>(tiles);
    const LeafWord* words = &tables_.words[slab.first_bit];
    const std::uint32_t* first_byte = tables_.first_byte.data();
    if (slab.most_leaves <= 64) {
      sums.add({slab.trees.begin, end},
               [=](std::size_t t) { return words[first_standing<1>(standing, first_byte[t])]; });
    } else {
      sums.add({slab.trees.begin, end},
               [=](std::size_t t) { return words[first_standing<4>(standing, first_byte[t])]; });
    }
  }

  /// Finds many axes' masks before it applies them, which lets their searches overlap.
  class Striker {
   public:
    Striker(const MaskTables& tables, const MaskTables::Slab& slab, Isa isa)
        : tables_(&tables), lists_(tables.lists.data() + slab.first_list), isa_(isa) {
      std::memset(standing_.data(), 0xff, (slab.tiles + 1) * sizeof(Tile));
    }

    void strike(std::size_t axis, std::size_t band) {
      const MaskTables::List list = lists_[axis];
      waiting_[count_] = {static_cast<std::uint32_t>(list.first + band * list.tiles), list.tiles};
      count_ += band != tables_->usual_band[axis] ? 1 : 0;
      if (count_ == waiting_.size()) finish();
    }

    const Tile* finish() {
      const auto apply_masks = SPINNEY_KERNEL(isa_, apply_masks);
      apply_masks(*tables_, waiting_.data(), std::exchange(count_, 0), standing_.data());
      return standing_.data();
    }

   private:
    std::array<Tile, MaskTables::slab_tiles + 1> standing_;
    std::array<MaskTables::List, 64> waiting_;
    std::size_t count_ = 0;
    const MaskTables* tables_;
    const MaskTables::List* lists_;
    Isa isa_;
  };

  template <class Real, class Visit>
  void for_each_axis(const Real* row, const Visit& visit) const {
    const Axis* const axes = banded_->axes.data();
    const std::size_t count = banded_->axes.size();
    for (std::size_t axis = 0; axis < count; ++axis) visit(axis, row[axes[axis].feature]);
  }

  template <class Real, class Visit>
  void for_each_axis(const FilledRow<Real>& row, const Visit& visit) const {
    for (std::size_t e = 0; e < row.entries.features.size(); ++e) {
      const std::uint32_t* first = &banded_->first_axis[to_size(row.entries.features[e])];
      for (std::size_t axis = first[0]; axis < first[1]; ++axis) visit(axis, row.entries.values[e]);
    }
  }

  /// The first set bit from `byte` on, looking at `abreast` words between branches.
  template <std::size_t abreast>
  [[gnu::always_inline]] static std::size_t first_standing(const std::uint8_t* standing,
                                                           std::size_t byte) {
    static_assert(std::endian::native == std::endian::little);
    for (;; byte += 8 * abreast) {
      std::size_t skipped = 0;
      std::size_t none_yet = 1;
#pragma GCC unroll 4
      for (std::size_t w = 0; w + 1 < abreast; ++w) {
        none_yet &= portable::load<std::uint64_t>(standing + byte + 8 * w) == 0 ? 1 : 0;
        skipped += 8 * none_yet;
      }
      const auto word = portable::load<std::uint64_t>(standing + byte + skipped);
      if (word != 0) [[likely]] {
        return 8 * (byte + skipped) + static_cast<std::size_t>(std::countr_zero(word));
      }
    }
  }

  const BandedForest* banded_;
  MaskTables tables_;
};

}  // namespace spinney::detail
