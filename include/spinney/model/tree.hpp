#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/math/key.hpp"
#include "spinney/base/math/math.hpp"
#include "spinney/base/range.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// To `Missing::zero`, as to LightGBM, a number of at most this size is zero.
inline constexpr float zero_limit = 1e-35F;

/// What a numeric node counts as missing. The numbers are those of the file format.
enum class Missing : std::uint8_t {
  none = 0,  ///< Nothing; NaN is compared as 0.
  zero = 1,  ///< NaN and zero.
  nan = 2,   ///< NaN.
};

/// The training rows that reached a node or a leaf, and the score that it gives them.
struct Leaf {
  /// The learning rate is included, and so is the start score in the first round.
  double value = 0;
  double hessian = 0;
  std::uint64_t rows = 0;

  bool operator==(const Leaf&) const = default;
};

/// A child c >= 0 is node c, and a child c < 0 is leaf ~c.
constexpr bool is_leaf(std::int32_t child) { return child < 0; }

constexpr std::size_t leaf_index(std::int32_t child) { return detail::to_size(~child); }

/// A question about one feature.
struct Node {
  std::uint32_t feature = 0;
  std::int32_t left = 0;
  std::int32_t right = 0;
  bool categorical = false;
  Missing missing = Missing::none;
  bool missing_left = false;
  /// Categorical: a value is truncated to give its code. With this, as in XGBoost, it is first
  /// rounded to a float, and a negative one has no code.
  bool float_codes = false;
  /// Numeric: x <= threshold goes left.
  double threshold = 0;
  /// Categorical: where `Tree::left_categories` finds the codes that go left.
  std::uint32_t first_category = 0;
  std::uint32_t category_count = 0;
  /// G_L^2/(H_L + l2) + G_R^2/(H_R + l2) - G^2/(H + l2), with no factor of a half.
  double gain = 0;
  /// What the node would be, had it stayed a leaf.
  Leaf unsplit = {};

  bool operator==(const Node&) const = default;
};

namespace detail {

/// The greatest value that a categorical node reads as less than `code`.
inline double greatest_below_code(const Node& node, double code) {
  if (node.float_codes) return greatest_rounding_below(static_cast<float>(code));
  return code == 0 ? -1 : just_below(code);
}

}  // namespace detail

/// A tree over raw feature values, with one more leaf than nodes. Node 0 is the root, and a node
/// comes after its parent.
struct Tree {
  std::vector<Node> nodes = {};
  std::vector<Leaf> leaves = {};
  std::vector<std::int32_t> categories = {};
  /// What `Model::predict_leaves` calls each leaf, if not its index: XGBoost's node numbers.
  std::vector<std::int32_t> leaf_ids = {};
  /// Vector leaves: a value for each output that the tree feeds, for each node and then each leaf.
  /// They take the place of `Leaf::value`, and gains and hessians are summed over the outputs.
  std::vector<double> values = {};

  bool operator==(const Tree&) const = default;

  [[nodiscard]] std::int32_t root() const { return nodes.empty() ? ~0 : 0; }

  /// The child must not be a leaf.
  [[nodiscard]] const Node& node_at(std::int32_t child) const {
    return nodes[detail::to_size(child)];
  }

  /// The leaf, or what the node would be as one.
  [[nodiscard]] const Leaf& as_leaf(std::int32_t child) const {
    return is_leaf(child) ? leaves[leaf_index(child)] : node_at(child).unsplit;
  }

  /// How many outputs it feeds.
  [[nodiscard]] std::size_t width() const {
    return values.empty() ? 1 : values.size() / (nodes.size() + leaves.size());
  }

  /// What a node or a leaf adds to each of those outputs.
  [[nodiscard]] std::span<const double> values_at(std::int32_t child) const {
    if (values.empty()) return {&as_leaf(child).value, 1};
    const std::size_t slot =
        is_leaf(child) ? nodes.size() + leaf_index(child) : detail::to_size(child);
    return std::span(values).subspan(slot * width(), width());
  }

  /// The codes are in rising order.
  [[nodiscard]] std::span<const std::int32_t> left_categories(const Node& node) const {
    return std::span(categories).subspan(node.first_category, node.category_count);
  }

  /// At a categorical node, unlisted and unseen codes go right, and NaN follows `missing_left`.
  [[nodiscard]] bool goes_left(const Node& node, double x) const {
    if (node.categorical) {
      if (math::is_nan(x)) return node.missing_left;
      if (node.float_codes) x = static_cast<float>(x);
      if ((node.float_codes ? x < 0 : x <= -1) || x >= 0x1p31) return false;
      const auto codes = left_categories(node);
      const std::size_t at = detail::count_below(codes, static_cast<std::int32_t>(x));
      return at < codes.size() && codes[at] == static_cast<std::int32_t>(x);
    }
    if (math::is_nan(x))
      return node.missing == Missing::none ? 0 <= node.threshold : node.missing_left;
    if (node.missing == Missing::zero && std::abs(x) <= double{zero_limit})
      return node.missing_left;
    return x <= node.threshold;
  }

  /// The plain walk, for any `row` that can be indexed by feature.
  template <class Values>
  [[nodiscard]] std::int32_t leaf_of(const Values& row) const {
    std::int32_t at = root();
    while (!is_leaf(at)) {
      const Node& node = node_at(at);
      at = goes_left(node, row[node.feature]) ? node.left : node.right;
    }
    return ~at;
  }
};

namespace detail {

/// A number for each node and leaf: the nodes come first.
inline std::size_t slot_of(const Tree& tree, std::int32_t child) {
  return is_leaf(child) ? tree.nodes.size() + leaf_index(child) : to_size(child);
}

/// The child that stands for a leaf.
constexpr std::int32_t leaf_child(std::size_t leaf) { return ~static_cast<std::int32_t>(leaf); }

inline std::size_t leftmost_leaf(const Tree& tree, std::int32_t child) {
  while (!is_leaf(child)) child = tree.node_at(child).left;
  return leaf_index(child);
}

}  // namespace detail
}  // namespace spinney
