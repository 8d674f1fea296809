#pragma once

// The engine for single rows of wide models and large trees, whose cost follows depth alone. A row
// goes down several trees at once, with no branch on its numeric values, so that the loads of one
// tree hide behind those of the others. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <vector>

#include "spinney/core/key.hpp"
#include "spinney/tree/forest.hpp"

namespace spinney::detail {

class WalkEngine {
 public:
  static constexpr std::size_t abreast = 8;

  /// `forest` must outlive this.
  explicit WalkEngine(const Forest& forest) : forest_(&forest) {
    std::size_t total = 0;
    for (const Tree& tree : forest.trees) total += tree.nodes.size() + tree.leaves.size();
    std::apply([&](auto&... steps) { (steps.reserve(total), ...); }, steps_);
    values_.reserve(total);
    for (const Tree& tree : forest.trees) add_tree(tree);
  }

  /// Calls `add(value)` for each of the first `trees`, in order, and returns `add`.
  template <class Values, class Add>
  Add add_values(const Values& row, std::size_t trees, Add add) const {
    using Real = decltype(row[0]);
    const Step<Real>* const steps = std::get<Steps<Real>>(steps_).data();
    for (std::size_t first = 0; first < trees; first += abreast) {
      const auto tree_at = [&](std::size_t i) { return std::min(first + i, trees - 1); };
      std::array<const Step<Real>*, abreast> at{};
#pragma GCC unroll 8
      for (std::size_t i = 0; i < abreast; ++i) at[i] = steps + roots_[tree_at(i)];
      for (std::uint32_t moved = 1; moved != 0;) {
        moved = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < abreast; ++i) {
          const Step<Real>& step = *at[i];
          const Real x = row[step.feature];
          bool inside = static_cast<Word<Real>>(key_of(x)) - step.low < step.width;
          if (step.width == irregular<Real>) [[unlikely]] {
            inside = goes_left(tree_at(i), step.low, x);
          }
          moved |= step.jump;
          at[i] += step.jump + std::uint32_t{inside};
        }
      }
#pragma GCC unroll 8
      for (std::size_t i = 0; i < abreast; ++i) {
        if (first + i < trees) add(values_[at[i] - steps]);
      }
    }
    return add;
  }

  /// Whether a node takes the plain path, since no one range of numbers decides it.
  static bool is_irregular(const Node& node) {
    return node.categorical || node.missing == Missing::zero;
  }

 private:
  template <class Real>
  using Word = std::make_unsigned_t<Key<Real>>;

  template <class Real>
  static constexpr auto irregular = ~Word<Real>{0};

  /// Keys in [low, low + width) take the second child. That is the side without NaN, which lies
  /// outside every such range. A leaf has no keys and jumps to itself.
  template <class Real>
  struct Step {
    /// For an irregular step, the node's index; then the second child is the left.
    Word<Real> low = 0;
    Word<Real> width = 0;
    std::uint32_t feature = 0;
    /// To the first child, which the second follows.
    std::uint32_t jump = 0;
  };

  template <class Real>
  using Steps = std::vector<Step<Real>>;

  [[nodiscard, gnu::noinline]] bool goes_left(std::size_t tree, std::size_t node, double x) const {
    return forest_->trees[tree].goes_left(forest_->trees[tree].nodes[node], x);
  }

  template <class Real>
  void add_step(const Node& node, std::int32_t index, bool left_is_second, std::size_t jump) {
    const auto bound = [](Key<Real> key) { return static_cast<Word<Real>>(key); };
    const Word<Real> cut = bound(floor_key<Real>(node.threshold) + 1);
    const Word<Real> low = left_is_second ? bound(-infinity_key<Real>) : cut;
    const Word<Real> end = left_is_second ? cut : bound(infinity_key<Real> + 1);
    std::get<Steps<Real>>(steps_).push_back(
        {is_irregular(node) ? bound(index) : low, is_irregular(node) ? irregular<Real> : end - low,
         static_cast<std::uint32_t>(node.feature), static_cast<std::uint32_t>(jump)});
  }

  /// Breadth first, which puts siblings side by side.
  void add_tree(const Tree& tree) {
    roots_.push_back(values_.size());
    std::vector<std::int32_t> order{tree.root()};
    order.reserve(tree.nodes.size() + tree.leaves.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::int32_t at = order[i];
      values_.push_back(is_leaf(at) ? tree.leaves[~at].value : 0);
      if (is_leaf(at)) {
        std::apply([](auto&... steps) { (steps.push_back({}), ...); }, steps_);
        continue;
      }
      const Node& node = tree.nodes[at];
      const bool left_is_second = is_irregular(node) || !tree.goes_left(node, math::nan);
      add_step<float>(node, at, left_is_second, order.size() - i);
      add_step<double>(node, at, left_is_second, order.size() - i);
      order.push_back(left_is_second ? node.right : node.left);
      order.push_back(left_is_second ? node.left : node.right);
    }
  }

  const Forest* forest_;
  std::tuple<Steps<float>, Steps<double>> steps_;
  /// Of each step that is a leaf.
  std::vector<double> values_;
  std::vector<std::size_t> roots_;
};

}  // namespace spinney::detail
