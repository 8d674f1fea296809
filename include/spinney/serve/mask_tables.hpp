#pragma once

// Builds the tables that mask_engine.hpp describes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "spinney/serve/leaf_sums.hpp"
#include "spinney/serve/tiling.hpp"

namespace spinney::detail {

class MaskTables {
 public:
  /// A row works on this many tiles at a time, which fit on the stack.
  static constexpr std::size_t slab_tiles = 128;

  struct Slab {
    Range trees;
    std::size_t tiles;
    std::size_t most_leaves;
    std::size_t first_bit;
    /// It has one list for each axis, from here on.
    std::size_t first_list;
  };

  /// Band r has one entry for each of `tiles`, from first + r * tiles on.
  struct List {
    std::uint32_t first;
    std::uint32_t tiles;
  };

  static std::size_t bytes_for(const Tiling& tiling, std::size_t axes) {
    return tiling.most_masks * sizeof(Tile) + tiling.entries * sizeof(std::uint32_t) +
           tiling.tiles * Tile::bits * sizeof(LeafWord) +
           ceil_div(tiling.tiles, slab_tiles) * axes * sizeof(List);
  }

  [[gnu::cold]] MaskTables(const BandedForest& banded, const Tiling& tiling)
      : slabs(ceil_div(tiling.tiles, slab_tiles)),
        lists(slabs.size() * banded.axes.size()),
        entries(tiling.entries),
        masks(tiling.most_masks),
        usual_band(banded.axes.size()),
        first_byte(tiling.first_bit.size()),
        words(tiling.tiles * Tile::bits),
        has_vectors_(banded.forest().has_vector_leaves()) {
    const Forest& forest = banded.forest();
    for (std::size_t a = 0; a < usual_band.size(); ++a)
      usual_band[a] = static_cast<std::uint32_t>(banded.axes[a].band_of(forest.absent_value()));
    constexpr std::size_t slab_bits = slab_tiles * Tile::bits;
    FixedArray<Strike> strikes(std::min(banded.node_count(), slab_bits));
    for (std::size_t s = 0, t = 0; s < slabs.size(); ++s) {
      Slab& slab = slabs[s];
      slab = {{t, t},
              std::min(slab_tiles, tiling.tiles - s * slab_tiles),
              0,
              s * slab_bits,
              s * banded.axes.size()};
      std::size_t count = 0;
      for (; t < first_byte.size() && tiling.first_bit[t] < slab.first_bit + slab_bits; ++t) {
        first_byte[t] = static_cast<std::uint32_t>(tiling.first_bit[t] % slab_bits / 8);
        slab.most_leaves = std::max(slab.most_leaves, forest.trees[t].leaves.size());
        lay_out_tree(banded, t, slab.first_bit, strikes.data() + count);
        count += forest.trees[t].nodes.size();
      }
      slab.trees.end = t;
      add_lists(banded, strikes.data(), count, lists.data() + slab.first_list);
    }
  }

  FixedArray<Slab> slabs;
  FixedArray<List> lists;
  /// Each is mask * slab_tiles + tile.
  FixedArray<std::uint32_t> entries;
  FixedArray<Tile> masks;
  /// By axis: the band of an absent value, at which nothing is struck.
  FixedArray<std::uint32_t> usual_band;
  /// Where each tree starts within its slab.
  FixedArray<std::uint32_t> first_byte;
  /// Each leaf's word is at the number of its bit.
  FixedArray<LeafWord> words;

 private:
  /// A node, and the bits of its usual child's leaves within the slab.
  struct Strike {
    const BandedNode* node;
    std::uint16_t first_bit;
    std::uint16_t bit_count;
    bool usually_moves;

    [[nodiscard]] std::uint32_t tile() const { return first_bit / Tile::bits; }
  };

  [[gnu::cold]] void lay_out_tree(const BandedForest& banded, std::size_t t, std::size_t slab_bit,
                                  Strike* strikes) {
    const Tree& tree = banded.forest().trees[t];
    std::array<std::uint16_t, Tile::bits> leaves_below;
    const auto size_of = [&](std::int32_t at) {
      return is_leaf(at) ? 1 : leaves_below[to_size(at)];
    };
    for (std::size_t n = tree.nodes.size(); n-- > 0;) {
      leaves_below[n] =
          static_cast<std::uint16_t>(size_of(tree.nodes[n].left) + size_of(tree.nodes[n].right));
    }
    const auto place = [&](std::int32_t at, std::size_t bit) {
      if (is_leaf(at)) {
        words[slab_bit + bit] = LeafWord::of(tree, at, has_vectors_);
      } else {
        strikes[at].first_bit = static_cast<std::uint16_t>(bit);
      }
    };
    place(tree.root(), std::size_t{8} * first_byte[t]);
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      Strike& strike = strikes[n];
      const BandedNode& node = banded.nodes_of(t)[n];
      const bool moves = count_below(banded.edges_of(node), usual_band[node.axis]) % 2 == 1;
      const std::int32_t usual = moves ? moved_to(tree.nodes[n]) : stayed_at(tree.nodes[n]);
      strike = {&node, strike.first_bit, static_cast<std::uint16_t>(size_of(usual)), moves};
      place(usual, strike.first_bit);
      place(tree.nodes[n].left ^ tree.nodes[n].right ^ usual,
            std::size_t{strike.first_bit} + strike.bit_count);
    }
  }

