#pragma once

// What `auto_train` tries. It follows from the table's shape and the effort, never from timing.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/fit/derive/wide_table.hpp"
#include "spinney/fit/derive/working_rows.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// What a member has beside the inputs and the statistics.
enum class View {
  plain,
  from_linear,     ///< It boosts from the linear model's scores.
  projections,     ///< The projections and the linear scores, as columns.
  all_categories,  ///< The inputs that statistics otherwise replace.
  searched,        ///< The formulas and crosses that a search of its own rows finds.
};

/// The most runs whose trees a model keeps.
inline constexpr std::size_t most_forests = 10;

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

/// How all the rows come to have a say in the saved trees.
enum class FinalStep {
  refit_leaves,  ///< The one fold's splits get leaves from all the rows.
  add_run,       ///< One more run trains on all the rows, and is averaged with the folds'.
  replace_runs,  ///< That run takes the place of the folds', which lack too much.
};

struct Plan {
  std::vector<Recipe> recipes;
  /// The rows are dealt into parts, and each fold holds one out.
  std::size_t parts = 5;
  std::size_t folds = 5;
  FinalStep final_step = FinalStep::add_run;
  /// Those with more than one value.
  std::size_t features = 0;
  /// About the operations in one round of one run.
  std::size_t round_work = 1;
  /// How much each class counts in choosing the blend; empty if they count alike.
  std::vector<double> class_factors = {};
};

