#pragma once

// The steps of `auto_train`: plan the folds, derive columns, train the members, blend them, give
// all the rows a say, and merge the trees within the budget.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "spinney/fit/auto/budget.hpp"

namespace spinney::detail {

/// The blend with no trees, and its loss on all the rows.
struct Constant {
  Forest forest;
  double loss;
};

inline Constant best_constant(const Dataset& data, const AnyLoss& loss, const AutoOptions& options,
                              const Execution& execution) {
  Booster booster(data, loss, {.constraints = options.constraints}, execution);
  booster.watch(data);
  const double value = booster.evaluate()[0];
  Forest forest = std::move(booster).take_forest();
  set_origin(forest, {.method = TrainingMethod::blend,
                      .own_loss = loss.name(),
                      .has_offsets = origin_of(forest).has_offsets});
  return {std::move(forest), value};
}

class Portfolio {
 public:
  /// `raw` was made from `X`, `y` and `given`. The references must outlive this.
  Portfolio(const MatrixView& X, const Numbers& y, const DatasetOptions& given, const Dataset& raw,
            const AnyLoss& loss, const AutoOptions& options, const Execution& execution)
      : X_(X),
        given_(given),
        raw_(raw),
        loss_(loss),
        options_(options),
        execution_(execution),
        workers_(execution),
        constant_(best_constant(raw, loss, options, execution)),
        criterion_(is_robust(erased(loss))
                       ? ExcessLoss{&erased(loss), constant_.forest.start_scores}
                       : loss.metric()),
        data_(X, y, given, raw, loss, options),
        plan_(plan_for(raw, loss, data_.can_search(), options.effort)),
        folds_(FoldPlanner(raw, loss, options, plan_, data_.find_copies(execution)).take()),
        held_out_(held_out_rows(raw, folds_, execution)),
        outcome_{raw, held_out_, options, folds_.folds.size()} {
    if (options.interval > 0) check_can_calibrate(held_out_, options.interval);
    if (options.max_bytes > 0) check_budget();
  }

  AutoFit run() && {
    try {
      data_.derive_columns(folds_, workers_);
    } catch (const Cancelled&) {
      is_cancelled_ = true;
      ModelDraft constant = constant_alone();
      constant.members[0].stop = Stop::cancelled;
      return finish(std::move(constant), constant_.loss, {});
    }
    std::vector<TrainedMember> members = train(plan_.recipes, folds_.folds, 0, 0, share_of_folds);
    const OutOfFold scores(held_out_, loss_, folds_, members, workers_);
    std::vector<double> weights = choose_weights(scores, criterion_, plan_.class_factors);
    keep_rare_classes(scores, plan_.class_factors, weights);
    const double flat =
        weight_of_constant(scores, weights, loss_, raw_, folds_.parts.copies, plan_.features);
    for (double& weight : weights) weight *= 1 - flat;
    weights[scores.constant()] = flat;

    std::vector<Warning> warnings = warnings_of(members);
    folds_.final_step == FinalStep::refit_leaves ? refit_leaves(members, weights)
                                                 : train_on_all_rows(members, weights);
    ModelDraft chosen = choose_model(members, scores, weights);
    if (chosen.forest.trees.empty() && !is_cancelled_) {
      warn(warnings, WarningCode::no_split,
           flat == 1 ? "no member beats a constant by more than the folds' noise"
                     : "no trees that fit in option max_bytes beat a constant",
           ", so every row gets the same prediction");
    }
    const double loss = scores.own_loss(chosen.scores);
    return finish(std::move(chosen), loss, std::move(warnings));
  }

 private:
  /// The progress at which the folds are done.
  static constexpr double share_of_folds = 0.8;

