#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/policy/output_mix.hpp"
#include "spinney/policy/resolve.hpp"

namespace spinney::detail {

/// Decides each tree of a round: its outputs, its limits, its rows and its features.
class RoundPlanner {
 public:
  /// The arguments must outlive it.
  [[gnu::cold]] RoundPlanner(const TrainOptions& options, const Settings& settings,
                             const TrainingLoss& objective, Workers& workers)
      : options_(options),
        settings_(settings),
        objective_(objective),
        workers_(workers),
        row_budget_(objective.rows(), options),
        feature_turns_(objective.rows(), options) {}

  /// How often a round takes fresh gradients and grows trees on them. The textbook does once.
  [[nodiscard]] std::size_t steps_in(std::size_t round) const {
    std::size_t most = 1;
    for (const Range outputs : settings_.tree_outputs)
      most = std::max(most, steps_of(outputs, round));
    return most;
  }

  /// For a step of a round, whose earlier steps are in the forest. `follows_loss` is false for the
  /// caller's own gradients. The plans last until the next call.
  std::span<const TreePlan> plan(const Forest& forest, std::size_t round, std::size_t step,
                                 const GradientTable& gradients, double learning_rate,
                                 bool follows_loss) {
    const std::span<const std::uint8_t> features =
        feature_turns_.for_next_step(forest, settings_.tree_outputs.size());
    // With weights, the first round looks at every row, so that none is lost without a warning.
    const bool is_strict = forest.trees.empty() && objective_.has_weights();
    const TreeSettings& tree = settings_.tree;
    plans_.clear();
    for (const Range outputs : settings_.tree_outputs) {
      if (step >= steps_of(outputs, round)) continue;
      plans_.push_back(
          {.index = forest.trees.size() + plans_.size(),
           .outputs = outputs,
           .mix = {},
           .tree = tree,
           .learning_rate = learning_rate,
           .row_share = 1,
           .draws_evenly =
               options_.sampling.rows < 1 && options_.sampling.method == RowSampling::uniform,
           .solves_on_all_rows = options_.sampling.rows == 1,
           .features = features,
           .negligible_hessian = is_strict ? 0 : std::max(tree.solver.l2, tree.min_hessian),
           .follows_loss = follows_loss,
           .shrinks_weak_leaves = options_.fast && is_late(round, learning_rate)});
      TreePlan& plan = plans_.back();
      fit_limits(plan, gradients);
      Magnitudes total = gradients.total(plan.outputs.begin);
      if (plan.outputs.size() > 1) {
        const RandomStream random(settings_.sampling.seed, Purpose::sketch, plan.index);
        plan.mix = mix_outputs(plan.outputs, gradients, forest.link, tree.solver.l2, random);
        total = gradients.bound_of_mix(plan);
        total.gradient = math::product(total.gradient, 0.6);  // the outputs' g partly cancel
      }
      plan.row_share = row_budget_.share(forest, outputs.begin, total);
    }
    return plans_;
  }

 private:
  [[nodiscard]] std::size_t steps_of(Range outputs, std::size_t round) const {
    if (outputs.size() == 1 || options_.tree.vector_leaves) return 1;
    return steps_of_shared_tree(round, outputs.size());
  }

  /// A shared tree gets the most rows and the least hessian that any of its outputs asks for.
  void fit_limits(TreePlan& plan, const GradientTable& gradients) const {
    const BinnedRows& data = objective_.rows();
    const std::vector<double>& levels = objective_.loss().leaf_quantiles;
    TreeSettings& tree = plan.tree;
    for (std::size_t k = plan.outputs.begin; k < plan.outputs.end; ++k) {
      if (!levels.empty() && !options_.tree.min_rows.is_given())
        tree.min_rows = std::max(tree.min_rows, rows_for_quantile(levels[k], data.total_rows()));
      tree.max_row_hessian =
          within_dispersion(tree.max_row_hessian, gradients.of_output(k), data.row_data, workers_);
    }
  }

  const TrainOptions& options_;
  const Settings& settings_;
  const TrainingLoss& objective_;
  Workers& workers_;
  RowBudget row_budget_;
  FeatureTurns feature_turns_;
  std::vector<TreePlan> plans_;
};

}  // namespace spinney::detail
