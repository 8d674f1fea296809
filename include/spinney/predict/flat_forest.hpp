#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/core/range.hpp"
#include "spinney/tree/forest.hpp"

namespace spinney::detail {

/// A forest laid out for walking. A row goes down several trees at once, with no branch on its
/// values, so the loads of one tree hide behind those of the others.
/// The plain twin is `Tree::leaf_of`.
class FlatForest {
 public:
  /// `forest` must outlive this.
  explicit FlatForest(const Forest& forest) : forest_(&forest) {
    std::size_t total = 0;
    for (const Tree& tree : forest.trees) total += tree.nodes.size() + tree.leaves.size();
    steps_.reserve(total);
    for (const Tree& tree : forest.trees) add_tree(tree);
  }

  /// Calls `visit(tree, leaf, value)` for each of `trees`, in order.
  template <class Scalar, class Visit>
  void walk(const Scalar* row, Range trees, const Visit& visit) const {
    constexpr std::size_t abreast = 8;
    for (std::size_t first = trees.begin; first < trees.end; first += abreast) {
      const std::size_t last = trees.end - 1;
      std::array<const Step*, abreast> at{};
      for (std::size_t i = 0; i < abreast; ++i) at[i] = &steps_[roots_[std::min(first + i, last)]];
      for (std::uint32_t moved = 1; moved != 0;) {
        moved = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < abreast; ++i) {
          const Step& step = *at[i];
          const double x = row[step.feature];
          bool right = x > step.threshold;
          if (step.irregular || math::is_nan(x)) [[unlikely]] {
            right = goes_right(std::min(first + i, last), step, x);
          }
          moved |= step.to_left;
          at[i] += step.to_left + (step.inner & static_cast<std::uint32_t>(right));
        }
      }
      for (std::size_t i = 0; i < abreast && first + i <= last; ++i) {
        visit(first + i, at[i]->index, at[i]->threshold);
      }
    }
  }

 private:
  /// A node, or a leaf that leads to itself.
  struct Step {
    double threshold;  ///< A leaf's value.
    std::uint32_t feature;
    std::uint32_t to_left;  ///< Steps to the left child, which the right child follows.
    std::int32_t index;     ///< Of the node or leaf in its tree.
    std::uint8_t inner;
    bool irregular;  ///< Needs more than a comparison.
  };

  [[nodiscard]] bool goes_right(std::size_t tree_index, const Step& step, double x) const {
    const Tree& tree = forest_->trees[tree_index];
    return step.inner != 0 && !tree.goes_left(tree.nodes[step.index], x);
  }

  /// Breadth first, which puts siblings side by side.
  void add_tree(const Tree& tree) {
    roots_.push_back(steps_.size());
    std::vector<std::int32_t> order{tree.root()};
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::int32_t at = order[i];
      if (is_leaf(at)) {
        steps_.push_back({tree.leaves[~at].value, 0, 0, ~at, 0, false});
        continue;
      }
      const Node& node = tree.nodes[at];
      steps_.push_back({node.threshold, static_cast<std::uint32_t>(node.feature),
                        static_cast<std::uint32_t>(order.size() - i), at, 1,
                        node.categorical || node.missing == Missing::zero});
      order.push_back(node.left);
      order.push_back(node.right);
    }
  }

  const Forest* forest_;
  std::vector<Step> steps_;
  std::vector<std::size_t> roots_;
};

}  // namespace spinney::detail