  /// Trains the members side by side. The progress runs from `from` to `to`.
  std::vector<TrainedMember> train(std::span<const Recipe> recipes, std::span<const Fold> folds,
                                   std::size_t first_training, double from, double to) {
    // Where there are too few runs to fill the threads and each can use several, they take turns.
    const std::size_t runs = recipes.size() * folds.size();
    const bool side_by_side = runs >= 2 * workers_.count() || raw_.rows() < 50'000;
    Execution each = execution_;
    each.histogram_bytes /= runs;
    if (side_by_side) {
      // A caller's executor need not allow one job to start others.
      each.threads =
          each.executor ? 1 : static_cast<int>(std::max<std::size_t>(workers_.count() / runs, 1));
      each.executor = {};
    }
    // A wave is short enough for a prompt answer to a cancel.
    const auto wave =
        static_cast<int>(std::clamp<std::size_t>(200'000'000 / (runs * plan_.round_work), 1, 100));

    std::deque<MemberRuns> members;
    std::vector<FoldRuns*> all;
    for (const Recipe& recipe : recipes)
      all.push_back(&members.emplace_back(recipe, data_, criterion_, constant_.loss, folds,
                                          first_training, wave, each));
    is_cancelled_ = !FoldRuns::train(all, workers_, side_by_side ? workers_.count() : 1, [&] {
      double total = 0;
      for (const MemberRuns& member : members) total += member.share_done();
      return keep_training(from + total / static_cast<double>(members.size()) * (to - from));
    });
    std::vector<TrainedMember> trained;
    trained.reserve(members.size());
    for (MemberRuns& member : members) trained.push_back(std::move(member).take());
    return trained;
  }

  [[nodiscard]] bool keep_going(double share_done) const {
    return !options_.keep_going || options_.keep_going(share_done);
  }

  /// Under a budget, the second half of the progress is for meeting it.
  [[nodiscard]] bool keep_training(double share_done) const {
    return keep_going(options_.max_bytes > 0 ? share_done / 2 : share_done);
  }

  /// Trains on all the rows, for the rounds that the folds chose. If that is cancelled, the folds'
  /// trees stay.
  void train_on_all_rows(std::vector<TrainedMember>& members, std::span<const double> weights) {
    std::vector<Recipe> chosen;
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (weights[m] == 0) continue;
      TrainOptions& options = chosen.emplace_back(members[m].recipe).options;
      options.rounds = members[m].rounds;
      options.early_stopping = {};
    }
    if (chosen.empty() || is_cancelled_) return;
    Fold whole;
    for (std::size_t row = 0; row < raw_.rows(); ++row)
      whole.training.push_back(raw_.input_row(row));
    std::vector<TrainedMember> again =
        train(chosen, {&whole, 1}, folds_.folds.size(), share_of_folds, 1);
    for (std::size_t m = 0, next = 0; m < members.size() && !is_cancelled_; ++m) {
      if (weights[m] == 0) continue;
      for (MemberFold& fold : members[m].folds)
        fold.weight = folds_.final_step == FinalStep::replace_runs ? 0 : 1;
      members[m].folds.emplace_back(std::move(again[next++].folds[0])).weight = 2;
    }
  }

  void refit_leaves(std::vector<TrainedMember>& members, std::span<const double> weights) {
    for (std::size_t m = 0; m < members.size() && !is_cancelled_; ++m) {
      if (weights[m] == 0) continue;
      const double done = static_cast<double>(m) / static_cast<double>(members.size());
      MemberFold refitted = members[m].folds[0];
      is_cancelled_ = !data_.refit_leaves(
          members[m].recipe, refitted.searched, refitted.forest, execution_, workers_,
          [&] { return keep_training(share_of_folds + done * (1 - share_of_folds)); });
      if (is_cancelled_) return;
      members[m].folds[0].weight = 0;
      members[m].folds.push_back(std::move(refitted));
    }
  }

