#pragma once

// G and H of a tree's leaves, summed from their rows more finely than a histogram can.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/histogram.hpp"
#include "spinney/core/grow/partition.hpp"

namespace spinney::detail {

/// Sums of (g, h) in two parts: the rows' whole units, and what rounding took from them, in units
/// so much finer that this sum too has 50 bits. Both are exact, in any order.
struct FineSums {
  using Pair [[gnu::vector_size(16)]] = double;

  Pair whole = {};
  Pair rest = {};
  std::int64_t rows = 0;

  /// Lists of `count` that lie end to end, added place by place.
  static std::vector<FineSums> fold(std::vector<FineSums> lists, std::size_t count) {
    for (std::size_t i = count; i < lists.size(); ++i) {
      FineSums& sum = lists[i % count];
      sum = {sum.whole + lists[i].whole, sum.rest + lists[i].rest, sum.rows + lists[i].rows};
    }
    lists.resize(count);
    return lists;
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/grow/leaf_sums_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// Adds each rank's cells, place by place.
inline std::vector<Cell> add_over_ranks(std::vector<Cell> cells, const Shards& shards) {
  const std::size_t count = cells.size();
  cells = shards.join(std::move(cells));
  for (std::size_t i = count; i < cells.size(); ++i) cells[i % count] += cells[i];
  cells.resize(count);
  return cells;
}

/// Returns the sums of each of `leaves` over all ranks, for each of `outputs` in turn.
inline std::vector<Sums> sum_leaves(std::span<const std::size_t> leaves, const Partition& partition,
                                    std::span<const Gradients> outputs, const Shards& shards,
                                    Workers& workers) {
  const std::size_t count = outputs.size() * leaves.size();
  std::vector<FineSums> parts(partition.blocks() * count);
  const std::size_t groups = ceil_div(outputs.size(), 4);
  workers.run(partition.blocks() * groups, [&](std::size_t task, std::size_t) {
    const std::size_t block = task / groups;
    const Range own = nth_block(task % groups, 4, outputs.size());
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      SPINNEY_KERNEL(workers.isa(), sum_finely)
      (partition.rows(leaves[i], block), outputs.subspan(own.begin, own.size()),
       &parts[block * count + own.begin * leaves.size() + i], leaves.size());
    }
  });
  parts = FineSums::fold(shards.join(FineSums::fold(std::move(parts), count)), count);
  std::vector<Sums> sums;
  sums.reserve(count);
  for (const auto& [whole, rest, rows] : parts) {
    sums.push_back({whole[0] + rest[0], whole[1] + rest[1], rows});
  }
  return sums;
}

}  // namespace spinney::detail
