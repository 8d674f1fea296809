#pragma once

// What `auto_train` tries. It follows from the table's shape and the effort, never from timing.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/boost/options.hpp"

namespace spinney::detail {

/// One kind of booster.
struct Recipe {
  std::string name;
  TrainOptions options;
  int bins = 127;
  /// Whether its trees see the projections and the linear scores, beside the inputs and statistics.
  bool sees_projections = false;
  /// Whether it boosts from the linear model's scores.
  bool starts_linear = false;
};

struct Plan {
  std::vector<Recipe> recipes;
  /// The rows are dealt into parts, and each fold holds one out.
  int parts = 5;
  int folds = 5;
};

inline TrainOptions member_options(int leaves, double rate, int min_rows, double features) {
  return {.rounds = 1000,
          .learning_rate = rate,
          .tree = {.max_leaves = leaves,
                   .min_rows = min_rows,
                   .categorical = {.min_group_rows = 10, .smoothing = 5, .l2 = 2},
                   .vector_leaves = true},
          .sampling = {.method = RowSampling::uniform, .features_per_node = features},
          .early_stopping = {.patience = 20}};
}

inline Plan plan_for(std::size_t /*rows*/, std::size_t /*features*/, std::size_t /*outputs*/,
                     int effort) {
  Recipe linear{"from linear", member_options(8, 0.08, 10, 0.5), 127, false, true};
  linear.options.sampling.rows = 0.8;
  Recipe projections{"projections", member_options(48, 0.1, 1, 0.4), 63, true};
  projections.options.tree.random_thresholds = true;
  projections.options.tree.l2 = 5;
  if (effort == 1) return {{linear, projections}};
  Recipe random{"random thresholds", member_options(64, 0.1, 1, 0.7)};
  random.options.tree.random_thresholds = true;
  random.options.tree.l2 = 3;
  Recipe shallow{"shallow", member_options(5, 0.12, 10, 0.3)};
  shallow.options.sampling.rows = 0.7;
  return {{linear, projections, random, shallow}};
}

}  // namespace spinney::detail
