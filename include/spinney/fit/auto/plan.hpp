#pragma once

// What `auto_train` tries. It follows from the table's shape and the effort, never from timing.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/fit/derive/wide_table.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// What a member has beside the inputs and the statistics.
enum class View {
  plain,
  from_linear,     ///< It boosts from the linear model's scores.
  projections,     ///< Those and the linear scores, as columns.
  all_categories,  ///< The inputs that statistics otherwise replace.
};

/// One kind of booster.
struct Recipe {
  std::string name;
  View view;
  TrainOptions options;
  int bins = 127;

  [[nodiscard]] bool sees(Role role) const {
    if (role == Role::projection || role == Role::linear_score) return view == View::projections;
    return role == Role::replaced ? view == View::all_categories : role != Role::hidden;
  }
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
          .early_stopping = {.patience = 12, .min_change = 3e-4}};
}

inline Recipe bagged(Recipe recipe, double rows) {
  recipe.options.sampling.rows = rows;
  return recipe;
}

/// Deep trees of random cuts are smooth, and err quite unlike the others.
inline Recipe randomised(Recipe recipe, double l2) {
  recipe.options.tree.random_thresholds = true;
  recipe.options.tree.l2 = l2;
  return recipe;
}

/// As they are for up to 4,000 rows. Random cuts pay only while rows are scarce.
inline std::vector<Recipe> recipes_for(bool is_large, int effort) {
  const Recipe linear =
      bagged({"from linear", View::from_linear, member_options(8, 0.08, 10, 0.5)}, 0.8);
  const Recipe projections =
      randomised({"projections", View::projections, member_options(48, 0.1, 1, 0.4), 63}, 5);
  const Recipe random =
      randomised({"random thresholds", View::all_categories, member_options(64, 0.1, 1, 0.7)}, 3);
  const Recipe shallow = bagged({"shallow", View::plain, member_options(5, 0.12, 10, 0.3)}, 0.7);
  const Recipe deep{"deep", View::all_categories, member_options(24, 0.05, 10, 0.5), 255};
  const Recipe exact{"exact projections", View::projections, member_options(20, 0.06, 10, 0.35),
                     255};
  if (effort == 1) return {linear, is_large ? exact : projections};
  if (effort == 3) return {linear, projections, random, shallow, deep, exact};
  if (is_large) return {linear, deep, exact};
  return {linear, projections, random, shallow};
}

/// More rows bear larger trees and longer steps, and need fewer folds to measure a loss.
inline Plan plan_for(std::size_t rows, std::size_t features, std::size_t outputs, int effort) {
  const double size = std::sqrt(std::sqrt(math::quotient(static_cast<double>(rows), 4000)));
  const std::size_t work = rows * (features + 4 * outputs);
  const std::size_t budget = effort == 1 ? 1'000'000 : effort == 2 ? 4'000'000 : 12'000'000;
  const auto folds =
      static_cast<int>(std::clamp<std::size_t>(budget / work, 1, effort == 3 ? 10 : 5));
  Plan plan{recipes_for(rows > 10'000, effort), folds == 4 || folds == 5 ? folds : 10, folds};
  for (Recipe& recipe : plan.recipes) {
    TrainOptions& options = recipe.options;
    options.learning_rate = math::product(options.learning_rate, std::clamp(size, 1.0, 2.0));
    options.tree.max_leaves =
        static_cast<int>(math::product(options.tree.max_leaves, std::clamp(size, 1.0, 4.0)));
    // One tree serves all the classes, so each is served less often.
    if (outputs >= 8) {
      options.learning_rate = math::product(options.learning_rate, 1.5);
      options.tree.l2 = math::quotient(options.tree.l2, 4);
    }
  }
  return plan;
}

}  // namespace spinney::detail
