#pragma once

// Where a node met no missing value, no gain says which way those should go. They go to the side
// with more of the training weight, which is the likelier one for a row that is known no better.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/grow/partition.hpp"

namespace spinney::detail {

/// Whole numbers in proportion to the leaves' weights, over all ranks. A row counts for its weight,
/// times its factor if there are `factors`. `total` is the weight of the whole table.
inline std::vector<std::uint64_t> weigh_leaves(std::size_t leaves, const Partition& partition,
                                               const Targets& targets, const float* factors,
                                               double total, Workers& workers) {
  const double units_in_one = power_of_two(50 - std::max(exponent_of(total), -900));
  std::vector<std::uint64_t> parts(partition.blocks() * leaves);
  workers.run(partition.blocks(), [&](std::size_t block, std::size_t) {
    for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
      std::uint64_t sum = 0;
      for (const Row row : partition.rows(leaf, block)) {
        const double weight = targets.weight(row) * (factors == nullptr ? 1 : factors[row]);
        sum += static_cast<std::uint64_t>(
            static_cast<std::int64_t>(std::min(weight * units_in_one, 0x1p56)));
      }
      parts[block * leaves + leaf] = sum;
    }
  });
  const auto fold = [leaves](std::vector<std::uint64_t> lists) {
    for (std::size_t i = leaves; i < lists.size(); ++i) lists[i % leaves] += lists[i];
    lists.resize(leaves);
    return lists;
  };
  return fold(targets.shards.join(fold(std::move(parts))));
}

/// Missing values go right at a categorical node, in other libraries too. So this lists the other
/// categories in its place, and swaps the sides.
inline void list_other_categories(Tree& tree, Node& node, const FeatureBins& bins) {
  std::vector<std::int32_t>& all = tree.categories;
  const std::size_t end = node.first_category + node.category_count;
  const std::size_t size = all.size();
  for (std::size_t next = node.first_category; const std::int32_t code : bins.codes) {
    if (next < end && all[next] == code) {
      ++next;
    } else {
      all.push_back(code);
    }
  }
  const auto count = static_cast<std::uint32_t>(all.size() - size);
  const auto at = [&](std::size_t i) { return all.begin() + static_cast<std::ptrdiff_t>(i); };
  std::rotate(at(end), at(size), all.end());
  all.erase(at(node.first_category), at(end));
  for (Node& later : tree.nodes) {
    if (later.categorical && later.first_category > node.first_category)
      later.first_category += count - node.category_count;
  }
  node.category_count = count;
  std::swap(node.left, node.right);
}

/// `saw_missing` is by node, and `weights` is by leaf. The nodes' are put after the leaves'.
template <class Weight>
void send_missing_to_heavier_sides(Tree& tree, std::span<const FeatureBins> bins,
                                   std::span<const std::uint8_t> saw_missing,
                                   std::vector<Weight>& weights) {
  const std::size_t leaves = tree.leaves.size();
  const auto place = [leaves](std::int32_t child) {
    return is_leaf(child) ? leaf_index(child) : leaves + to_size(child);
  };
  weights.resize(leaves + tree.nodes.size());
  for (std::size_t n = tree.nodes.size(); n-- > 0;) {
    Node& node = tree.nodes[n];
    const Weight left = weights[place(node.left)];
    const Weight right = weights[place(node.right)];
    weights[leaves + n] = left + right;
    if (saw_missing[n] != 0) continue;
    if (!node.categorical) {
      node.missing = Missing::nan;
      node.missing_left = left >= right;
    } else if (left > right && !bins[node.feature].has_other_rows) {
      list_other_categories(tree, node, bins[node.feature]);
    }
  }
}

}  // namespace spinney::detail
