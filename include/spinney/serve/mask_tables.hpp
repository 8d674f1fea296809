#pragma once

// Builds the tables that mask_engine.hpp describes.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/serve/leaf_word.hpp"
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
    /// Of one list for each axis.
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

  MaskTables(const BandedForest& banded, const Tiling& tiling)
      : words(tiling.tiles * Tile::bits), word_of_(banded.forest()) {
    masks.reserve(tiling.most_masks);
    entries.reserve(tiling.entries);
    for (const Axis& axis : banded.axes.all) {
      usual_band.push_back(
          static_cast<std::uint32_t>(axis.band_of(banded.forest().absent_value())));
    }
    constexpr std::size_t slab_bits = slab_tiles * Tile::bits;
    std::vector<Strike> strikes;
    for (std::size_t first = 0, t = 0; first < tiling.tiles; first += slab_tiles) {
      Slab slab{
          {t, t}, std::min(slab_tiles, tiling.tiles - first), 0, first * Tile::bits, lists.size()};
      strikes.clear();
      for (; t < tiling.first_bit.size() && tiling.first_bit[t] < slab.first_bit + slab_bits; ++t) {
        first_byte.push_back(static_cast<std::uint16_t>(tiling.first_bit[t] % slab_bits / 8));
        slab.most_leaves = std::max(slab.most_leaves, banded.nodes_of(t).size() + 1);
        lay_out_tree(banded, t, slab.first_bit, strikes);
      }
      slab.trees.end = t;
      slabs.push_back(slab);
      add_lists(banded, strikes);
    }
    lists.push_back({});  // so that a forest with no axes has an address for them
  }

  std::vector<Slab> slabs;
  std::vector<List> lists;
  /// mask * slab_tiles + tile
  std::vector<std::uint32_t> entries;
  std::vector<Tile> masks;
  /// Of each axis: the band of an absent value, at which nothing is struck.
  std::vector<std::uint32_t> usual_band;
  /// Of each tree, within its slab.
  std::vector<std::uint16_t> first_byte;
  /// Of each leaf, by its bit.
  std::vector<LeafWord> words;

 private:
  /// A node, and the bits of its usual child's leaves within the slab.
  struct Strike {
    const BandedNode* node;
    std::uint16_t first_bit;
    std::uint16_t bit_count;
    bool usually_moves;

    [[nodiscard]] std::uint32_t tile() const { return first_bit / Tile::bits; }
  };

  void lay_out_tree(const BandedForest& banded, std::size_t t, std::size_t slab_bit,
                    std::vector<Strike>& strikes) {
    const Tree& tree = banded.forest().trees[t];
    std::array<std::uint16_t, Tile::bits> leaves_below;
    const auto size_of = [&](std::int32_t at) {
      return is_leaf(at) ? 1 : leaves_below[to_size(at)];
    };
    for (std::size_t n = tree.nodes.size(); n-- > 0;) {
      leaves_below[n] =
          static_cast<std::uint16_t>(size_of(tree.nodes[n].left) + size_of(tree.nodes[n].right));
    }
    std::array<std::uint16_t, Tile::bits> first_bit;
    const auto place = [&](std::int32_t at, int bit) {
      if (is_leaf(at)) {
        words[slab_bit + to_size(bit)] = word_of_(tree, at);
      } else {
        first_bit[to_size(at)] = static_cast<std::uint16_t>(bit);
      }
    };
    place(tree.root(), 8 * first_byte[t]);
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      const BandedNode& node = banded.nodes_of(t)[n];
      const bool moves = count_below(banded.edges_of(node), usual_band[node.axis]) % 2 == 1;
      const std::array children{stayed_at(tree.nodes[n]), moved_to(tree.nodes[n])};
      const auto count = static_cast<std::uint16_t>(size_of(children[moves ? 1 : 0]));
      place(children[moves ? 1 : 0], first_bit[n]);
      place(children[moves ? 0 : 1], first_bit[n] + count);
      strikes.push_back({&node, first_bit[n], count, moves});
    }
  }

  void add_lists(const BandedForest& banded, std::span<const Strike> by_tile) {
    std::vector<std::size_t> ends(banded.axes.all.size() + 1);
    for (const Strike& strike : by_tile) ++ends[strike.node->axis + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::vector<Strike> by_axis(by_tile.size());
    for (const Strike& strike : by_tile) by_axis[ends[strike.node->axis]++] = strike;

    std::vector<std::span<const Strike>> tiles;
    std::vector<std::uint32_t> mask_of;
    for (std::size_t axis = 0, at = 0; axis < banded.axes.all.size(); ++axis) {
      tiles.clear();
      for (std::size_t first = at; at < ends[axis]; first = at) {
        while (at < ends[axis] && by_axis[at].tile() == by_axis[first].tile()) ++at;
        tiles.emplace_back(&by_axis[first], at - first);
      }
      const std::size_t first = entries.size();
      const std::size_t bands = banded.axes.all[axis].bands();
      lists.push_back(
          {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(tiles.size())});
      entries.resize(first + bands * tiles.size());
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        mask_of.assign(bands, 0);
        add_masks(banded, tiles[i], mask_of);
        const std::uint32_t tile = tiles[i][0].tile();
        for (std::size_t band = 0; band < bands; ++band) {
          entries[first + band * tiles.size() + i] =
              mask_of[band] * std::uint32_t{slab_tiles} + tile;
        }
      }
    }
  }

  /// For the nodes of one axis and tile. Bands with none of their edges between them share a mask.
  void add_masks(const BandedForest& banded, std::span<const Strike> strikes,
                 std::span<std::uint32_t> mask_of) {
    for (const Strike& strike : strikes) {
      for (const std::uint32_t edge : banded.edges_of(*strike.node)) mask_of[edge + 1] = 1;
    }
    mask_of[0] = static_cast<std::uint32_t>(masks.size());
    std::partial_sum(mask_of.begin(), mask_of.end(), mask_of.begin());
    Tile all_standing;
    all_standing.words.fill(~std::uint64_t{0});
    masks.resize(mask_of.back() + 1, all_standing);

    const std::span added = std::span(masks).subspan(mask_of[0]);
    for (const Strike& strike : strikes) {
      flips_.assign(added.size(), 0);
      flips_[0] = strike.usually_moves ? -1 : 0;
      for (const std::uint32_t edge : banded.edges_of(*strike.node)) {
        flips_[mask_of[edge + 1] - mask_of[0]] = -1;
      }
      clear_bits(added, flips_, strike.first_bit % Tile::bits, strike.bit_count);
    }
  }

  /// In the tiles that have an odd number of `flips`, each -1 or 0, at or before them.
  static void clear_bits(std::span<Tile> tiles, std::span<const std::int8_t> flips, std::size_t bit,
                         std::size_t count) {
    while (count > 0) {
      const std::size_t here = std::min(count, 64 - bit % 64);
      const std::uint64_t bits = ~std::uint64_t{0} >> (64 - here) << bit % 64;
      std::uint64_t struck = 0;
      for (std::size_t i = 0; i < tiles.size(); ++i) {
        struck ^= bits & static_cast<std::uint64_t>(flips[i]);
        tiles[i].words[bit / 64] &= ~struck;
      }
      bit += here;
      count -= here;
    }
  }

  LeafWords word_of_;
  std::vector<std::int8_t> flips_;
};

}  // namespace spinney::detail
