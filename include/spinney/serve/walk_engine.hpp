#pragma once

// The engine for single rows of wide models and large trees, whose cost follows depth alone. A row
// goes down many trees at once, a level at a time, with no branch on its numeric values, so that
// the loads of one tree hide behind those of the others. Its speed is then the count of a step's
// instructions, which is why the row's keys are found first. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/leaf_word.hpp"
#include "spinney/serve/row_keys.hpp"

#define SPINNEY_KERNELS "spinney/serve/walk_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

class WalkEngine {
 public:
  /// `forest` must outlive this.
  explicit WalkEngine(const Forest& forest) : features_(forest.columns()) {
    std::size_t leaves = 0;
    for (const Tree& tree : forest.trees) leaves += tree.leaves.size();
    const std::size_t nodes = leaves - forest.trees.size();
    if (nodes > most_nodes) {
      fail(ErrorCode::invalid_model, "the model has ", nodes, " nodes, but at most ", most_nodes,
           " can be served");
    }
    std::get<Steps<float>>(steps_).words.reserve(nodes * step_words<float>);
    std::get<Steps<double>>(steps_).words.reserve(nodes * step_words<double>);
    ends_.reserve(leaves);
    const LeafWords word_of(forest);
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Tree& tree = forest.trees[t];
      add_steps<float>(tree);
      add_steps<double>(tree);
      for (const Node& node : tree.nodes) {
        if (is_irregular(node)) irregulars_.emplace_back(&tree, &node);
      }
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        ends_.push_back({word_of(tree, leaf_child(leaf)), t % abreast});
      }
    }
  }

  /// Calls `add(leaf word)` for each of the first `trees`, in order, and returns `add`.
  template <class Values, class Add>
  Add add_values(const Values& row, std::size_t trees, Isa isa, Add add) const {
    using Real = decltype(row[0]);
    alignas(64) std::array<RowKey<Real>, 2 * most_keyed_features> keys;
    const bool are_written = write_keys(row, trees, isa, keys.data());
    std::array<LeafWord, abreast> words;
    for (std::size_t first = 0; first < trees; first += abreast) {
      const Range group{first, std::min(first + abreast, trees)};
      if (!are_written) {
        walk<true>(row, KeysOnDemand<Values>{row, features_}, group, isa, words.data());
      } else if (irregulars_.empty()) {
        walk<false>(row, keys.data(), group, isa, words.data());
      } else {
        walk<true>(row, keys.data(), group, isa, words.data());
      }
      for (std::size_t i = 0; i < group.size(); ++i) add(words[i]);
    }
    return add;
  }

  /// Whether a node takes the plain path, since no one comparison decides it.
  static bool is_irregular(const Node& node) {
    return node.categorical || node.missing == Missing::zero;
  }

 private:
  static constexpr std::size_t abreast = 256;
  /// Their keys are on the stack.
  static constexpr std::size_t most_keyed_features = 1024;

  /// A step is a run of words: its left and right children's places, a key's slot, and the greatest
  /// key that goes left. Its place is that of its first word, so that a comparison's carry is all
  /// the arithmetic on the way to a child. A leaf's place is ~ its end.
  template <class Real>
  struct Steps {
    std::vector<std::uint32_t> words;
    std::vector<std::uint32_t> roots;
  };

  static constexpr std::size_t slot_word = 2;
  static constexpr std::size_t cut_word = 3;
  template <class Real>
  static constexpr std::size_t step_words = cut_word + sizeof(Real) / sizeof(std::uint32_t);
  /// A place's top bit marks a leaf.
  static constexpr std::size_t most_nodes = (std::size_t{1} << 31) / step_words<double>;
  /// In place of a slot. The cut is then a place in `irregulars_`.
  static constexpr std::uint32_t irregular = ~std::uint32_t{0};

  struct End {
    LeafWord word;
    /// Of its tree, among those that are walked abreast.
    std::size_t position;
  };

  /// Returns false for a row that is scattered, or too wide to repay it.
  template <class Values, class Keys>
  bool write_keys(const Values& row, std::size_t trees, Isa isa, Keys* keys) const {
    if constexpr (requires { row.stride; }) {
      constexpr std::size_t a_line = 64 / sizeof(row[0]);
      if (row.stride != 1 || features_ > 2 * trees * a_line) return false;
      if (features_ <= most_keyed_features) {
        SPINNEY_KERNEL(isa, write_row_keys<decltype(row[0])>)(row.first, features_, keys);
        return true;
      }
      // Each level would otherwise wait for its own part of a wide row to come from memory.
      for (std::size_t j = 0; j < features_; j += a_line) __builtin_prefetch(row.first + j);
    }
    return false;
  }

  /// Sets `leaves` for some `trees`. Those that have reached a leaf drop out between levels, not
  /// within one: a store whose address waits for a tree's answer would hold up the next trees.
  template <bool any_irregular, class Values, class Keys>
  [[gnu::noinline]] void walk(const Values& row, const Keys keys, Range trees, Isa isa,
                              LeafWord* leaves) const {
    using Real = decltype(row[0]);
    const auto& steps = std::get<Steps<Real>>(steps_);
    const std::uint32_t* const words = steps.words.data();
    const std::size_t count = trees.size();
    constexpr std::size_t spare = 16;
    constexpr std::size_t together = 4;
    std::array<std::uint32_t, abreast + spare> places;
    std::array<std::uint32_t, abreast + spare> finished;
    std::fill_n(std::copy_n(&steps.roots[trees.begin], count, places.begin()), spare, 0);
    const auto retire_leaves = SPINNEY_KERNEL(isa, retire_leaves);
    for (std::size_t going = count;
         (going = retire_leaves(places.data(), going, &finished[count - going])) > 0;) {
      std::fill_n(&places[going], together, 0);  // spare turns, whose answers are not read
      for (std::uint32_t* next = places.data(); next < &places[going]; next += together) {
#pragma GCC unroll 4
        for (std::size_t i = 0; i < together; ++i) {
          const std::size_t place = next[i];
          const std::uint32_t slot = words[place + slot_word];
          const auto cut = portable::load<RowKey<Real>>(&words[place + cut_word]);
          if (any_irregular && slot == irregular) [[unlikely]] {
            next[i] = words[place + (goes_left(cut, row) ? 0 : 1)];
          } else {
            next[i] = words[place + std::size_t{cut < keys[slot]}];
          }
        }
      }
    }
    const End* const ends = ends_.data();
    for (const std::uint32_t end : std::span(finished.data(), count)) {
      leaves[ends[end].position] = ends[end].word;
    }
  }

  template <class Values>
  [[nodiscard, gnu::noinline]] bool goes_left(std::size_t irregular_step, const Values& row) const {
    const auto [tree, node] = irregulars_[irregular_step];
    return tree->goes_left(*node, row[node->feature]);
  }

  /// Before the tree's ends and irregular nodes are listed.
  template <class Real>
  void add_steps(const Tree& tree) {
    auto& steps = std::get<Steps<Real>>(steps_);
    const std::size_t first = steps.words.size();
    const auto place = [&](std::int32_t at) {
      return static_cast<std::uint32_t>(is_leaf(at) ? ~(ends_.size() + leaf_index(at))
                                                    : first + to_size(at) * step_words<Real>);
    };
    steps.roots.push_back(place(tree.root()));
    steps.words.resize(first + tree.nodes.size() * step_words<Real>);
    std::uint32_t* step = steps.words.data() + first;
    auto next_irregular = static_cast<RowKey<Real>>(irregulars_.size());
    for (const Node& node : tree.nodes) {
      step[0] = place(node.left);
      step[1] = place(node.right);
      if (is_irregular(node)) {
        step[slot_word] = irregular;
        portable::store(step + cut_word, next_irregular++);
      } else {
        const bool missing_is_high = !tree.goes_left(node, math::nan);
        step[slot_word] =
            static_cast<std::uint32_t>(key_slot(node.feature, missing_is_high, features_));
        portable::store(step + cut_word,
                        row_key<Real>(floor_key<Real>(node.threshold), missing_is_high));
      }
      step += step_words<Real>;
    }
  }

  std::size_t features_;
  std::tuple<Steps<float>, Steps<double>> steps_;
  std::vector<std::pair<const Tree*, const Node*>> irregulars_;
  std::vector<End> ends_;
};

}  // namespace spinney::detail
