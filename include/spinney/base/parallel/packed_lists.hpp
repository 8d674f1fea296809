#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/parallel/workers.hpp"

namespace spinney::detail {

/// Lists of values, end to end: list k is values[starts[k], starts[k + 1]).
template <class Value>
struct PackedLists {
  Buffer<std::size_t> starts;
  Buffer<Value> values;

  std::span<const Value> operator[](std::size_t key) const {
    return {values.data() + starts[key], values.data() + starts[key + 1]};
  }
};

/// A stable parallel counting sort. `produce(range, emit)` calls `emit(key, value)` for a range
/// of [0, items), and is called twice for each: to count, and to fill.
/// About `expected` values in all keeps the counters from outgrowing them.
template <class Value, class Produce>
PackedLists<Value> group_by_key(std::size_t items, std::size_t keys, std::size_t expected,
                                Workers& workers, const Produce& produce) {
  const std::size_t shares = workers.count_for(expected, 4 * keys + 4096);
  std::vector<std::vector<std::size_t>> positions(shares);
  workers.run(shares, [&](std::size_t share, std::size_t) {
    positions[share].resize(keys);
    produce(nth_share(share, shares, items),
            [counts = positions[share].data()](std::size_t key, Value) { ++counts[key]; });
  });

  PackedLists<Value> lists{Buffer<std::size_t>(keys + 1), {}};
  lists.starts[0] = 0;
  workers.run_blocks(keys, 4096, [&](Range block, std::size_t) {
    for (std::size_t key = block.begin; key < block.end; ++key) {
      std::size_t total = 0;
      for (auto& counts : positions) total += std::exchange(counts[key], total);
      lists.starts[key + 1] = total;
    }
  });
  std::partial_sum(lists.starts.data(), lists.starts.data() + keys + 1, lists.starts.data());

  lists.values = Buffer<Value>(lists.starts[keys]);
  workers.run(shares, [&](std::size_t share, std::size_t) {
    std::size_t* next = positions[share].data();
    for (std::size_t key = 0; key < keys; ++key) next[key] += lists.starts[key];
    produce(nth_share(share, shares, items),
            [next, values = lists.values.data()](std::size_t key, Value value) {
              values[next[key]++] = value;
            });
  });
  return lists;
}

}  // namespace spinney::detail
