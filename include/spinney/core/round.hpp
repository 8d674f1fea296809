#pragma once

// Gradient boosting. Binned rows, a loss and settings go in, and trees come out.

#include <cstddef>
#include <memory>
#include <span>

#include "spinney/core/round/round_builder.hpp"

namespace spinney::detail {

/// Decides a round's trees, once its gradients are known.
using PlanTrees = Callback<std::span<const TreePlan>(const GradientTable&)>;

class Round {
 public:
  /// All that the tables refer to must outlive it.
  Round(const RoundTables& tables, const Execution& execution, Workers& workers)
      : tables_(tables), builder_(make_round_builder(tables, execution, workers)) {}

  /// One round. Its trees all start from the same scores, so none depends on another.
  std::vector<GrownTree> run(std::size_t number, PlanTrees plan_trees) {
    // 1. For every row and output, g and h: the loss's first two derivatives at the score.
    tables_.gradients.compute(tables_.objective, tables_.scores, number,
                              tables_.settings.link_in_floats);
    return run_on_gradients(plan_trees);
  }

  /// The rest of a round, once the table holds its g and h.
  std::vector<GrownTree> run_on_gradients(PlanTrees plan_trees) {
    // 2. A plan for each output's tree. In the textbook, each sees all the rows and features.
    const std::span<const TreePlan> plans = plan_trees(tables_.gradients);
    // 3. Each tree makes the splits with the greatest gain,
    //        G_L^2 / (H_L + l2) + G_R^2 / (H_R + l2) - G^2 / (H + l2).
    // 4. Each leaf takes the step w = -G / (H + l2), and its rows' scores move by the rate times w.
    return builder_->grow(plans);
  }

 private:
  RoundTables tables_;
  std::unique_ptr<RoundBuilder> builder_;
};

}  // namespace spinney::detail