  /// Fills one slab's list for each axis, from its `count` strikes in order of tile.
  [[gnu::cold]] void add_lists(const BandedForest& banded, const Strike* by_tile, std::size_t count,
                               List* list) {
    const std::size_t axes = banded.axes.size();
    FixedArray<std::size_t> ends(axes + 1);
    for (std::size_t i = 0; i < count; ++i) ++ends[by_tile[i].node->axis + 1];
    for (std::size_t a = 0; a < axes; ++a) ends[a + 1] += ends[a];
    FixedArray<Strike> by_axis(count);
    for (std::size_t i = 0; i < count; ++i) by_axis[ends[by_tile[i].node->axis]++] = by_tile[i];

    for (std::size_t a = 0, at = 0; a < axes; ++a, ++list) {
      *list = {entry_count_, 0};
      for (std::size_t i = at; i < ends[a]; ++i)
        list->tiles += i == at || by_axis[i].tile() != by_axis[i - 1].tile() ? 1U : 0U;
      if (list->tiles == 0) continue;
      const std::size_t bands = banded.axes[a].bands();
      FixedArray<std::uint32_t> room(2 * bands);
      for (std::size_t i = 0, first = at; i < list->tiles; ++i, first = at) {
        while (at < ends[a] && by_axis[at].tile() == by_axis[first].tile()) ++at;
        add_masks(banded, &by_axis[first], at - first, room.data(), &entries[list->first + i],
                  list->tiles);
      }
      entry_count_ += static_cast<std::uint32_t>(bands * list->tiles);
    }
  }

  /// Makes the masks for the nodes of one axis and tile, and writes band r's entry to
  /// `out[r * stride]`. Bands with none of those nodes' edges between them share a mask.
  /// `room` has two places for each band.
  [[gnu::noinline]] void add_masks(const BandedForest& banded, const Strike* strikes,
                                   std::size_t count, std::uint32_t* room, std::uint32_t* out,
                                   std::size_t stride) {
    const std::size_t bands = banded.axes[strikes->node->axis].bands();
    std::uint32_t* const mask_of = room;
    std::uint32_t* const flips = room + bands;
    std::fill_n(mask_of, bands, 0);
    for (std::size_t s = 0; s < count; ++s) {
      for (const std::uint32_t edge : banded.edges_of(*strikes[s].node)) mask_of[edge + 1] = 1;
    }
    std::uint32_t last = 0;
    for (std::size_t band = 0; band < bands; ++band) {
      mask_of[band] = last += mask_of[band];
      out[band * stride] = (mask_count_ + last) * std::uint32_t{slab_tiles} + strikes->tile();
    }
    Tile* const added = &masks[mask_count_];
    const std::size_t added_count = std::size_t{last} + 1;
    mask_count_ += last + 1;
    std::memset(added, 0xff, added_count * sizeof(Tile));

    for (std::size_t s = 0; s < count; ++s) {
      std::fill_n(flips, added_count, 0);
      flips[0] = strikes[s].usually_moves ? 1 : 0;
      for (const std::uint32_t edge : banded.edges_of(*strikes[s].node))
        flips[mask_of[edge + 1]] ^= 1;
      clear_bits(added, flips, added_count, strikes[s]);
    }
  }

  /// Clears the strike's bits in the tiles that have an odd number of `flips` at or before them.
  static void clear_bits(Tile* tiles, const std::uint32_t* flips, std::size_t tile_count,
                         const Strike& strike) {
    std::size_t bit = strike.first_bit % Tile::bits;
    for (const std::size_t end = bit + strike.bit_count; bit < end;) {
      const std::size_t here = std::min(end - bit, 64 - bit % 64);
      const std::uint64_t bits = ~std::uint64_t{0} >> (64 - here) << bit % 64;
      std::uint64_t struck = 0;
      for (std::size_t i = 0; i < tile_count; ++i) {
        struck ^= bits & -std::uint64_t{flips[i]};
        tiles[i].words[bit / 64] &= ~struck;
      }
      bit += here;
    }
  }

  bool has_vectors_;
  std::uint32_t entry_count_ = 0;
  std::uint32_t mask_count_ = 0;
};

}  // namespace spinney::detail
