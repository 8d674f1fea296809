#pragma once

// The form of a forest that the fast engines start from.
//
// A forest cuts each feature at only a few places, so all that matters of a value is its band: the
// number of cuts below it. Category c is the stretch between cuts at the two ends of the values
// that read as c. A missing value is given a place among the others. Then every node, of whatever
// kind, is a list of the bands at which its answer changes.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/math/key.hpp"
#include "spinney/model/forest.hpp"
#include "spinney/serve/fixed_array.hpp"

namespace spinney::detail {

/// A feature, under one rule for what counts as missing.
struct Axis {
  std::uint32_t feature = 0;
  bool zero_is_missing = false;
  /// A missing value counts as the lowest of all (-1), as 0, or as the highest (1).
  std::int8_t missing_place = 0;
  /// Missing values count as the highest, but some numeric nodes send them left. The last cut is
  /// then at infinity, so that they have a band of their own.
  bool missing_goes_both_ways = false;
  /// Keys of doubles, rising.
  std::vector<std::int64_t> cuts = {};

  [[nodiscard]] std::size_t bands() const { return cuts.size() + 1; }

  template <class Real>
  [[nodiscard]] Key<Real> missing_key() const {
    return missing_place * highest_key<Real>;
  }

  /// The magnitude of a key that is not missing is above this, and at most that of infinity.
  template <class Real>
  [[nodiscard]] Key<Real> missing_magnitude() const {
    return zero_is_missing ? key_of<Real>(zero_limit) : -1;
  }

  [[nodiscard]] std::int64_t key_for(double x) const {
    const std::int64_t magnitude = std::bit_cast<std::int64_t>(x) & highest_key<double>;
    const bool present =
        (magnitude > missing_magnitude<double>()) & (magnitude <= infinity_key<double>);
    const std::int64_t missing = missing_key<double>();
    return missing ^ ((key_of(x) ^ missing) & -std::int64_t{present});
  }

  [[nodiscard]] std::size_t band_of(double x) const {
    return count_below<std::int64_t>(cuts, key_for(x));
  }
};

/// Bands are stored less 128, since AVX2 compares only signed bytes.
constexpr std::uint8_t band_byte(std::size_t band) { return static_cast<std::uint8_t>(band ^ 128); }

/// A row moves to the node's `moved_to` child if its band is above an odd number of the edges.
struct BandedNode {
  std::uint32_t axis;
  std::uint32_t edge_count;
  std::size_t first_edge;
};

inline std::int32_t moved_to(const Node& node) { return node.categorical ? node.left : node.right; }
inline std::int32_t stayed_at(const Node& node) {
  return node.categorical ? node.right : node.left;
}

class BandedForest {
 public:
  /// The forest must outlive this.
  [[gnu::cold]] explicit BandedForest(const Forest& forest)
      : first_axis(forest.columns() + 1), forest_(&forest), first_node_(forest.trees.size() + 1) {
    std::vector<std::uint8_t> rules_used(forest.columns());
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      for (const Node& node : forest.trees[t].nodes) rules_used[node.feature] |= rule_of(node);
      first_node_[t + 1] = first_node_[t] + forest.trees[t].nodes.size();
    }
    make_axes(rules_used);

