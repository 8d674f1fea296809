#pragma once

// Columns that a model computes from its inputs, for its trees to split on. derive/ chooses them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/math/key.hpp"
#include "spinney/base/math/math.hpp"
#include "spinney/base/range.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// How a column follows from its sources x and its numbers n. The values are the file format's.
/// The numbers of a sum or a product, and perhaps of a ratio or a quotient, end with a usual value
/// of each source, from which SHAP values are shared.
enum class Derivation : std::uint8_t {
  standard = 0,  ///< (clamp(x, n[0], n[1]) - n[2]) * n[3], or 0 if x is missing.
  linear = 1,    ///< n.back() + n[0] x[0] + n[1] x[1] + ..., summed in that order.
  ratio = 2,     ///< x[0] / x[1]
  lookup = 3,    ///< The number at the place of the sources' key in `keys`, or else n.back().
  product = 4,   ///< x[0] * x[1]
  sum = 5,       ///< x[0] + n[0] x[1]
  quotient = 6,  ///< x[0] / (x[1] + 0), which takes -0 for 0, as trees and sparse input do.
};

/// A model's columns are its inputs and then its derived columns. A derived one is numeric.
struct DerivedColumn {
  /// It is only shown to people, as in "mean(city)".
  std::string name = {};
  Derivation kind = Derivation::linear;
  /// Earlier columns.
  std::vector<std::uint32_t> sources = {};
  std::vector<double> numbers = {};
  /// For a lookup, in rising order: the code of one source, or 2^32 * the first of two + the
  /// second. A value is truncated to give its code; a missing or impossible one has `no_category`.
  std::vector<std::uint64_t> keys = {};

  bool operator==(const DerivedColumn&) const = default;
};

inline constexpr std::uint64_t no_category = max_category_code + 1;

/// The most columns, inputs included, of a model that derives any: a row of them is on the stack.
inline constexpr std::size_t max_columns_with_derived = 4096;

namespace detail {

inline std::uint64_t category_key(double x) {
  if (math::is_nan(x) || x <= -1 || x >= no_category) return no_category;
  return static_cast<std::uint64_t>(static_cast<std::int32_t>(x));
}

/// The key of row `i`, whose column j is at `table[j * stride + i]`.
inline std::uint64_t key_of(std::span<const std::uint32_t> sources, const double* table,
                            std::size_t stride, std::size_t i) {
  std::uint64_t key = 0;
  for (const std::uint32_t j : sources) key = key << 32 | category_key(table[j * stride + i]);
  return key;
}

/// `keys.size()` if it is not there.
inline std::size_t place_of_key(std::span<const std::uint64_t> keys, std::uint64_t key) {
  if (key < keys.size() && keys[key] == key) return key;  // as when every code was seen
  const std::size_t place = count_below(keys, key);
  return place < keys.size() && keys[place] == key ? place : keys.size();
}

/// Fills `out` for `rows` rows, from a table whose column j starts at `table[j * stride]`.
[[gnu::always_inline]] inline void derive(const DerivedColumn& column, const double* table,
                                          std::size_t stride, std::size_t rows, double* out) {
  const std::vector<double>& n = column.numbers;
  const auto source = [&](std::size_t s) { return table + column.sources[s] * stride; };
  switch (column.kind) {
    case Derivation::standard:
      for (std::size_t i = 0; i < rows; ++i) {
        const double x = source(0)[i];
        out[i] =
            math::is_nan(x) ? 0 : math::product(math::sum(std::clamp(x, n[0], n[1]), -n[2]), n[3]);
      }
      return;
    case Derivation::linear:
      for (std::size_t i = 0; i < rows; ++i) {
        double total = n.back();
        for (std::size_t s = 0; s + 1 < n.size(); ++s)
          total = math::sum(total, math::product(n[s], source(s)[i]));
        out[i] = total;
      }
      return;
    case Derivation::ratio:
      for (std::size_t i = 0; i < rows; ++i) out[i] = math::quotient(source(0)[i], source(1)[i]);
      return;
    case Derivation::quotient:
      for (std::size_t i = 0; i < rows; ++i)
        out[i] = math::quotient(source(0)[i], math::sum(source(1)[i], 0));
      return;
    case Derivation::product:
      for (std::size_t i = 0; i < rows; ++i) out[i] = math::product(source(0)[i], source(1)[i]);
      return;
    case Derivation::sum:
      for (std::size_t i = 0; i < rows; ++i)
        out[i] = math::sum(source(0)[i], math::product(n[0], source(1)[i]));
      return;
    case Derivation::lookup:
      for (std::size_t i = 0; i < rows; ++i)
        out[i] = n[place_of_key(column.keys, key_of(column.sources, table, stride, i))];
  }
}

/// Completes a table whose first `inputs` columns are filled.
inline void derive_columns(std::span<const DerivedColumn> derived, std::size_t inputs,
                           double* table, std::size_t stride, std::size_t rows) {
  double* out = table + inputs * stride;
  for (std::size_t d = 0; d < derived.size(); ++d)
    derive(derived[d], table, stride, rows, out + d * stride);
}

/// `derive_columns` for one row.
inline void derive_row(std::span<const DerivedColumn> derived, std::size_t inputs, double* row) {
  for (std::size_t d = 0; d < derived.size(); ++d) derive(derived[d], row, 1, 1, row + inputs + d);
}

}  // namespace detail
}  // namespace spinney
