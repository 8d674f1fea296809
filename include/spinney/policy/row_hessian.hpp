#pragma once

// How much hessian a row stands for, for the options that are stated in rows or in hessians.
//
// The default penalties suppose that a row weighs about 1, and that a count is at least 1. Where a
// typical row has far less, they are scaled to it, so that units do not decide what is
// learned.
//
// Under a log link, leaves of rows whose mean is near 0 overfit, so a limit of n rows also asks for
// the hessian of n average rows. That alone would stop any small mean from being told from a large
// one. So a row is never asked for more than
//   - a row with a low, positive label has once it is fitted, since a leaf of those is evidence;
//   - the dispersion, mean(g^2 / h): a leaf with n times that knows its step to within 1/sqrt(n).
// If no label is 0 then no mean is drawn towards 0, and nothing is asked.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/core/round/training_loss.hpp"
#include "spinney/policy/tree_options.hpp"

namespace spinney::detail {

/// The least h over the outputs, each with a mean that equals its label.
inline double fitted_hessian(const ErasedLoss& loss, std::span<const double> labels) {
  constexpr std::size_t stride = 32;
  std::vector<double> scores(labels.size() * stride);
  std::vector<double> scratch(scores.size());
  std::vector<Derivatives> out(scores.size());
  for (std::size_t k = 0; k < labels.size(); ++k) scores[k * stride] = math::log(labels[k]);
  loss.derive({scores.data(), stride, labels.first(1), 1, Isa::portable, scratch.data(), out.data(),
               stride});
  double least = math::infinity;
  for (std::size_t k = 0; k < labels.size(); ++k) least = std::min(least, out[k * stride].hessian);
  return least;
}

struct RowHessian {
  /// That of a typical row, to which the default penalties are scaled.
  double unit = 1;
  /// Where rows count by their hessians, no more than this is asked of each.
  double most = math::infinity;
};

[[gnu::cold]] inline RowHessian row_hessian_of(const TrainingLoss& objective,
                                               const TreeOptions& options) {
  const ErasedLoss& loss = objective.loss();
  const Targets targets = objective.targets();
  const auto rows = static_cast<double>(objective.rows().total_rows());
  const double weight = math::quotient(objective.total_weight(), rows);
  RowHessian row{weight};
  if (loss.link == Link::exp && loss.min_rows_by_hessian && loss.targets == loss.outputs &&
      !loss.takes_span()) {
    std::vector<double> typical(targets.columns, 1);
    std::vector<double> low(targets.columns, 1);
    bool has_zeros = false;
    for (std::size_t k = 0; k < targets.columns; ++k) {
      const Targets own = targets.column(k);
      const double positive = own.mean([](double label) { return label > 0 ? 1 : 0; });
      if (positive == 0) continue;
      low[k] = typical[k] = math::quotient(own.mean_label(), positive);
      if (positive == 1) continue;
      has_zeros = true;
      const double zeros = 1 - positive;
      const double label = own.quantile(zeros + math::product(std::min(0.1, zeros), positive));
      if (label > 0) low[k] = label;
    }
    row.unit = math::product(weight, fitted_hessian(loss, typical));
    if (!options.min_rows_by_hessian) {
      row.most = has_zeros ? math::product(weight, fitted_hessian(loss, low)) : 0;
    }
  }
  if (!(row.unit < 0.25)) row.unit = 1;
  return row;
}

/// The lesser of `most` and the dispersion of the rows.
inline double within_dispersion(double most, std::span<const RowGradient> rows,
                                const RowData& row_data, Workers& workers) {
  if (most == 0 || !math::is_finite(most)) return most;
  // The terms are whole units, so any sum that is below `enough` is exact.
  const auto count = static_cast<double>(row_data.place.total);
  const double enough = math::product(most, count);
  const double anchor = FixedPoint({enough, 0}, 1).gradient_anchor;
  constexpr std::size_t block_rows = 1 << 13;
  std::vector<double> sums(ceil_div(rows.size(), block_rows));
  workers.run_blocks(rows.size(), block_rows, [&](Range block, std::size_t) {
    double sum = 0;
    for (std::size_t i = block.begin; i < block.end && sum < enough; ++i) {
      const auto [g, h] = rows[i];
      if (h > 0) sum += FixedPoint::round(math::quotient(double{g} * g, h), anchor);
    }
    sums[block.begin / block_rows] = sum;
  });
  double total = 0;
  for (const double sum : row_data.shards.join(std::move(sums))) total += sum;
  return total < enough ? math::quotient(total, count) : most;
}

}  // namespace spinney::detail
