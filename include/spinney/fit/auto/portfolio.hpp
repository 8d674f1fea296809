#pragma once

// The steps of `auto_train`, for a given plan: train, blend, refit if need be, and merge.

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_fit.hpp"
#include "spinney/fit/auto/blend.hpp"
#include "spinney/fit/auto/merge.hpp"
#include "spinney/fit/auto/staircase.hpp"
#include "spinney/fit/intervals.hpp"

namespace spinney::detail {

class Portfolio {
 public:
  /// `raw` was made from `X`, `y` and `given`. The references but `plan` must outlive this.
  Portfolio(const MatrixView& X, Numbers y, const DatasetOptions& given, const Dataset& raw,
            const AnyLoss& loss, const AutoOptions& options, const Plan& plan,
            const Execution& execution)
      : loss_(loss),
        options_(options),
        execution_(execution),
        workers_(execution),
        objective_(loss, raw, {}),
        folds_(checked(plan_folds(raw, options, plan))),
        data_(X, std::move(y), given, objective_, options, folds_, workers_),
        recipes_(plan.recipes) {}

  AutoFit run() && {
    std::vector<TrainedMember> members =
        train(recipes_, {0, folds_.folds()}, 0, folds_.refits() ? 0.8 : 1);
    const HeldOutRows held_out(objective_, folds_, members, workers_);
    const std::vector<double> shares = choose_shares(held_out);
    std::vector<AutoMember> summary;
    for (std::size_t m = 0; m < members.size(); ++m) {
      summary.push_back({recipes_[m].name, shares[m], members[m].rounds(), held_out.loss_alone(m)});
    }
    std::vector<Warning> warnings = warnings_of(members);
    if (folds_.refits() && !is_cancelled_) refit(members, shares);

    Model model(merged(std::move(members), summary));
    const std::vector<double> scores = held_out.blended(shares);
    if (options_.interval > 0) model = calibrated(model, held_out, scores);
    if (std::ranges::all_of(model.forest().trees, &std::vector<Node>::empty, &Tree::nodes)) {
      warn(warnings, WarningCode::no_split,
           "no tree has a split, so every row gets the same prediction");
    }
    std::vector<double> predictions = predictions_of(model.forest(), held_out, scores);
    return {std::move(model),
            std::move(summary),
            static_cast<int>(folds_.folds()),
            loss_.metric().name(),
            held_out.loss_of(shares),
            std::move(predictions),
            is_cancelled_ ? Stop::cancelled : Stop::early_stopping,
            std::move(warnings)};
  }

 private:
  /// Too few rows for an interval are refused before any training.
  [[nodiscard]] FoldPlan checked(FoldPlan folds) const {
    if (options_.interval == 0) return folds;
    PartSet held = 0;
    for (const PartSet part : folds.held_out) held |= part;
    const Dataset& raw = objective_.data();
    check_can_calibrate(raw.subset(folds.input_rows(raw, held), execution_), options_.interval);
    return folds;
  }

  /// The progress runs from `from` to `to`.
  std::vector<TrainedMember> train(std::span<const Recipe> recipes, Range trainings, double from,
                                   double to) {
    MemberRuns runs(data_, loss_, folds_, recipes, trainings, execution_, workers_);
    is_cancelled_ = !runs.run([&](double share) {
      return !options_.keep_going || options_.keep_going(from + share * (to - from));
    });
    return std::move(runs).take();
  }

  /// On all the rows, for the rounds that the folds chose. If it is cancelled, the folds' trees
  /// stay.
  void refit(std::vector<TrainedMember>& members, std::span<const double> shares) {
    std::vector<Recipe> chosen;
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (shares[m] == 0) continue;
      TrainOptions& options = chosen.emplace_back(recipes_[m]).options;
      options.rounds = members[m].rounds();
      options.early_stopping = {};
    }
    std::vector<TrainedMember> refitted =
        train(chosen, {folds_.folds(), folds_.folds() + 1}, 0.8, 1);
    for (std::size_t m = 0, next = 0; m < members.size() && !is_cancelled_; ++m) {
      if (shares[m] > 0) members[m].runs = std::move(refitted[next++].runs);
    }
  }

