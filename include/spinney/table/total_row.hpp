#pragma once

// Finds the "Total" row that a spreadsheet puts under a table. Its label is so far from the rest
// that a model trained on it is worse than none.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "spinney/base/math/math.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

/// A run of labels, seen from the one of greatest magnitude.
struct LabelRun {
  std::size_t rows = 0;
  std::size_t top_row = 0;
  double top = 0;
  double runner_up = 0;  // the greatest magnitude among the others
  double before = 0;     // the sums of the labels on each side of the top one
  double after = 0;

  void append(const LabelRun& next) {
    if (std::abs(next.top) > std::abs(top)) {
      *this = {rows,
               rows + next.top_row,
               next.top,
               std::max(std::abs(top), next.runner_up),
               before + top + after + next.before,
               next.after};
    } else {
      runner_up = std::max(runner_up, std::abs(next.top));
      after += next.before + next.top + next.after;
    }
    rows += next.rows;
  }

  /// A total is the sum of the other labels, and stands out from them, unlike the last of 1, 1,
  /// 2, 4. At either end of the table the match may be off by a spreadsheet's rounding. Elsewhere,
  /// as in a sorted table or above a row of means, there are many more places for a coincidence, so
  /// the match must be exact.
  [[nodiscard]] bool top_is_total() const {
    if (rows < 10 || std::abs(top) <= runner_up || !math::is_finite(top)) return false;
    const auto equals = [&](double sum, double slack) {
      return std::abs(top - sum) <= math::product(slack, std::abs(top));
    };
    const bool is_last = top_row + 1 == rows;
    const bool stands_out = std::abs(top) > (rows < 100 ? 4 : 2) * runner_up;
    if ((is_last || top_row == 0) && stands_out && equals(before + after, 1e-3)) return true;
    // Subtotals count each label a second time.
    if (is_last && std::abs(top) > 10 && equals(before / 2, 1e-9)) return true;
    return std::abs(top) > 8 * runner_up && (equals(before, 1e-9) || equals(before + after, 1e-9));
  }
};

/// The row whose label is the total of the others', if this rank holds one. Rows of weight 0 have
/// no part in it.
inline std::optional<std::size_t> total_row(std::span<const double> labels, const Shards& shards,
                                            std::span<const double> weights = {}) {
  LabelRun own;
  for (std::size_t row = 0; row < labels.size(); ++row)
    own.append({.rows = 1, .top = weights.empty() || weights[row] != 0 ? labels[row] : 0});
  LabelRun all;
  std::size_t first_row = 0;
  for (std::size_t rank = 0; const LabelRun& run : shards.join(std::vector{own})) {
    if (rank++ == shards.own()) first_row = all.rows;
    all.append(run);
  }
  if (!all.top_is_total() || all.top_row - first_row >= labels.size()) return {};
  return all.top_row - first_row;
}

inline constexpr const char* total_row_problem =
    "its label is the sum of the others, so this row is a total; remove it";

/// For the rows that a caller gives, and not for parts of them, in which a match is a coincidence.
inline void refuse_total_row(const Targets& targets) {
  const auto row = total_row(targets.column(0).labels, targets.shards, targets.weights);
  if (row) fail(ErrorCode::invalid_data, "row ", *row, ": ", total_row_problem);
}

}  // namespace spinney::detail