  /// Keeps only the warnings that the caller can act on, since the members' options are not theirs.
  [[nodiscard]] std::vector<Warning> warnings_of(std::span<const TrainedMember> members) const {
    std::vector<Warning> found = folds_.warnings;
    for (const TrainedMember& member : members) {
      for (const Warning& warning : member.folds[0].warnings) {
        const WarningCode code = warning.code;
        if ((code == WarningCode::unresolved_rows || code == WarningCode::small_delta) &&
            std::ranges::count(found, code, &Warning::code) == 0)
          found.push_back(warning);
      }
    }
    return found;
  }

  ModelDraft choose_model(std::span<const TrainedMember> members, const OutOfFold& scores,
                          std::span<const double> weights) {
    std::vector<double> losses(weights.size());
    for (std::size_t m = 0; m < losses.size(); ++m)
      losses[m] = scores.measure(loss_.metric(), scores.alone(m));
    const auto members_for = [&](std::span<const double> own) {
      std::vector<AutoMember> listed(members.size());
      for (std::size_t m = 0; m < members.size(); ++m)
        listed[m] = {members[m].recipe.name, own[m], members[m].rounds, losses[m], members[m].stop};
      if (own.back() > 0) listed.push_back({"constant", own.back(), 0, losses.back()});
      return listed;
    };
    const auto judge = [&](std::vector<double> own) {
      return scores.measure_scores(criterion_, std::move(own), plan_.class_factors);
    };
    const auto at_share = [&](double share) {
      is_cancelled_ = is_cancelled_ || !keep_going(0.5 + share / 2);
      return !is_cancelled_;
    };
    outcome_.rounding = rounding_for(loss_.link(), held_out_.targets(), scores.blended(weights));
    const MemberForests forests(members, data_, constant_.forest);
    const Budget budget{X_,       given_,     constant_.forest, folds_, forests, scores,
                        outcome_, execution_, members_for,      judge,  at_share};
    if (options_.max_bytes == 0) return budget.blend_of(weights, most_forests);
    ModelDraft best =
        budget.best_within(weights, budget.blend_of(scores.alone(scores.constant()), 0));
    if (!is_cancelled_) (void)keep_going(1);  // it is too late to cancel
    return best;
  }

  /// The constant, as it is known before any member has trained.
  [[nodiscard]] ModelDraft constant_alone() const {
    return {constant_.forest,
            {{"constant", 1, 0, constant_.loss}},
            padded_scores(scores_of(held_out_, constant_.forest, execution_), held_out_.rows())};
  }

  void check_budget() const {
    // An interval's margin is not known yet, and may take more bytes than the constant's.
    const std::size_t least =
        outcome_.bytes_of(constant_alone()) + (options_.interval > 0 ? 16 : 0);
    if (least <= options_.max_bytes) return;
    fail(ErrorCode::invalid_option, "no model fits in option max_bytes: even a constant, with the ",
         "features' names and categories, is at least ", least - options_.max_bytes, " bytes over");
  }

  AutoFit finish(ModelDraft chosen, double loss, std::vector<Warning> warnings) const {
    AutoFit fit = outcome_.fit_of(std::move(chosen), workers_.isa());
    fit.metric = loss_.metric().name();
    fit.loss = loss;
    const bool is_cut_off = std::ranges::count(fit.members, Stop::finished, &AutoMember::stop) > 0;
    fit.stop = is_cancelled_ ? Stop::cancelled : is_cut_off ? Stop::finished : Stop::early_stopping;
    fit.warnings = std::move(warnings);
    return fit;
  }

  const MatrixView& X_;
  const DatasetOptions& given_;
  const Dataset& raw_;
  const AnyLoss& loss_;
  const AutoOptions& options_;
  const Execution& execution_;
  Workers workers_;
  Constant constant_;
  /// What the members stop by, and are blended by.
  Metric criterion_;
  MemberData data_;
  Plan plan_;
  FoldPlan folds_;
  Dataset held_out_;
  Outcome outcome_;
  bool is_cancelled_ = false;
};

}  // namespace spinney::detail
