#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/serve/banded_forest.hpp"

namespace spinney::detail {

struct alignas(64) Tile {
  static constexpr std::size_t bits = 512;
  std::array<std::uint64_t, 8> words;
};

/// Where the trees go among the tiles, and how large that makes the tables.
struct Tiling {
  /// False if a tree is too large for a tile. The rest then means nothing.
  bool fits = false;
  /// Each tree starts at a whole byte and lies within one tile.
  std::vector<std::size_t> first_bit;
  std::size_t tiles = 0;
  /// The pairs of an axis and a tile that has nodes on it.
  std::size_t pairs = 0;
  std::size_t entries = 0;
  std::size_t most_masks = 0;

  [[gnu::cold]] explicit Tiling(const BandedForest& banded)
      : first_bit(banded.forest().trees.size()) {
    // These two are by axis, for the last tile that had nodes on it.
    std::vector<std::size_t> last_tiles(banded.axes.size());
    std::vector<std::size_t> unused_bands(banded.axes.size());
    std::size_t bit = 0;
    for (std::size_t t = 0; t < first_bit.size(); ++t) {
      const std::size_t leaves = banded.forest().trees[t].leaves.size();
      if (leaves > Tile::bits) return;
      if (bit % Tile::bits + leaves > Tile::bits) bit = round_up(bit, Tile::bits);
      first_bit[t] = bit;
      bit += round_up(leaves, 8);
      tiles = ceil_div(bit, Tile::bits);
      for (std::size_t n = 0; n + 1 < leaves; ++n) {
        const BandedNode& node = banded.nodes_of(t)[n];
        const Axis& axis = banded.axes[node.axis];
        // All nodes share the edge of the missing values' own band, so it is counted once.
        const std::size_t shared = axis.missing_goes_both_ways ? 1 : 0;
        if (last_tiles[node.axis] != tiles) {
          last_tiles[node.axis] = tiles;
          unused_bands[node.axis] = axis.cuts.size() - shared;
          ++pairs;
          most_masks += 1 + shared;
          entries += axis.bands();
        }
        const bool has_shared = shared == 1 && banded.forest().trees[t].nodes[n].missing_left;
        const std::size_t masks =
            std::min(node.edge_count - (has_shared ? shared : 0), unused_bands[node.axis]);
        unused_bands[node.axis] -= masks;
        most_masks += masks;
      }
    }
    fits = true;
  }
};

}  // namespace spinney::detail
