#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/first_forest.hpp"
#include "spinney/boost/gradient_table.hpp"
#include "spinney/boost/teams.hpp"
#include "spinney/boost/validation.hpp"

namespace spinney {
namespace detail {
class Checkpoints;
}

/// Boosts one round at a time. The caller decides when to stop, so `rounds` and `early_stopping`
/// in the options are for `train` alone. On a cluster's dataset, every rank makes the same calls of
/// the constructor, `step`, `watch` and `evaluate`.
class Booster {
 public:
  Booster(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
          const Execution& execution = {}) {
    const detail::Ranks& all = data.facts().ranks;
    all.together([&] {
      if (execution.cluster && execution.cluster != data.binning().cluster) {
        detail::fail(ErrorCode::invalid_option,
                     "the cluster must be given when the dataset is made");
      }
      TrainOptions complete = completed(options, loss);
      all.require_same(detail::digest_of(complete).add(loss.name(), loss.outputs()).value,
                       "the options or the loss");
      state_ = std::make_unique<State>(data, loss, std::move(complete), execution);
    });
  }

  /// One round. The g and h of all outputs come from the scores at its start, and then each output
  /// gets one tree. If it throws, the booster is as it was.
  void step() {
    State& s = *state_;
    const AnyLoss& loss = s.objective.loss();
    add_round([&] { s.gradients.compute(s.objective, s.scores, s.forest.rounds()); },
              loss.leaf_quantile(), loss.max_move());
  }

  /// One round from the caller's g and h, in the shape of `scores()`. They are used as they are:
  /// no weights are applied, and no leaf is refitted.
  void step(const Numbers& gradients, const Numbers& hessians) {
    State& s = *state_;
    const auto assign = [&] {
      check_shape(gradients);
      check_shape(hessians);
      s.gradients.assign(gradients.span(), hessians.span(), s.scores.data(), s.forest.rounds());
    };
    add_round(assign, {}, {});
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
    std::optional<detail::Validation> set;
    ranks().together([&] {
      if (!validation.shares_bins_with(s.scores.data())) {
        detail::fail(ErrorCode::invalid_data,
                     "the validation set must be made by the training set's with_rows or subset");
      }
      detail::Digest names;
      for (const Metric& metric : metrics) names.add(metric.name(), metric.higher_is_better());
      ranks().require_same(names.value, "the metrics");
      s.objective.check_rows(validation, "validation");
      set.emplace(validation, std::move(metrics), s.forest.outputs(), s.workers);
      s.watched.reserve(s.watched.size() + 1);
    });
    s.watched.push_back(std::move(*set));
  }

  /// The watched metrics after the rounds so far, set by set.
  [[nodiscard]] std::vector<double> evaluate() {
    std::vector<double> values;
    if (state_->watched.empty()) return values;
    ranks().together([&] {
      for (detail::Validation& set : state_->watched) {
        for (const double value : set.evaluate(state_->forest)) values.push_back(value);
      }
    });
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
          teams(scores.data(), forest.outputs(), options, execution, workers) {}

    TrainOptions options;
    detail::Objective objective;
    Forest forest;
    detail::Workers workers;
    detail::Scores scores;
    detail::GradientTable gradients;
    detail::Teams teams;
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

  [[nodiscard]] const detail::Ranks& ranks() const { return state_->scores.data().facts().ranks; }

  void check_shape(const Numbers& given) const {
    const std::size_t rows = state_->scores.data().rows();
    const std::size_t outputs = forest().outputs();
    const std::size_t columns = given.columns_for(rows);
    if (given.span().size() == rows * outputs && (rows == 0 || columns == outputs)) return;
    detail::fail(ErrorCode::invalid_data, "the gradients and hessians must be ", rows,
                 " rows of positive weight x ", outputs, " outputs, not ",
                 given.span().size() / columns, " x ", columns);
  }

  void add_round(const std::function<void()>& find_gradients, std::optional<double> leaf_quantile,
                 std::optional<double> max_move) {
    State& s = *state_;
    const bool is_first = s.forest.trees.empty();
    std::vector<Tree> trees;
    double reach = 0;
    ranks().together([&] {
      s.scores.catch_up(s.forest);
      find_gradients();
      const double rate = detail::learning_rate_in(s.options, rounds());
      ranks().require_same(detail::Digest().add(rate, rounds()).value, "the learning rate");
      const Targets targets = s.objective.targets();
      std::vector<detail::TreeTask> tasks(s.forest.outputs());
      for (std::size_t k = 0; k < tasks.size(); ++k) {
        tasks[k] = {s.forest.trees.size() + k,
                    rate,
                    s.gradients.of_output(k),
                    s.gradients.total(k),
                    s.scores.of_output(k),
                    targets.column(k % targets.columns),
                    leaf_quantile,
                    max_move};
      }
      s.scores.mark_stale();
      trees = s.teams.grow(tasks);
      if (is_first) include_start_scores(trees);
      reach = s.reach + largest_leaf(trees);
      if (!math::is_finite(reach)) {
        detail::fail(ErrorCode::not_finite, "round ", rounds(),
                     ": the scores are no longer finite; lower learning_rate or raise tree.l2");
      }
      s.forest.trees.reserve(std::bit_ceil(s.forest.trees.size() + trees.size()));
    });
    // Nothing can fail from here on.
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