  /// Only those that the caller can act on, since the members' options are not the caller's.
  static std::vector<Warning> warnings_of(std::span<const TrainedMember> members) {
    std::vector<Warning> found;
    for (const TrainedMember& member : members) {
      for (const Warning& warning : member.runs[0].warnings) {
        const WarningCode code = warning.code;
        if ((code == WarningCode::unresolved_rows || code == WarningCode::small_delta) &&
            std::ranges::count(found, code, &Warning::code) == 0)
          found.push_back(warning);
      }
    }
    return found;
  }

  [[nodiscard]] Forest merged(std::vector<TrainedMember> members,
                              std::span<const AutoMember> summary) const {
    int rounds = 0;
    std::string names;
    for (const AutoMember& member : summary) {
      if (member.weight == 0) continue;
      rounds = std::max(rounds, member.rounds);
      names += concat(names.empty() ? "" : "; ", member.name, ", weight ", member.weight, ", ",
                      member.rounds, " rounds");
    }
    ForestSum sum(objective_.outputs(), to_size(rounds));
    double linear_weight = 0;
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (summary[m].weight == 0) continue;
      // A step of this rate takes rate (2 - rate) of its gain, which makes members comparable.
      const double rate = recipes_[m].options.learning_rate;
      const double each =
          math::quotient(summary[m].weight, static_cast<double>(members[m].runs.size()));
      for (MemberRun& run : members[m].runs)
        sum.add(std::move(run.forest), each, math::product(rate, 2 - rate));
      if (!data_.starts_of(recipes_[m]).empty()) linear_weight += summary[m].weight;
    }
    if (linear_weight > 0) add_linear_scores(linear_weight, sum);

    Forest forest{.link = loss_.link()};
    describe_inputs(*contents_of(objective_.data()).binning, forest);
    std::move(sum).move_into(forest);
    if (const auto& deriver = data_.deriver()) forest.derived = deriver->derived();
    drop_unused_columns(forest);
    set_origin(forest, {.method = TrainingMethod::blend,
                        .own_loss = loss_.name(),
                        .has_offsets = objective_.has_offsets()});
    forest.attributes["members"] = names;
    forest.attributes["folds"] = concat(folds_.folds());
    forest.attributes["effort"] = concat(options_.effort);
    return forest;
  }

  void add_linear_scores(double weight, ForestSum& sum) const {
    const auto& deriver = data_.deriver();
    if (!deriver) return;
    const LabelColumns& fit = deriver->final_fit();
    for (std::uint32_t c = 0, k = 0; c < fit.columns.size(); ++c) {
      if (fit.roles[c] != Role::linear_score) continue;
      const auto column = static_cast<std::uint32_t>(deriver->first_label_column() + c);
      std::vector<Tree> trees = staircases(column, fit.values[c], fit.mean_hessians[k]);
      const double each = math::quotient(weight, static_cast<double>(trees.size()));
      for (Tree& tree : trees) sum.add_to_first_round(std::move(tree), k, each);
      ++k;
    }
  }

  [[nodiscard]] Model calibrated(const Model& model, const HeldOutRows& held_out,
                                 std::span<const double> scores) const {
    const auto padded =
        Eigen::MatrixXd::Map(scores.data(), static_cast<Eigen::Index>(held_out.stride()), 3);
    return calibrate_interval_from_scores(model, padded.topRows(std::ssize(held_out.labels())),
                                          held_out.labels(), options_.interval, held_out.weights(),
                                          execution_);
  }

  [[nodiscard]] std::vector<double> predictions_of(const Forest& forest,
                                                   const HeldOutRows& held_out,
                                                   std::vector<double> scores) const {
    const std::vector<std::size_t>& rows = held_out.input_rows();
    finish_rows(forest, forest.rounds(), workers_.isa(), scores.data(), held_out.stride(),
                rows.size());
    const std::size_t all = contents_of(objective_.data()).row_data.kept.input_size();
    std::vector<double> predictions(all * forest.outputs(), math::nan);
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        predictions[k * all + rows[i]] = scores[k * held_out.stride() + i];
    }
    return predictions;
  }

  const AnyLoss& loss_;
  const AutoOptions& options_;
  const Execution& execution_;
  Workers workers_;
  Objective objective_;
  FoldPlan folds_;
  MemberData data_;
  std::vector<Recipe> recipes_;
  bool is_cancelled_ = false;
};

}  // namespace spinney::detail
