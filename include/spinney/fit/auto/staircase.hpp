#pragma once

// Trees that add up to a column's own value, so that a model which starts from a linear score is
// still nothing but trees.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// A tree that rounds a column to the middle of its step. Steps with no rows are left out.
class Staircase {
 public:
  /// `sorted` is the column's values, and the steps of this `width` begin at `start`.
  Staircase(std::uint32_t column, std::span<const double> sorted, double start, double width,
            double row_hessian)
      : column_(column) {
    for (const double x : sorted) {
      const double step = std::floor(math::quotient(x - start, width));
      const double middle = start + math::product(step + 0.5, width);
      if (tree_.leaves.empty() || tree_.leaves.back().value != middle)
        tree_.leaves.push_back({middle});
      ++tree_.leaves.back().rows;
    }
    for (Leaf& leaf : tree_.leaves)
      leaf.hessian = math::product(static_cast<double>(leaf.rows), row_hessian);
    join({0, tree_.leaves.size()});
  }

  Tree take() && { return std::move(tree_); }

 private:
  /// Returns the child that stands for these leaves.
  std::int32_t join(Range leaves) {
    if (leaves.size() == 1) return leaf_child(leaves.begin);
    const std::size_t index = tree_.nodes.size();
    const std::size_t cut = leaves.begin + leaves.size() / 2;
    tree_.nodes.emplace_back();
    Node node{
        .feature = column_,
        .left = join({leaves.begin, cut}),
        .right = join({cut, leaves.end}),
        .threshold = math::product(0.5, tree_.leaves[cut - 1].value + tree_.leaves[cut].value)};
    const Leaf left = tree_.as_leaf(node.left);
    const Leaf right = tree_.as_leaf(node.right);
    const double share = math::quotient(static_cast<double>(right.rows),
                                        static_cast<double>(left.rows + right.rows));
    const double rise = right.value - left.value;
    node.gain = math::product(math::product(left.hessian, share), math::product(rise, rise));
    node.unsplit = {left.value + math::product(share, rise), left.hessian + right.hessian,
                    left.rows + right.rows};
    tree_.nodes[index] = node;
    return static_cast<std::int32_t>(index);
  }

  std::uint32_t column_;
  Tree tree_;
};

/// Their mean is within a thousandth of the range of `values` of any value in a range that those
/// fill. Each has at most 64 leaves, as serving likes, and their steps are staggered.
inline std::vector<Tree> staircases(std::uint32_t column, std::vector<double> values,
                                    double row_hessian) {
  constexpr int count = 8;
  std::ranges::sort(values);
  const double width = math::quotient(values.back() - values.front(), 62.5);
  if (!(width > 0)) return {{.leaves = {{values[0], row_hessian, values.size()}}}};
  std::vector<Tree> trees;
  trees.reserve(count);
  for (int s = 0; s < count; ++s) {
    const double start = values.front() - math::product((s + 0.5) / count, width);
    trees.push_back(Staircase(column, values, start, width, row_hessian).take());
  }
  return trees;
}

}  // namespace spinney::detail
