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

namespace spinney::detail {

/// A feature, under one rule for missing values.
struct Axis {
  std::uint32_t feature = 0;
  bool zero_is_missing = false;
  /// A missing value counts as the lowest of all (-1), as 0, or as the highest (1).
  std::int8_t missing_place = 0;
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

  [[nodiscard]] std::size_t band_of(double x) const {
    const std::int64_t key = key_of(x);
    const std::int64_t magnitude = std::bit_cast<std::int64_t>(x) & highest_key<double>;
    const bool present =
        (magnitude > missing_magnitude<double>()) & (magnitude <= infinity_key<double>);
    const std::int64_t missing = missing_key<double>();
    return count_below<std::int64_t>(cuts, missing ^ ((key ^ missing) & -std::int64_t{present}));
  }
};

/// The axes that a forest uses, in order of feature.
struct Axes {
  std::vector<Axis> all;
  /// Feature j has the axes from first[j] up to first[j + 1].
  std::vector<std::uint32_t> first;
};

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
  explicit BandedForest(const Forest& forest) : forest_(&forest) {
    std::vector<std::uint8_t> rules_used(forest.columns());
    first_node_.push_back(0);
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes)
        rules_used[node.feature] |= static_cast<std::uint8_t>(1U << rule_of(node));
      first_node_.push_back(first_node_.back() + tree.nodes.size());
    }
    make_axes(rules_used);

    std::vector<std::int64_t> keys;
    keys.reserve(first_node_.back());
    nodes_.reserve(first_node_.back());
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) {
        const std::size_t first = keys.size();
        append_cuts(tree, node, keys);
        const unsigned earlier_rules = rules_used[node.feature] & ((1U << rule_of(node)) - 1);
        nodes_.push_back(
            {axes.first[node.feature] + static_cast<std::uint32_t>(std::popcount(earlier_rules)),
             static_cast<std::uint32_t>(keys.size() - first), first});
      }
    }
    band_cuts(keys);
  }

  [[nodiscard]] const Forest& forest() const { return *forest_; }
  [[nodiscard]] std::size_t node_count() const { return nodes_.size(); }
  [[nodiscard]] std::span<const BandedNode> nodes_of(std::size_t tree) const {
    return {nodes_.data() + first_node_[tree], nodes_.data() + first_node_[tree + 1]};
  }
  /// Rising.
  [[nodiscard]] std::span<const std::uint32_t> edges_of(const BandedNode& node) const {
    return {edges_.data() + node.first_edge, node.edge_count};
  }

  Axes axes;

 private:
  /// 3 zero_is_missing + missing_place + 1
  static unsigned rule_of(const Node& node) {
    if (node.categorical) return 2;
    if (node.missing == Missing::none) return 1;
    return (node.missing == Missing::zero ? 3 : 0) + (node.missing_left ? 0 : 2);
  }

  void make_axes(std::span<const std::uint8_t> rules_used) {
    axes.first.reserve(rules_used.size() + 1);
    axes.first.push_back(0);
    for (std::uint32_t feature = 0; feature < rules_used.size(); ++feature) {
      for (int rule = 0; rules_used[feature] >> rule != 0; ++rule) {
        if ((rules_used[feature] >> rule & 1) == 0) continue;
        axes.all.push_back({feature, rule >= 3, static_cast<std::int8_t>(rule % 3 - 1)});
      }
      axes.first.push_back(static_cast<std::uint32_t>(axes.all.size()));
    }
  }

  static void append_cuts(const Tree& tree, const Node& node, std::vector<std::int64_t>& keys) {
    if (!node.categorical) return keys.push_back(key_of(node.threshold));
    std::size_t end = keys.size();
    keys.resize(end + 2 * std::size_t{node.category_count});
    std::int64_t next_code = -1;
    for (const std::int64_t code : tree.left_categories(node)) {
      // A code that continues a run only moves the run's upper cut.
      keys[end] = key_of(greatest_below_code(node, static_cast<double>(code)));
      end += 2 * static_cast<std::size_t>(code != next_code);
      next_code = code + 1;
      keys[end - 1] = key_of(greatest_below_code(node, static_cast<double>(next_code)));
    }
    keys.resize(end);
    if (node.missing_left) keys.push_back(key_of(math::infinity));
  }

  /// Most cuts repeat an earlier one. A small cache finds those, and only the rest are sorted.
  void band_cuts(std::span<const std::int64_t> keys) {
    struct Cut {
      std::int64_t key = 0;
      std::uint32_t axis = ~std::uint32_t{0};
      std::uint32_t id = 0;
    };
    const int cache_bits = std::clamp(static_cast<int>(std::bit_width(keys.size())), 1, 13);
    std::vector<Cut> cache(std::size_t{1} << cache_bits);
    std::vector<std::vector<Cut>> by_axis(axes.all.size());
    std::uint32_t ids = 0;
    edges_.reserve(keys.size());
    for (const BandedNode& node : nodes_) {
      for (const std::int64_t key : keys.subspan(node.first_edge, node.edge_count)) {
        const auto bits = static_cast<std::uint64_t>(key);
        Cut& cut =
            cache[((bits ^ bits >> 32) + node.axis) * 0x9e3779b97f4a7c15 >> (64 - cache_bits)];
        if (cut.key != key || cut.axis != node.axis) {
          cut = {key, node.axis, ids++};
          by_axis[node.axis].push_back(cut);
        }
        edges_.push_back(cut.id);
      }
    }

    std::vector<std::uint32_t> band_of(ids);
    for (std::size_t axis = 0; axis < by_axis.size(); ++axis) {
      std::ranges::sort(by_axis[axis], {}, &Cut::key);
      std::vector<std::int64_t>& cuts = axes.all[axis].cuts;
      for (const Cut& cut : by_axis[axis]) {
        if (cuts.empty() || cuts.back() != cut.key) cuts.push_back(cut.key);
        band_of[cut.id] = static_cast<std::uint32_t>(cuts.size() - 1);
      }
    }
    for (std::uint32_t& edge : edges_) edge = band_of[edge];
  }

  const Forest* forest_;
  std::vector<std::size_t> first_node_;
  std::vector<BandedNode> nodes_;
  std::vector<std::uint32_t> edges_;
};

}  // namespace spinney::detail
