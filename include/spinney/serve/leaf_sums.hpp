#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "spinney/model/forest.hpp"

namespace spinney::detail {

/// One row's raw scores, while its leaves are added in the order of their trees.
struct LeafSums {
  enum class Kind : std::uint8_t { one_output, scalar_leaves, vector_leaves };

  Kind kind;
  double* totals;
  /// Tree t feeds `widths[t]` outputs, from `first_outputs[t]` on.
  const std::uint32_t* first_outputs;
  const std::uint32_t* widths;

  /// `value_of(t)` is the leaf that the row reaches in tree t. If the forest has any vector leaves,
  /// `values_of(t, width)` points to it instead.
  template <class ValueOf, class ValuesOf>
  [[gnu::always_inline]] void add(Range trees, const ValueOf& value_of,
                                  const ValuesOf& values_of) const {
    const LeafSums own = *this;  // so that the stores below cannot seem to change the members
    if (kind == Kind::one_output) {
      double total = *totals;
      for (std::size_t t = trees.begin; t < trees.end; ++t) total = math::sum(total, value_of(t));
      *totals = total;
    } else if (kind == Kind::scalar_leaves) {
      for (std::size_t t = trees.begin; t < trees.end; ++t)
        own.totals[own.first_outputs[t]] += value_of(t);
    } else {
      std::array<const double*, 64> leaves;
      for (std::size_t t = trees.begin; t < trees.end;) {
        const std::uint32_t first = own.first_outputs[t];
        const std::uint32_t width = own.widths[t];
        std::size_t count = 0;
        do {
          leaves[count++] = values_of(t++, width);
        } while (count < leaves.size() && t < trees.end && own.first_outputs[t] == first &&
                 own.widths[t] == width);
        add_vectors({leaves.data(), count}, width, own.totals + first);
      }
    }
  }

 private:
  /// A few outputs at a time stay in registers, while the leaves of trees that feed them go by.
  [[gnu::always_inline]] static void add_vectors(std::span<const double* const> leaves,
                                                 std::size_t width, double* totals) {
    using Pair = portable::Doubles;
    std::size_t j = 0;
    for (; j + 4 <= width; j += 4) add_outputs<Pair, 2>(leaves, j, totals);
    if (j + 2 <= width) add_outputs<Pair, 1>(leaves, j, totals);
    if (width % 2 == 1) add_outputs<double, 1>(leaves, width - 1, totals);
  }

  template <class Part, std::size_t parts>
  [[gnu::always_inline]] static void add_outputs(std::span<const double* const> leaves,
                                                 std::size_t j, double* totals) {
    using portable::load, portable::store;
    auto low = load<Part>(totals + j);
    auto high = load<Part>(totals + j + 2 * (parts - 1));
    for (const double* leaf : leaves) {
      low += load<Part>(leaf + j);
      if constexpr (parts == 2) high += load<Part>(leaf + j + 2);
    }
    store(totals + j, low);
    if constexpr (parts == 2) store(totals + j + 2, high);
  }
};

}  // namespace spinney::detail
