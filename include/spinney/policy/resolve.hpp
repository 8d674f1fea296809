#pragma once

// From options to the core's settings, once. A value that the user gave is used as it is.

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "spinney/policy/fast.hpp"
#include "spinney/policy/options.hpp"
#include "spinney/policy/row_hessian.hpp"

namespace spinney::detail {

/// A leaf that is refitted to an outer quantile needs more than one row beyond that level, or its
/// step would be that of its most extreme label. A small table still gets room for a few leaves.
inline int rows_for_quantile(double level, std::size_t table_rows) {
  const double needed = std::ceil(math::quotient(1.5, std::min(level, 1 - level))) + 1;
  return static_cast<int>(std::min(needed, 0.25 * static_cast<double>(table_rows)));
}

[[gnu::cold]] inline TreeSettings resolve(const TreeOptions& options,
                                          const TrainingLoss& objective) {
  const ErasedLoss& loss = objective.loss();
  const RowHessian row = row_hessian_of(objective, options);
  const auto scaled = [](const Defaulted<double>& option, double factor) {
    return option.given_or(math::product(option, factor));
  };
  TreeSettings tree = settings_of(options);
  // Leaves that are refitted need no penalty, and it would hide splits of small gain.
  tree.solver.l2 = scaled(options.l2, loss.refits_leaves() ? 0 : row.unit);
  tree.min_hessian = scaled(options.min_hessian, row.unit);
  tree.categories.l2 = scaled(options.categorical.l2, row.unit);
  tree.categories.smoothing = math::product(options.categorical.smoothing, row.unit);
  tree.max_row_hessian =
      options.min_rows_by_hessian.value_or(loss.min_rows_by_hessian) ? row.most : 0;
  return tree;
}

/// `schema` describes the binned columns.
[[gnu::cold]] inline Settings resolve(const TrainOptions& options, const TrainingLoss& objective,
                                      const Schema& schema) {
  const SamplingOptions& sampling = options.sampling;
  return {.tree = resolve(options.tree, objective),
          .sampling = {sampling.features_per_tree, sampling.features_per_node, sampling.seed},
          .trends = trends_of(options.constraints, schema),
          .interactions = interactions_of(options.constraints, schema.features.size()),
          .tree_outputs = outputs_by_tree(options, objective),
          .link_in_floats = options.fast};
}

}  // namespace spinney::detail
