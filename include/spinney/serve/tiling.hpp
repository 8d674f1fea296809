#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "spinney/serve/banded_forest.hpp"

namespace spinney::detail {

struct alignas(64) Tile {
  static constexpr std::size_t bits = 512;
  std::array<std::uint64_t, 8> words;
};

/// Where the trees go among the tiles, and how large that makes the tables.
struct Tiling {
  /// Of each tree. It starts at a whole byte and lies within one tile.
  std::vector<std::size_t> first_bit = {};
  std::size_t tiles = 0;
  /// Of an axis and a tile that has nodes on it.
  std::size_t pairs = 0;
  std::size_t entries = 0;
  std::size_t most_masks = 0;

  /// Nothing if a tree is too large for a tile.
  static std::optional<Tiling> of(const BandedForest& banded) {
    struct Seen {
      std::size_t tiles = 0;
      std::size_t unused_bands = 0;
    };
    Tiling tiling;
    std::vector<Seen> seen(banded.axes.all.size());
    std::size_t bit = 0;
    for (std::size_t t = 0; t < banded.forest().trees.size(); ++t) {
      const std::size_t leaves = banded.nodes_of(t).size() + 1;
      if (leaves > Tile::bits) return {};
      if (bit % Tile::bits + leaves > Tile::bits) bit = round_up(bit, Tile::bits);
      tiling.first_bit.push_back(bit);
      bit += round_up(leaves, 8);
      tiling.tiles = ceil_div(bit, Tile::bits);
      for (const BandedNode& node : banded.nodes_of(t)) {
        Seen& axis = seen[node.axis];
        if (axis.tiles != tiling.tiles) {
          const std::size_t bands = banded.axes.all[node.axis].bands();
          axis = {tiling.tiles, bands - 1};
          ++tiling.pairs;
          ++tiling.most_masks;
          tiling.entries += bands;
        }
        const std::size_t masks = std::min<std::size_t>(node.edge_count, axis.unused_bands);
        axis.unused_bands -= masks;
        tiling.most_masks += masks;
      }
    }
    return tiling;
  }
};

}  // namespace spinney::detail
