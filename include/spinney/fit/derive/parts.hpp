#pragma once

// A few parts of a dataset's rows. Columns that are fitted to labels are fitted on some parts, and
// give values to the others.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "spinney/fit/dealing.hpp"

namespace spinney::detail {

/// Bit p stands for part p.
using PartSet = std::uint32_t;

struct Parts {
  std::size_t count = 0;
  std::vector<std::size_t> of_row = {};
  /// A number for each row, which it shares with its copies.
  Units copies = {};

  [[nodiscard]] PartSet all() const { return (PartSet{1} << count) - 1; }
  [[nodiscard]] PartSet part_with(std::size_t row) const { return PartSet{1} << of_row[row]; }
  [[nodiscard]] bool holds(PartSet set, std::size_t row) const {
    return (set & part_with(row)) != 0;
  }

  /// The rows' weights, with 0 for those outside the set.
  [[nodiscard]] std::vector<double> weights_in(PartSet set, const Targets& targets) const {
    std::vector<double> weights(targets.rows());
    for (std::size_t row = 0; row < weights.size(); ++row)
      weights[row] = holds(set, row) ? targets.weight(row) : 0;
    return weights;
  }
};

/// `number_copies` for `data`, which was made from the other arguments. Derived columns tell apart
/// values that share a bin, such as rare categories, so the copies are found on the finest bins.
inline Units copies_by_value(const Dataset& data, const MatrixView& X, const Numbers& y,
                             DatasetOptions options, const Execution& execution) {
  Units firsts = first_equal_rows(data);
  if (std::ranges::adjacent_find(firsts, std::greater_equal<>{}) == firsts.end()) return firsts;
  options.max_bins = int{most_bins};
  options.min_rows_per_bin = 1;
  return number_copies(dataset_of(X, y, options, execution));
}

/// At most `most` parts, each with about the same share of every label.
inline Parts stratified_parts(const Targets& targets, const Units& copies, std::size_t most,
                              std::uint64_t seed) {
  const std::size_t count = std::min(count_units(copies), most);
  if (count == 1) return {1, copies, copies};
  return {count, deal(copies, labels_of_units(copies, targets), static_cast<int>(count), seed),
          copies};
}

}  // namespace spinney::detail
