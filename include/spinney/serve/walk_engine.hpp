#pragma once

// The engine for single rows of wide models and large trees, whose cost follows depth alone. A row
// goes down many trees at once, a level at a time, with no branch on its numeric values, so that
// the loads of one tree hide behind those of the others. Its speed is then the count of a step's
// instructions, which is why the row's keys are found first. The plain twin is `Tree::leaf_of`.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/fixed_array.hpp"
#include "spinney/serve/leaf_sums.hpp"
#include "spinney/serve/row_keys.hpp"

#define SPINNEY_KERNELS "spinney/serve/walk_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

class WalkEngine {
 public:
  /// `forest` must outlive this.
  [[gnu::cold]] explicit WalkEngine(const Forest& forest) : features_(forest.columns()) {
    std::size_t irregulars = 0;
    for (const Tree& tree : forest.trees) {
      nodes_ += tree.nodes.size();
      for (const Node& node : tree.nodes) irregulars += is_irregular(node) ? 1U : 0U;
    }
    if (nodes_ > most_nodes) {
      fail(ErrorCode::invalid_model, "the model has ", nodes_, " nodes, but at most ", most_nodes,
           " can be served");
    }
    irregulars_ = FixedArray<Irregular>(irregulars);
    ends_ = FixedArray<End>(nodes_ + forest.trees.size());
    End* end = ends_.data();
    Irregular* next = irregulars_.data();
    const bool has_vectors = forest.has_vector_leaves();
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Tree& tree = forest.trees[t];
      for (const Node& node : tree.nodes) {
        if (is_irregular(node)) *next++ = {&tree, &node};
      }
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        const double* values = tree.values_at(leaf_child(leaf)).data();
        *end++ = {has_vectors ? LeafWord{.values = values} : LeafWord{.value = *values},
                  t % abreast};
      }
    }
    float_steps_ = steps_of<float>(forest);
    double_steps_ = steps_of<double>(forest);
  }

  /// Adds the leaves that the row reaches in the first `trees`.
  template <class Values>
  void add_leaves(const Values& row, std::size_t trees, Isa isa, const LeafSums& sums) const {
    alignas(64) std::array<RowKey<RealOf<Values>>, 2 * most_keyed_features> keys;
    const bool are_written = write_keys(row, trees, isa, keys.data());
    std::array<LeafWord, abreast> words;
    for (std::size_t first = 0; first < trees; first += abreast) {
      const Range group{first, std::min(first + abreast, trees)};
      if (!are_written) {
        walk<true>(row, KeysOnDemand<Values>{row, features_}, group, isa, words.data());
      } else if constexpr (std::is_pointer_v<Values>) {
        irregulars_.size() == 0 ? walk<false>(row, keys.data(), group, isa, words.data())
                                : walk<true>(row, keys.data(), group, isa, words.data());
      }
      add_group(words.data(), group, sums);
    }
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
  /// The places of the trees' roots come after the last step.
  using Steps = std::vector<std::uint32_t>;

  static constexpr std::size_t slot_word = 2;
  static constexpr std::size_t cut_word = 3;
  template <class Real>
  static constexpr std::size_t step_words = cut_word + sizeof(Real) / sizeof(std::uint32_t);
  /// A place's top bit marks a leaf.
  static constexpr std::size_t most_nodes = (std::size_t{1} << 31) / step_words<double>;
  /// An irregular step has this for its slot. The cut is then a place in `irregulars_`.
  static constexpr std::uint32_t irregular = ~std::uint32_t{0};

  union LeafWord {
    double value;
    /// This is used instead for every leaf of a forest that has any vector leaves.
    const double* values;
  };

  struct End {
    LeafWord word;
    /// The place of its tree among those that are walked abreast.
    std::size_t position;
  };

  struct Irregular {
    const Tree* tree;
    const Node* node;
  };

  [[gnu::noinline]] static void add_group(const LeafWord* words, Range trees,
                                          const LeafSums& sums) {
    sums.add(
        trees, [=](std::size_t t) { return words[t - trees.begin].value; },
        [=](std::size_t t, std::size_t) { return words[t - trees.begin].values; });
  }

  /// Returns false for a row that is scattered, or too wide to repay it.
  template <class Values, class Keys>
  bool write_keys(const Values& row, std::size_t trees, Isa isa, Keys* keys) const {
    if constexpr (std::is_pointer_v<Values>) {
      constexpr std::size_t a_line = 64 / sizeof(row[0]);
      if (features_ > 2 * trees * a_line) return false;
      if (features_ <= most_keyed_features) {
        SPINNEY_KERNEL(isa, write_row_keys<RealOf<Values>>)(row, features_, keys);
        return true;
      }
      // Each level would otherwise wait for its own part of a wide row to come from memory.
      for (std::size_t j = 0; j < features_; j += a_line) __builtin_prefetch(row + j);
    }
    return false;
  }

  /// Sets `leaves` for some `trees`. Those that have reached a leaf drop out between levels, not
  /// within one: a store whose address waits for a tree's answer would hold up the next trees.
  template <bool any_irregular, class Values, class Keys>
  [[gnu::noinline]] void walk(const Values& row, const Keys keys, Range trees, Isa isa,
                              LeafWord* leaves) const {
    using Real = RealOf<Values>;
    const std::uint32_t* const words = (sizeof(Real) == 4 ? float_steps_ : double_steps_).data();
    const std::uint32_t* const roots = words + nodes_ * step_words<Real>;
    const std::size_t count = trees.size();
    constexpr std::size_t spare = 16;
    constexpr std::size_t together = 4;
    std::array<std::uint32_t, abreast + spare> places;
    std::array<std::uint32_t, abreast + spare> finished;
    std::fill_n(std::copy_n(roots + trees.begin, count, places.data()), spare, 0);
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
    for (std::size_t i = 0; i < count; ++i) {
      const End& end = ends[finished[i]];
      leaves[end.position] = end.word;
    }
  }

  template <class Values>
  [[nodiscard, gnu::noinline]] bool goes_left(std::size_t irregular_step, const Values& row) const {
    const auto [tree, node] = irregulars_[irregular_step];
    return tree->goes_left(*node, row[node->feature]);
  }

  template <class Real>
  [[nodiscard, gnu::cold]] Steps steps_of(const Forest& forest) const {
    Steps steps(nodes_ * step_words<Real> + forest.trees.size());
    std::uint32_t* step = steps.data();
    std::uint32_t* root = step + nodes_ * step_words<Real>;
    std::size_t first_end = 0;
    RowKey<Real> next_irregular = 0;
    for (const Tree& tree : forest.trees) {
      const auto place = [first_end, first = to_size(step - steps.data())](std::int32_t at) {
        return static_cast<std::uint32_t>(is_leaf(at) ? ~(first_end + leaf_index(at))
                                                      : first + to_size(at) * step_words<Real>);
      };
      *root++ = place(tree.root());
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
      first_end += tree.leaves.size();
    }
    return steps;
  }

  std::size_t features_;
  std::size_t nodes_ = 0;
  Steps float_steps_;
  Steps double_steps_;
  FixedArray<Irregular> irregulars_;
  FixedArray<End> ends_;
};

}  // namespace spinney::detail
