#pragma once

// The engine for single rows of wide models and large trees, whose cost follows depth alone. A row
// goes down many trees at once, a level at a time, with no branch on its numeric values, so that
// the loads of one tree hide behind those of the others. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/math/key.hpp"
#include "spinney/predict/leaf_word.hpp"
#include "spinney/simd/lane_moves.hpp"

#define SPINNEY_KERNELS "spinney/predict/walk_kernels.inl"
#include "spinney/simd/for_each_isa.inl"

namespace spinney::detail {

class WalkEngine {
 public:
  /// `forest` must outlive this.
  explicit WalkEngine(const Forest& forest) : features_(forest.columns()) {
    std::size_t total = 0;
    for (const Tree& tree : forest.trees) total += tree.leaves.size();
    std::apply([&](auto&... steps) { (steps.reserve(total), ...); }, steps_);
    ends_.reserve(total);
    const LeafWords word_of(forest);
    for (const Tree& tree : forest.trees) add_tree(tree, word_of);
  }

  /// Calls `add(leaf word)` for each of the first `trees`, in order, and returns `add`.
  template <class Values, class Add>
  Add add_values(const Values& row, std::size_t trees, Isa isa, Add add) const {
    fetch_early(row, trees);
    std::array<LeafWord, abreast> words;
    for (std::size_t first = 0; first < trees; first += abreast) {
      const std::size_t count = std::min(abreast, trees - first);
      walk(row, first, count, isa, words.data());
      for (std::size_t i = 0; i < count; ++i) add(words[i]);
    }
    return add;
  }

  /// Whether a node takes the plain path, since no one range of numbers decides it.
  static bool is_irregular(const Node& node) {
    return node.categorical || node.missing == Missing::zero;
  }

 private:
  static constexpr std::size_t abreast = 128;

  template <class Real>
  using Word = std::make_unsigned_t<Key<Real>>;

  template <class Real>
  static constexpr auto irregular = ~Word<Real>{0};

  /// Keys in [low, low + width) take the second child. That is the side without NaN, which lies
  /// outside every such range.
  template <class Real>
  struct Step {
    /// For an irregular step, its place in `irregulars_`; then the second child is the left.
    Word<Real> low;
    Word<Real> width;
    std::uint32_t feature;
    /// Places: a step, or ~ an end.
    std::array<std::uint32_t, 2> children;
  };

  struct End {
    LeafWord word;
    std::size_t tree;
  };

  template <class Real>
  using Steps = std::vector<Step<Real>>;

  /// Each level would otherwise wait for its own part of a wide row to come from memory.
  template <class Values>
  [[gnu::always_inline]] void fetch_early(const Values& row, std::size_t trees) const {
    if constexpr (requires { row.stride; }) {
      constexpr std::size_t a_line = 64 / sizeof(row[0]);
      if (row.stride != 1 || features_ > 2 * trees * a_line) return;
      for (std::size_t j = 0; j < features_; j += a_line) __builtin_prefetch(row.first + j);
    }
  }

  /// Sets `words` for `count` trees. Trees that have reached a leaf drop out between levels, not
  /// within one: a store whose address waits for a tree's answer would hold up the next trees.
  template <class Values>
  [[gnu::noinline]] void walk(const Values row, std::size_t first, std::size_t count, Isa isa,
                              LeafWord* words) const {
    using Real = decltype(row[0]);
    const Step<Real>* const steps = std::get<Steps<Real>>(steps_).data();
    constexpr std::size_t spare = 16;
    std::array<std::uint32_t, abreast + spare> places{};
    std::array<std::uint32_t, abreast + spare> finished;
    std::copy_n(&roots_[first], count, places.begin());
    const auto retire_leaves = SPINNEY_KERNEL(isa, retire_leaves);
    for (std::size_t going = count;
         (going = retire_leaves(places.data(), going, &finished[count - going])) > 0;) {
      for (std::uint32_t& place : std::span(places.data(), going)) {
        const Step<Real>& step = steps[place];
        const Real x = row[step.feature];
        std::size_t side = static_cast<Word<Real>>(key_of(x)) - step.low < step.width;
        if (step.width == irregular<Real>) [[unlikely]] {
          side = goes_left(step.low, x);
        }
        place = step.children[side];
      }
    }
    for (const std::uint32_t end : std::span(finished.data(), count)) {
      words[ends_[end].tree - first] = ends_[end].word;
    }
  }

  [[nodiscard, gnu::noinline]] bool goes_left(std::size_t irregular_step, double x) const {
    const auto [tree, node] = irregulars_[irregular_step];
    return tree->goes_left(*node, x);
  }

  template <class Real>
  void add_step(const Node& node, bool left_is_second, std::array<std::uint32_t, 2> children) {
    const auto bound = [](Key<Real> key) { return static_cast<Word<Real>>(key); };
    const Word<Real> cut = bound(floor_key<Real>(node.threshold) + 1);
    const Word<Real> low = left_is_second ? bound(-infinity_key<Real>) : cut;
    const Word<Real> end = left_is_second ? cut : bound(infinity_key<Real> + 1);
    std::get<Steps<Real>>(steps_).push_back(
        {is_irregular(node) ? static_cast<Word<Real>>(irregulars_.size()) : low,
         is_irregular(node) ? irregular<Real> : end - low, node.feature, children});
  }

  void add_tree(const Tree& tree, const LeafWords& word_of) {
    const auto first_step = static_cast<std::int32_t>(std::get<0>(steps_).size());
    const auto first_end = static_cast<std::int32_t>(ends_.size());
    const auto place = [&](std::int32_t at) {
      return static_cast<std::uint32_t>(is_leaf(at) ? at - first_end : at + first_step);
    };
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
      ends_.push_back({word_of(tree, leaf_child(leaf)), roots_.size()});
    }
    roots_.push_back(place(tree.root()));
    for (const Node& node : tree.nodes) {
      const bool left_is_second = is_irregular(node) || !tree.goes_left(node, math::nan);
      const std::array children{place(left_is_second ? node.right : node.left),
                                place(left_is_second ? node.left : node.right)};
      add_step<float>(node, left_is_second, children);
      add_step<double>(node, left_is_second, children);
      if (is_irregular(node)) irregulars_.emplace_back(&tree, &node);
    }
  }

  std::size_t features_;
  std::tuple<Steps<float>, Steps<double>> steps_;
  std::vector<std::pair<const Tree*, const Node*>> irregulars_;
  std::vector<End> ends_;
  std::vector<std::uint32_t> roots_;
};

}  // namespace spinney::detail