/// The penalties and the least rows are defaults, so they follow the table's units and the loss.
inline TrainOptions member_options(int leaves, double rate, int min_rows, double features) {
  return {.learning_rate = rate,
          .tree = {.max_leaves = leaves,
                   .min_rows = Defaulted<int>::standard(min_rows),
                   .categorical = {.min_group_rows = 10,
                                   .smoothing = 5,
                                   .l2 = Defaulted<double>::standard(2)},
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
  recipe.options.tree.l2 = Defaulted<double>::standard(l2);
  return recipe;
}

/// The recipes as they are for up to 4,000 rows. Random cuts pay only while rows are scarce. Among
/// many columns, a member that tries only some at each node splits on noise. The last recipe never
/// starts from the linear model.
inline std::vector<Recipe> recipes_for(bool is_large, bool is_wide, bool searches, int effort) {
  const Recipe linear =
      bagged({"from linear", View::from_linear, member_options(8, 0.08, 10, 0.5)}, 0.8);
  const Recipe projections =
      randomised({"projections", View::projections, member_options(30, 0.1, 1, 0.4), 63}, 5);
  const Recipe random =
      randomised({"random thresholds", View::all_categories, member_options(64, 0.1, 1, 0.7)}, 3);
  const Recipe shallow = bagged({"shallow", View::plain, member_options(5, 0.12, 10, 0.3)}, 0.7);
  const Recipe deep{"deep", View::all_categories, member_options(24, 0.05, 10, 0.5), 255};
  const Recipe exact{"exact projections", View::projections, member_options(20, 0.06, 10, 0.35)};
  const Recipe searched{"searched columns", View::searched, member_options(20, 0.06, 10, 0.35)};
  const Recipe searched_random = randomised(
      {"searched columns, random thresholds", View::searched, member_options(30, 0.1, 1, 0.4), 63},
      5);
  const Recipe all_shallow{"every column, shallow", View::plain, member_options(4, 0.1, 20, 1), 63};
  const Recipe all_deep{"every column", View::all_categories, member_options(31, 0.1, 20, 1), 63};
  if (is_wide && effort == 1) return {all_shallow, all_deep};
  if (is_wide && effort == 2) return {linear, all_shallow, all_deep};
  if (is_wide) return {linear, projections, shallow, deep, all_shallow, all_deep};
  if (effort == 1) return {linear, is_large ? exact : projections};
  if (effort == 2 && !is_large) return {linear, projections, searches ? searched_random : random};
  std::vector<Recipe> recipes{linear, deep, exact};
  if (effort == 3) recipes.insert(recipes.end(), {projections, random, shallow});
  if (searches) recipes.push_back(searched);
  if (searches && effort == 3) recipes.push_back(searched_random);
  return recipes;
}

/// A class is rare if it has rows enough to be learned, but under an eighth of an even share. This
/// is the factor that lifts each class to that share, or nothing if none is rare.
inline std::vector<double> factors_for_rare_classes(const Dataset& data, const AnyLoss& loss) {
  const std::size_t classes = to_size(loss.outputs());
  if (classes == 1 || classes_of(loss.link(), classes) == 0) return {};
  std::vector<double> factors(classes);
  for (const double label : data.targets().labels) ++factors[static_cast<std::size_t>(label)];
  const double least =
      math::quotient(static_cast<double>(data.rows()), static_cast<double>(8 * classes));
  for (double& count : factors)
    count = count >= 8 && count < least ? math::quotient(least, count) : 1;
  return std::ranges::max(factors) > 1 ? factors : std::vector<double>{};
}

/// A shared tree seldom spends a split on a rare class. Where there are very many classes, `fast`
/// gives each group of them a tree.
inline Recipe tree_for_each_class(std::size_t classes) {
  Recipe recipe{"tree for each class", View::all_categories, member_options(12, 0.1, 10, 1), 255};
  recipe.options.tree.vector_leaves = false;
  recipe.options.fast = classes > 32;
  return recipe;
}

/// A member that is still improving after 150 rounds has little noise to fit, and bears longer
/// steps. Its 600 rounds then do about as much as 1,000 at one rate.
inline void hasten_long_runs(TrainOptions& options) {
  options.rounds = 600;
  options.schedule = [](int round) { return math::quotient(std::max(round, 150) + 150, 300); };
}

/// More rows bear larger trees and longer steps. A larger table gets fewer folds, to bound the
/// work.
inline Plan plan_for(const Dataset& data, const AnyLoss& loss, bool can_search, int effort) {
  const std::size_t rows = data.rows();
  const std::size_t outputs = to_size(loss.outputs());
  const std::size_t features = to_size(
      std::ranges::count_if(data.bins(), [](const FeatureBins& bins) { return bins.size() > 1; }));
  const std::size_t work = rows * (features + 4 * outputs);
  const std::size_t budget = effort == 1 ? 1'000'000 : effort == 2 ? 4'000'000 : 12'000'000;
  // Each member gets so many runs, one of which is on all the rows. The folds of the others hold
  // out at least a few hundred rows.
  const bool is_large = rows > 10'000;
  const std::size_t most_runs = (effort == 3 ? 10 : 5) + (effort == 1 ? 0 : 1);
  const std::size_t runs = std::min(std::max(budget / work, 1 + 5000 / rows), most_runs);
  const std::size_t affordable = std::max<std::size_t>(runs - 1, 1);
  const std::size_t parts = affordable >= 4 ? affordable : affordable >= 2 && effort < 3 ? 5 : 10;
  // The folds only choose the rounds and the weights, and a few thousand rows are enough for that.
  const std::size_t enough = !is_large || effort == 3 ? parts : rows > 30'000 ? 1 : 2;
  // Where rows are scarce for the columns, every one counts in telling signal from noise.
  const bool is_wide = features > 100 && 4 * features > rows;
  Plan plan{.recipes = recipes_for(is_large, is_wide, can_search && rows >= 500, effort),
            .parts = parts,
            .folds = std::min(affordable, enough),
            .final_step = runs == 1 ? FinalStep::refit_leaves
                          : is_wide ? FinalStep::replace_runs
                                    : FinalStep::add_run,
            .features = features,
            .round_work = work + 2000 * features};

  plan.class_factors = factors_for_rare_classes(data, loss);
  if (!plan.class_factors.empty()) {
    plan.recipes.push_back(tree_for_each_class(outputs));
    plan.round_work *= 1 + std::min<std::size_t>(outputs, 32) / 4;
  }

  const double size = std::sqrt(std::sqrt(math::quotient(static_cast<double>(rows), 4000)));
  for (std::uint64_t m = 0; Recipe & recipe : plan.recipes) {
    TrainOptions& options = recipe.options;
    options.sampling.seed = 64 * m++;
    options.rounds =
        static_cast<int>(std::clamp<std::size_t>(100'000'000 / plan.round_work, 1000, 5000));
    options.learning_rate = math::product(options.learning_rate, std::clamp(size, 1.0, 2.0));
    if (is_large && runs > 1) hasten_long_runs(options);  // refitted leaves need one rate
    TreeOptions& tree = options.tree;
    tree.max_leaves = static_cast<int>(math::product(tree.max_leaves, std::clamp(size, 1.0, 4.0)));
    // One tree serves all the classes, so each is served less often.
    if (outputs >= 8 && tree.vector_leaves) {
      options.learning_rate = math::product(options.learning_rate, 1.5);
      tree.l2 = Defaulted<double>::standard(math::quotient(tree.l2, 4));
    }
    // A leaf's median or quantile must not be that of one wild label.
    const int least = is_robust(erased(loss)) ? 10 : 1;
    const int most = static_cast<int>(std::clamp<std::size_t>(rows / 8, 3, 20));
    tree.min_rows =
        Defaulted<int>::standard(std::min(std::max(tree.min_rows.value(), least), most));
  }
  return plan;
}

}  // namespace spinney::detail
