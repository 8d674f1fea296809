#pragma once

// The steps of `auto_train`: plan the folds, derive columns, train the members, blend them, give
// all the rows a say, and merge the trees.

#include <algorithm>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_fit.hpp"
#include "spinney/fit/auto/blend.hpp"
#include "spinney/fit/auto/merge.hpp"
#include "spinney/fit/auto/staircase.hpp"
#include "spinney/fit/intervals.hpp"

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
      : raw_(raw),
        loss_(loss),
        options_(options),
        execution_(execution),
        workers_(execution),
        constant_(best_constant(raw, loss, options, execution)),
        criterion_(is_robust(erased(loss))
                       ? ExcessLoss{&erased(loss), constant_.forest.start_scores}
                       : loss.metric()),
        plan_(plan_for(raw, loss, options.effort)),
        data_(X, y, given, raw, loss, options),
        folds_(FoldPlanner(raw, loss, options, plan_, data_.find_copies(execution)).take()),
        held_out_(held_out_rows(raw, folds_, execution)) {
    if (options.interval > 0) check_can_calibrate(held_out_, options.interval);
  }

  AutoFit run() && {
    try {
      data_.derive_columns(folds_, workers_);
    } catch (const Cancelled&) {
      is_cancelled_ = true;
      return without_members();
    }
    std::vector<TrainedMember> members = train(plan_.recipes, folds_.folds, 0, 0, share_of_folds);
    const OutOfFold scores(held_out_, loss_, folds_, members, workers_);
    std::vector<double> weights = choose_weights(scores, criterion_, plan_.class_factors);
    const double flat =
        weight_of_constant(scores, weights, loss_, raw_, folds_.parts.copies, plan_.features);
    for (double& weight : weights) weight *= 1 - flat;
    weights[scores.constant()] = flat;
    const bool learns = flat < 1;

    std::vector<AutoMember> summary;
    for (std::size_t m = 0; m < members.size(); ++m) {
      summary.push_back({members[m].recipe.name, weights[m], members[m].rounds,
                         scores.measure(loss_.metric(), scores.alone(m)), members[m].stop});
    }
    std::vector<Warning> warnings = warnings_of(members);
    folds_.final_step == FinalStep::refit_leaves ? refit_leaves(members, weights)
                                                 : train_on_all_rows(members, weights);

    const double loss = scores.measure(loss_.metric(), weights);
    if (flat > 0)
      summary.push_back(
          {"constant", flat, 0, scores.measure(loss_.metric(), scores.alone(scores.constant()))});
    if (!learns && !is_cancelled_) {
      warn(warnings, WarningCode::no_split,
           "no member beats a constant by more than the folds' noise, so every row gets the same "
           "prediction");
    }
    Forest forest = learns ? merged(std::move(members), summary) : constant_.forest;
    return finish(std::move(forest), scores.blended(weights), std::move(summary), loss,
                  std::move(warnings));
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
      return keep_going(from + total / static_cast<double>(members.size()) * (to - from));
    });
    std::vector<TrainedMember> trained;
    trained.reserve(members.size());
    for (MemberRuns& member : members) trained.push_back(std::move(member).take());
    return trained;
  }

  [[nodiscard]] bool keep_going(double share_done) const {
    return !options_.keep_going || options_.keep_going(share_done);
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
      if (folds_.final_step == FinalStep::replace_runs) members[m].folds.clear();
      members[m].folds.emplace_back(std::move(again[next++].folds[0])).weight = 2;
    }
  }

  void refit_leaves(std::vector<TrainedMember>& members, std::span<const double> weights) {
    for (std::size_t m = 0; m < members.size() && !is_cancelled_; ++m) {
      if (weights[m] == 0) continue;
      const double done = static_cast<double>(m) / static_cast<double>(members.size());
      is_cancelled_ = !data_.refit_leaves(
          members[m].recipe, members[m].folds[0].forest, execution_, workers_,
          [&] { return keep_going(share_of_folds + done * (1 - share_of_folds)); });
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

  [[nodiscard]] Forest merged(std::vector<TrainedMember> members,
                              std::span<const AutoMember> summary) const {
    int rounds = 0;
    for (const AutoMember& member : summary) {
      if (member.weight > 0) rounds = std::max(rounds, member.rounds);
    }
    ForestSum sum(to_size(loss_.outputs()), to_size(rounds));
    double linear_weight = 0;
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (summary[m].weight == 0) continue;
      const Recipe& recipe = members[m].recipe;
      const std::vector<std::uint32_t> columns = data_.columns_of(recipe);
      // A step of this rate takes rate (2 - rate) of its gain, which makes members comparable.
      const double rate = recipe.options.learning_rate;
      double total = 0;
      for (const MemberFold& fold : members[m].folds) total += fold.weight;
      for (MemberFold& fold : members[m].folds) {
        renumber_columns(fold.forest, columns);
        sum.add(std::move(fold.forest), math::quotient(summary[m].weight * fold.weight, total),
                math::product(rate, 2 - rate));
      }
      if (!data_.starts_of(recipe).empty()) linear_weight += summary[m].weight;
    }
    if (summary.size() > members.size()) sum.add(constant_.forest, summary.back().weight, 1);
    if (linear_weight > 0) add_linear_scores(linear_weight, sum);

    Forest forest = constant_.forest;
    std::move(sum).move_into(forest);
    if (const auto& deriver = data_.deriver()) forest.derived = deriver->derived();
    drop_unused_columns(forest);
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

  /// The result of a cancel that comes before any round: the constant.
  AutoFit without_members() {
    const std::size_t stride = output_stride(held_out_.rows());
    const std::vector<double> packed = scores_of(held_out_, constant_.forest, execution_);
    std::vector<double> scores(constant_.forest.outputs() * stride);
    for (std::size_t k = 0; k < constant_.forest.outputs(); ++k)
      std::copy_n(&packed[k * held_out_.rows()], held_out_.rows(), &scores[k * stride]);
    return finish(constant_.forest, std::move(scores),
                  {{"constant", 1, 0, constant_.loss, Stop::cancelled}}, constant_.loss, {});
  }

  /// `scores` are the held-out rows' raw scores, with each output's `output_stride` apart.
  AutoFit finish(Forest forest, std::vector<double> scores, std::vector<AutoMember> summary,
                 double loss, std::vector<Warning> warnings) const {
    // Other formats keep start scores only within trees, so the constant gets a leaf for each.
    if (forest.trees.empty()) {
      for (const double start : forest.start_scores)
        forest.trees.push_back({.leaves = {{start, raw_.targets().total_weight(), raw_.rows()}}});
    }
    std::string& names = forest.attributes["members"];
    Stop stop = is_cancelled_ ? Stop::cancelled : Stop::early_stopping;
    for (const AutoMember& member : summary) {
      if (member.stop == Stop::finished && !is_cancelled_) stop = Stop::finished;
      if (member.weight == 0) continue;
      names += concat(names.empty() ? "" : "; ", member.name, ", weight ", member.weight, ", ",
                      member.rounds, " rounds");
    }
    forest.attributes["folds"] = concat(folds_.folds.size());
    forest.attributes["effort"] = concat(options_.effort);

    const std::size_t rows = held_out_.rows();
    const std::size_t stride = output_stride(rows);
    Model model = options_.interval > 0
                      ? with_interval(std::move(forest), {scores.data(), rows, 3, stride},
                                      held_out_, options_.interval)
                      : Model(std::move(forest));
    finish_rows(model.forest(), model.forest().rounds(), workers_.isa(), scores.data(), stride,
                rows);
    const std::size_t all = contents_of(raw_).row_data.kept.input_size();
    std::vector<double> predictions(all * model.forest().outputs(), math::nan);
    for (std::size_t k = 0; k < model.forest().outputs(); ++k) {
      for (std::size_t i = 0; i < rows; ++i)
        predictions[k * all + held_out_.input_row(i)] = scores[k * stride + i];
    }
    return {std::move(model),
            std::move(summary),
            static_cast<int>(folds_.folds.size()),
            loss_.metric().name(),
            loss,
            std::move(predictions),
            stop,
            std::move(warnings)};
  }

  const Dataset& raw_;
  const AnyLoss& loss_;
  const AutoOptions& options_;
  const Execution& execution_;
  Workers workers_;
  Constant constant_;
  /// What the members stop by, and are blended by.
  Metric criterion_;
  Plan plan_;
  MemberData data_;
  FoldPlan folds_;
  Dataset held_out_;
  bool is_cancelled_ = false;
};

}  // namespace spinney::detail
