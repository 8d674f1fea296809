#pragma once

// How the engines for single rows keep their leaves, and add up those that a row reaches.

#include <cstddef>
#include <cstdint>

#include "spinney/model/forest.hpp"

namespace spinney::detail {

union LeafWord {
  double value;
  /// This is used instead for every leaf of a forest that has any vector leaves.
  const double* values;

  /// The tree must outlive the word.
  static LeafWord of(const Tree& tree, std::int32_t leaf, bool by_address) {
    const double* values = tree.values_at(leaf).data();
    return by_address ? LeafWord{.values = values} : LeafWord{.value = *values};
  }
};

/// One row's raw scores, while its leaves are added in the order of their trees.
struct LeafSums {
  enum class Kind : std::uint8_t { one_output, scalar_leaves, vector_leaves };

  Kind kind;
  double* totals;
  /// Tree t feeds `widths[t]` outputs, from `first_outputs[t]` on.
  const std::uint32_t* first_outputs;
  const std::uint32_t* widths;

  /// `leaf_of(t)` is the `LeafWord` that the row reaches in tree t.
  template <class LeafOf>
  [[gnu::always_inline]] void add(Range trees, const LeafOf& leaf_of) const {
    const LeafSums own = *this;  // so that the stores below cannot seem to change the members
    if (kind == Kind::one_output) {
      double total = *totals;
      for (std::size_t t = trees.begin; t < trees.end; ++t)
        total = math::sum(total, leaf_of(t).value);
      *totals = total;
    } else if (kind == Kind::scalar_leaves) {
      for (std::size_t t = trees.begin; t < trees.end; ++t)
        own.totals[own.first_outputs[t]] += leaf_of(t).value;
    } else {
      for (std::size_t t = trees.begin; t < trees.end; ++t)
        add_vector(leaf_of(t).values, own.widths[t], own.totals + own.first_outputs[t]);
    }
  }

 private:
  static void add_vector(const double* values, std::size_t width, double* totals) {
    using portable::load, portable::store;
    using Pair = portable::Doubles;
    std::size_t j = 0;
    for (; j + 2 <= width; j += 2)
      store(totals + j, load<Pair>(totals + j) + load<Pair>(values + j));
    if (j < width) totals[j] += values[j];
  }
};

}  // namespace spinney::detail