    nodes_ = FixedArray<BandedNode>(first_node_.back());
    std::vector<std::int64_t> keys;
    BandedNode* next = nodes_.data();
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) {
        const unsigned earlier = rules_used[node.feature] & (axis_rules(rule_of(node)) - 1);
        const std::uint32_t axis = first_axis[node.feature] + count_axes(earlier);
        const std::size_t first = keys.size();
        append_cuts(tree, node, axes[axis], keys);
        *next++ = {axis, static_cast<std::uint32_t>(keys.size() - first), first};
      }
    }
    band_cuts(keys);
  }

  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  /// One for each of the tree's nodes.
  [[nodiscard]] const BandedNode* nodes_of(std::size_t tree) const {
    return nodes_.data() + first_node_[tree];
  }
  /// The edges rise.
  [[nodiscard]] std::span<const std::uint32_t> edges_of(const BandedNode& node) const {
    return {edges_.data() + node.first_edge, node.edge_count};
  }

  /// They are in order of feature. Feature j has those from `first_axis[j]` up to `first_axis[j +
  /// 1]`.
  FixedArray<Axis> axes;
  std::vector<std::uint32_t> first_axis;

 private:
  /// What a node does with missing values, as a bit. A pair of left and right shares an axis.
  enum Rule : std::uint8_t {
    nan_left = 1,
    nan_right = 2,
    zero_left = 4,
    zero_right = 8,
    none = 16
  };

  static std::uint8_t rule_of(const Node& node) {
    if (node.categorical) return nan_right;
    if (node.missing == Missing::none) return none;
    if (node.missing == Missing::zero) return node.missing_left ? zero_left : zero_right;
    return node.missing_left ? nan_left : nan_right;
  }

  /// The first bit of each axis that these rules need.
  static unsigned axis_rules(unsigned rules) {
    return (rules | rules >> 1) & (nan_left | zero_left | none);
  }

  static std::uint32_t count_axes(unsigned rules) {
    const unsigned bits = axis_rules(rules);
    return (bits & 1) + (bits >> 2 & 1) + (bits >> 4);
  }

  [[gnu::cold]] void make_axes(const std::vector<std::uint8_t>& rules_used) {
    for (std::size_t j = 0; j < rules_used.size(); ++j)
      first_axis[j + 1] = first_axis[j] + count_axes(rules_used[j]);
    axes = FixedArray<Axis>(first_axis.back());
    Axis* axis = axes.data();
    for (std::uint32_t j = 0; j < rules_used.size(); ++j) {
      for (unsigned left = nan_left; left <= rules_used[j]; left *= 4) {
        const bool goes_left = (rules_used[j] & left) != 0;
        const bool goes_right = (rules_used[j] & 2 * left) != 0;
        if (!goes_left && !goes_right) continue;
        axis->feature = j;
        axis->zero_is_missing = left == zero_left;
        axis->missing_place = static_cast<std::int8_t>(left == none ? 0 : goes_right ? 1 : -1);
        axis->missing_goes_both_ways = goes_left && goes_right;
        ++axis;
      }
    }
  }

  [[gnu::cold]] static void append_cuts(const Tree& tree, const Node& node, const Axis& axis,
                                        std::vector<std::int64_t>& keys) {
    const auto append = [&keys](double cut) {
      const std::int64_t key = key_of(cut);
      keys.push_back(key);
    };
    if (!node.categorical) append(node.threshold);
    std::int64_t next_code = -1;
    for (std::size_t i = 0; node.categorical && i < node.category_count; ++i) {
      const std::int64_t code = tree.categories[node.first_category + i];
      // A code that continues a run only moves the run's upper cut.
      code == next_code ? keys.pop_back()
                        : append(greatest_below_code(node, static_cast<double>(code)));
      next_code = code + 1;
      append(greatest_below_code(node, static_cast<double>(next_code)));
    }
    if (node.missing_left && (node.categorical || axis.missing_goes_both_ways))
      append(math::infinity);
  }

  /// Most cuts repeat an earlier one. A small cache finds those, and only the rest are sorted.
  [[gnu::noinline]] void band_cuts(const std::vector<std::int64_t>& keys) {
    const int cache_bits = std::clamp(static_cast<int>(std::bit_width(keys.size())), 1, 13);
    std::vector<std::int64_t> cache(std::size_t{2} << cache_bits);  // a key, and its axis + 1
    for (const BandedNode& node : nodes_) {
      for (std::size_t e = node.first_edge; e < node.first_edge + node.edge_count; ++e) {
        const auto bits = static_cast<std::uint64_t>(keys[e]);
        const auto hash = ((bits ^ bits >> 32) + node.axis) * 0x9e3779b97f4a7c15;
        std::int64_t* const seen = &cache[2 * (hash >> (64 - cache_bits))];
        if (seen[0] == keys[e] && seen[1] == node.axis + 1) continue;
        seen[0] = keys[e];
        seen[1] = node.axis + 1;
        axes[node.axis].cuts.push_back(keys[e]);
      }
    }
    for (Axis& axis : axes) {
      std::int64_t* const first = axis.cuts.data();
      std::sort(first, first + axis.cuts.size());
      const auto distinct = to_size(std::unique(first, first + axis.cuts.size()) - first);
      while (axis.cuts.size() > distinct) axis.cuts.pop_back();
    }
    edges_ = std::vector<std::uint32_t>(keys.size());
    for (const BandedNode& node : nodes_) {
      for (std::size_t e = node.first_edge; e < node.first_edge + node.edge_count; ++e) {
        edges_[e] =
            static_cast<std::uint32_t>(count_below<std::int64_t>(axes[node.axis].cuts, keys[e]));
      }
    }
  }

  const Forest* forest_;
  std::vector<std::size_t> first_node_;
  FixedArray<BandedNode> nodes_;
  std::vector<std::uint32_t> edges_;
};

}  // namespace spinney::detail
