#pragma once

// One member of `auto_train` on each of its folds.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/auto/member_data.hpp"
#include "spinney/fit/fold_runs.hpp"
#include "spinney/fit/scores_of.hpp"

namespace spinney::detail {

/// What a member leaves of one fold.
struct MemberFold {
  /// The kept trees, on the member's own columns.
  Forest forest;
  /// The held-out rows' raw scores, output by output.
  std::vector<double> scores;
  std::vector<Warning> warnings;
  /// Its weight among the member's forests. At 0 it only measures.
  double weight = 1;
  /// These follow the member's other columns.
  SearchedColumns searched = {};
};

struct TrainedMember {
  Recipe recipe;
  int rounds = 0;
  Stop stop = Stop::finished;
  /// One for each fold, and then the run that has seen all the rows, unless that was cancelled.
  std::vector<MemberFold> folds = {};
};

class MemberRuns final : public FoldRuns {
 public:
  /// It runs on `folds`, which stand from `first_training` on among the plan's trainings, and
  /// stops by `criterion`. The references must outlive it.
  MemberRuns(const Recipe& recipe, const MemberData& data, const Metric& criterion,
             double constant_loss, std::span<const Fold> folds, std::size_t first_training,
             int wave_rounds, const Execution& execution)
      : FoldRuns(folds.size(), StoppingRule(recipe.options, false, 8), wave_rounds, {}),
        data_(data),
        criterion_(criterion),
        constant_loss_(constant_loss),
        folds_(folds),
        first_training_(first_training),
        execution_(execution),
        held_out_(folds.size()),
        member_{recipe} {
    member_.folds.resize(folds.size());
  }

  /// A guess, since no one knows when a member will stop.
  [[nodiscard]] double share_done() const {
    const double done = rule().done();
    return rule().is_over() ? 1
                            : std::max(done / (done + 200), done / member_.recipe.options.rounds);
  }

  TrainedMember take() && {
    member_.rounds = kept_rounds();
    member_.stop = rule().ending().stop;
    return std::move(member_);
  }

 private:
  /// The model has more rows than a fold and averages out its noise, so more rounds than the best
  /// pay: those that ran, up to half as many again.
  [[nodiscard]] int kept_rounds() const {
    const Ending ending = rule().ending();
    return std::min(ending.rounds_run, ending.kept_rounds + ending.kept_rounds / 2);
  }

  Run start(std::size_t fold) override {
    const Recipe& recipe = member_.recipe;
    const Dataset all =
        data_.dataset(recipe, first_training_ + fold, member_.folds[fold].searched, execution_);
    if (is_measured(fold)) held_out_[fold].push_back(all.subset(folds_[fold].held_out, execution_));
    return {all.subset(folds_[fold].training, execution_), held_out_[fold], data_.loss(),
            data_.options(recipe, first_training_ + fold), {criterion_},    execution_};
  }

  void finish(std::size_t fold, Run run) override {
    MemberFold& result = member_.folds[fold];
    result.warnings = run.booster().warnings();
    result.forest = std::move(run.booster()).take_forest();
    keep_first_rounds(result.forest, to_size(kept_rounds()));
    for (const Dataset& held_out : std::exchange(held_out_[fold], {}))
      result.scores = scores_of(held_out, result.forest, execution_);
  }

  [[nodiscard]] bool is_measured(std::size_t fold) const override {
    return !folds_[fold].held_out.empty();
  }

  /// A logarithm makes `min_change` a share: of the loss or, where a wild label may swell that, of
  /// its fall since the first round. A fiftieth of the constant's loss is added, so that a loss
  /// which falls towards 0 stops too.
  double point_for(double mean) override {
    if (!first_mean_) first_mean_ = mean;
    if (is_robust(erased(data_.loss())))
      return math::product(-3, math::log(std::max(*first_mean_ - mean, 0.0)));
    return math::log(std::max(mean + math::product(0.02, constant_loss_), 0.0));
  }

  const MemberData& data_;
  const Metric& criterion_;
  double constant_loss_;
  std::span<const Fold> folds_;
  std::size_t first_training_;
  const Execution& execution_;
  /// One dataset for each fold that is measured and has not finished.
  std::vector<std::vector<Dataset>> held_out_;
  std::optional<double> first_mean_;
  TrainedMember member_;
};

}  // namespace spinney::detail
