#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/first_forest.hpp"
#include "spinney/boost/form_teams.hpp"
#include "spinney/boost/gradient_table.hpp"
#include "spinney/boost/validation.hpp"

namespace spinney {
namespace detail {
class Checkpoints;
}

/// Boosts one round at a time. The caller decides when to stop, so `rounds` and `early_stopping`
/// in the options are for `train` alone.
class Booster {
 public:
  Booster(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
          const Execution& execution = {})
      : state_(std::make_unique<State>(data, loss, completed(options, loss), execution)) {}

  /// One round. The g and h of all outputs come from the scores at its start, and then each output
  /// gets one tree. If it throws, the booster is as it was.
  void step() {
    State& s = *state_;
    s.scores.catch_up(s.forest);
    s.gradients.compute(s.objective, s.scores, s.forest.rounds());
    add_round(s.objective.loss().leaf_quantile(), s.objective.loss().max_move());
  }

  /// One round from the caller's g and h, in the shape of `scores()`. They are used as they are:
  /// no weights are applied, and no leaf is refitted.
  void step(const Numbers& gradients, const Numbers& hessians) {
    State& s = *state_;
    const Dataset& data = s.scores.data();
    for (const Numbers* given : {&gradients, &hessians}) {
      const std::size_t columns = given->columns_for(data.rows());
      if (columns == s.forest.outputs() && given->span().size() == columns * data.rows()) continue;
      detail::fail(ErrorCode::invalid_data, "the gradients and hessians must be ", data.rows(),
                   " rows of positive weight x ", s.forest.outputs(), " outputs, not ",
                   given->span().size() / columns, " x ", columns);
    }
    s.scores.catch_up(s.forest);
    s.gradients.assign(gradients.span(), hessians.span(), data, s.forest.rounds());
    add_round({}, {});
  }

  /// Those of a model that it continues are included.
  [[nodiscard]] int rounds() const { return static_cast<int>(state_->forest.rounds()); }
  [[nodiscard]] const Forest& forest() const { return state_->forest; }
  [[nodiscard]] Model model() const { return Model(state_->forest); }

  /// Ends the booster, which spares a copy of the trees.
  [[nodiscard]] Forest take_forest() && {
    return std::move(std::exchange(state_, nullptr)->forest);
  }

  /// The raw scores of the dataset's rows, with their offsets: rows x outputs.
  [[nodiscard]] Eigen::MatrixXd scores() {
    State& s = *state_;
    s.scores.catch_up(s.forest);
    using Index = Eigen::Index;
    return Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        s.scores.of_output(0), static_cast<Index>(s.scores.data().rows()),
        static_cast<Index>(s.forest.outputs()), {static_cast<Index>(s.scores.stride())});
  }

  /// Adds to what `evaluate` measures. `validation` has the training set's bins.
  void watch(const Dataset& validation, std::vector<Metric> metrics) {
    State& s = *state_;
    if (!validation.shares_bins_with(s.scores.data())) {
      detail::fail(ErrorCode::invalid_data,
                   "the validation set must be made by the training set's with_rows or subset");
    }
    s.objective.check_rows(validation, "validation");
    s.watched.emplace_back(validation, std::move(metrics), s.forest.outputs(), s.workers);
  }

  /// The watched metrics after the rounds so far, set by set.
  [[nodiscard]] std::vector<double> evaluate() {
    std::vector<double> values;
    for (detail::Validation& set : state_->watched) {
      for (const double value : set.evaluate(state_->forest)) values.push_back(value);
    }
    return values;
  }

 private:
  friend class detail::Checkpoints;

  /// Its members point to one another, so it stays in one place.
  struct State {
    State(const Dataset& data, const AnyLoss& loss, TrainOptions given, const Execution& execution)
        : options(std::move(given)),
          objective(loss, data, options.classes),
          forest(detail::first_forest(data, objective, options)),
          workers(execution),
          scores(data, forest.outputs(), workers),
          gradients(data.rows(), forest.outputs(), workers),
          teams(detail::form_teams(scores.data(), forest.outputs(), options, execution, workers)) {}

    TrainOptions options;
    detail::Objective objective;
    Forest forest;
    detail::Workers workers;
    detail::Scores scores;
    detail::GradientTable gradients;
    std::vector<std::unique_ptr<detail::Team>> teams;
    std::vector<detail::Validation> watched;
    /// A bound on how far its rounds have moved any score, for any row.
    double reach = 0;
  };

  static TrainOptions completed(TrainOptions options, const AnyLoss& loss) {
    detail::check(options);
    auto& by_hessian = options.tree.min_rows_by_hessian;
    by_hessian = by_hessian.value_or(loss.min_rows_by_hessian());
    return options;
  }

  void add_round(std::optional<double> leaf_quantile, std::optional<double> max_move) {
    State& s = *state_;
    const double rate = detail::learning_rate_in(s.options, rounds());
    const Targets targets = s.objective.targets();
    s.scores.mark_stale();
    // Each team takes the next output that has no tree yet.
    std::vector<Tree> trees(s.forest.outputs());
    std::atomic<std::size_t> next = 0;
    s.workers.run(s.teams.size(), [&](std::size_t team, std::size_t) {
      for (std::size_t k = next++; k < trees.size(); k = next++) {
        trees[k] = s.teams[team]->grow(
            {s.forest.trees.size() + k, rate, s.gradients.of_output(k), s.gradients.total(k),
             s.scores.of_output(k), targets.column(k % targets.columns), leaf_quantile, max_move});
      }
    });
    const bool is_first = s.forest.trees.empty();
    if (is_first) include_start_scores(trees);
    const double reach = s.reach + largest_leaf(trees);
    if (!math::is_finite(reach)) {
      detail::fail(ErrorCode::not_finite, "round ", rounds(),
                   ": the scores are no longer finite; lower learning_rate or raise tree.l2");
    }
    s.forest.trees.insert(s.forest.trees.end(), std::make_move_iterator(trees.begin()),
                          std::make_move_iterator(trees.end()));
    s.reach = reach;
    // An offset was added to the start score, and must now be added to the leaf that holds it.
    if (!is_first || s.scores.data().facts().offsets.empty()) s.scores.mark_current(s.forest);
  }

  void include_start_scores(std::span<Tree> trees) const {
    for (std::size_t k = 0; k < trees.size(); ++k) {
      for (Leaf& leaf : trees[k].leaves) leaf.value += forest().start_scores[k];
      for (Node& node : trees[k].nodes) node.unsplit.value += forest().start_scores[k];
    }
  }

  static double largest_leaf(std::span<const Tree> trees) {
    double largest = 0;
    for (const Tree& tree : trees) {
      for (const Leaf& leaf : tree.leaves) {
        if (!math::is_finite(leaf.value)) return leaf.value;
        largest = std::max(largest, std::abs(leaf.value));
      }
    }
    return largest;
  }

  std::unique_ptr<State> state_;
};

}  // namespace spinney
