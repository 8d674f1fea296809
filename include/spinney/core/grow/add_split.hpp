#pragma once

#include <cstddef>
#include <cstdint>

#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/grow/split_finder.hpp"
#include "spinney/model/tree.hpp"

namespace spinney::detail {

/// Turns `leaf`, a child of node `parent` or of none (-1), into a node that asks the split's
/// question of raw values. The left child keeps the leaf's number, and the right child is a new,
/// empty leaf.
inline void add_split(Tree& tree, std::size_t leaf, std::int32_t parent, std::size_t feature,
                      const FeatureBins& bins, const Split& split) {
  Node node{.feature = static_cast<std::uint32_t>(feature),
            .left = ~static_cast<std::int32_t>(leaf),
            .right = ~static_cast<std::int32_t>(tree.leaves.size()),
            .categorical = bins.categorical,
            .missing = bins.has_missing ? Missing::nan : Missing::none,
            .gain = split.gain,
            .unsplit = tree.leaves[leaf]};
  if (bins.categorical) {
    node.first_category = static_cast<std::uint32_t>(tree.categories.size());
    node.category_count = static_cast<std::uint32_t>(split.left_bins.size());
    for (const std::size_t bin : split.left_bins) tree.categories.push_back(bins.codes[bin]);
  } else {
    const std::size_t bin = split.last_left_bin;
    node.threshold = bin < bins.edges.size() ? bins.edges[bin] : math::infinity;
    node.missing_left = split.missing_left;
  }
  if (parent >= 0) {
    Node& above = tree.nodes[to_size(parent)];
    (above.left == node.left ? above.left : above.right) =
        static_cast<std::int32_t>(tree.nodes.size());
  }
  tree.nodes.push_back(node);
  tree.leaves.emplace_back();
}

}  // namespace spinney::detail
