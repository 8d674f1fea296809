#pragma once

// Trains members on folds, side by side. A member's folds stop together, on their mean loss, which
// is far steadier than any one fold's.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/fit/auto/member_data.hpp"
#include "spinney/fit/booster.hpp"
#include "spinney/fit/stopping.hpp"

namespace spinney::detail {

/// One member on one of the plan's trainings.
struct MemberRun {
  std::optional<Booster> booster;
  /// None in a refit.
  std::optional<Dataset> held_out;
  std::vector<double> curve;
  /// Once it is over: the kept trees, on the model's columns, and the held-out rows' raw scores
  /// under them, output by output.
  Forest forest;
  std::vector<double> scores;
  std::vector<Warning> warnings;
};

struct TrainedMember {
  Recipe recipe;
  StoppingRule rule;
  std::vector<MemberRun> runs;
  /// The log of the folds' total loss, so that `min_change` is a share of it.
  std::vector<double> curve = {};
  bool is_done = false;

  /// Averaging the folds calms the noise that stopped each, so an eighth more than the best pays.
  [[nodiscard]] int rounds() const {
    const Ending ending = rule.ending();
    return std::min(ending.rounds_run, ending.kept_rounds + ending.kept_rounds / 8);
  }
};

class MemberRuns {
 public:
  /// Each recipe runs on these of the plan's trainings. The references must outlive this.
  MemberRuns(const MemberData& data, const AnyLoss& loss, const FoldPlan& folds,
             std::span<const Recipe> recipes, Range trainings, Execution execution,
             Workers& workers)
      : data_(data),
        loss_(loss),
        folds_(folds),
        trainings_(trainings),
        workers_(workers),
        own_(std::move(execution)) {
    for (const Recipe& recipe : recipes) {
      members_.push_back({recipe, StoppingRule(recipe.options, false, 8),
                          std::vector<MemberRun>(trainings.size())});
    }
    share_threads(recipes.size() * trainings.size());
  }

  /// Between waves of rounds it asks `keep_going(share done)`. Returns false if that ended it.
  bool run(Callback<bool(double)> keep_going) {
    bool goes_on = true;
    while (!std::ranges::all_of(members_, &TrainedMember::is_done)) {
      for_each_open_run([&](std::size_t m, std::size_t r) { advance(m, r); });
      for (TrainedMember& member : members_) {
        if (!member.is_done) follow(member);
      }
      goes_on = goes_on && keep_going(share_done());
      for (TrainedMember& member : members_) {
        if (member.is_done) continue;
        member.is_done = member.rule.is_over() && !member.runs[0].booster;
        if (!goes_on) member.rule.cancel();
      }
    }
    return goes_on;
  }

  std::vector<TrainedMember> take() && { return std::move(members_); }

 private:
  /// Where there are too few runs to fill the threads and each can use several, they take turns.
  void share_threads(std::size_t runs) {
    side_by_side_ = runs >= 2 * workers_.count() || data_.raw().rows() < 50'000;
    own_.histogram_bytes /= runs;
    if (!side_by_side_) return;
    // A caller's executor need not allow one job to start others.
    own_.threads =
        own_.executor ? 1 : static_cast<int>(std::max<std::size_t>(workers_.count() / runs, 1));
    own_.executor = {};
  }

  void for_each_open_run(Callback<void(std::size_t, std::size_t)> body) {
    std::vector<std::size_t> open;
    for (std::size_t m = 0; m < members_.size(); ++m) {
      if (!members_[m].is_done) open.push_back(m);
    }
    workers_.run(
        open.size() * trainings_.size(),
        [&](std::size_t task, std::size_t) { body(open[task % open.size()], task / open.size()); },
        side_by_side_ ? workers_.count() : 1);
  }

  /// The rounds that are sure to be needed, but few enough for a prompt answer to a cancel.
  [[nodiscard]] int goal_of(const TrainedMember& member) const {
    const std::size_t work = data_.raw().rows() * to_size(loss_.outputs());
    const auto most = static_cast<int>(std::clamp<std::size_t>(1'000'000 / work, 1, 100));
    return std::min(member.rule.goal(), member.rule.done() + most);
  }

  void advance(std::size_t m, std::size_t r) {
    const TrainedMember& member = members_[m];
    MemberRun& run = members_[m].runs[r];
    Booster& booster = run.booster ? *run.booster : start(m, r);
    if (member.rule.is_over()) return finish(member, std::move(booster), run);
    while (booster.rounds() < goal_of(member)) {
      booster.step();
      if (run.held_out) run.curve.push_back(booster.evaluate()[0]);
    }
  }

  Booster& start(std::size_t m, std::size_t r) {
    const Recipe& recipe = members_[m].recipe;
    MemberRun& run = members_[m].runs[r];
    const std::size_t training = trainings_.begin + r;
    const Dataset all = data_.dataset(recipe, training, own_);
    const auto rows_of = [&](PartSet set) { return all.subset(folds_.input_rows(all, set), own_); };
    Booster& booster = run.booster.emplace(rows_of(folds_.trainings[training]), loss_,
                                           data_.options(recipe, m * 64 + training), own_);
    if (training < folds_.folds())
      booster.watch(run.held_out.emplace(rows_of(folds_.held_out[training])));
    return booster;
  }

  void follow(TrainedMember& member) const {
    if (member.rule.is_over()) return;
    const int reached = goal_of(member);
    for (std::size_t round = member.curve.size(); round < member.runs[0].curve.size(); ++round) {
      double total = 0;
      for (const MemberRun& run : member.runs) total = math::sum(total, run.curve[round]);
      member.curve.push_back(math::log(std::max(total, 0.0)));
    }
    member.rule.follow(member.curve, reached);
  }

  void finish(const TrainedMember& member, Booster booster, MemberRun& run) const {
    run.booster.reset();
    run.warnings = booster.warnings();
    run.forest = std::move(booster).take_forest();
    keep_first_rounds(run.forest, to_size(member.rounds()));
    if (run.held_out) {
      Workers workers(own_);
      Scores scores(*run.held_out, run.forest.outputs(), workers);
      scores.catch_up(run.forest);
      for (std::size_t k = 0; k < run.forest.outputs(); ++k)
        std::copy_n(scores.of_output(k), run.held_out->rows(), std::back_inserter(run.scores));
      run.held_out.reset();
    }
    const std::vector<std::uint32_t> columns = data_.columns_of(member.recipe);
    for (Tree& tree : run.forest.trees) {
      for (Node& node : tree.nodes) node.feature = columns[node.feature];
    }
  }

  /// A guess, since no one knows when a member will stop.
  [[nodiscard]] double share_done() const {
    double total = 0;
    for (const TrainedMember& member : members_) {
      const double done = member.rule.done();
      total += member.rule.is_over()
                   ? 1
                   : std::max(done / (done + 200), done / member.recipe.options.rounds);
    }
    return total / static_cast<double>(members_.size());
  }

  const MemberData& data_;
  const AnyLoss& loss_;
  const FoldPlan& folds_;
  Range trainings_;
  Workers& workers_;
  /// What each run gets.
  Execution own_;
  bool side_by_side_ = true;
  std::vector<TrainedMember> members_;
};

}  // namespace spinney::detail
