#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/gradient_table.hpp"
#include "spinney/boost/team.hpp"
#include "spinney/boost/validation.hpp"
#include "spinney/model.hpp"

namespace spinney {

/// Boosts one round at a time. The caller decides when to stop, so `rounds` and `early_stopping`
/// in the options are for `train` alone.
class Booster {
 public:
  template <Loss L>
  Booster(const Dataset& data, const L& loss, const TrainOptions& options = {},
          const Execution& execution = {})
      : state_(std::make_unique<State>(data, detail::make_objective(loss, data),
                                       detail::checked(options), execution)) {}

  /// One round. The g and h of all outputs come from the scores at its start, and then each output
  /// gets one tree. If it throws, the booster is as it was.
  void step() {
    State& s = *state_;
    s.scores.catch_up(s.forest);
    s.gradients.compute(s.objective, s.scores, s.forest.rounds());
    s.scores.mark_stale();
    std::vector<Tree> trees = grow_trees();
    if (s.forest.trees.empty()) include_start_scores(trees);
    const double reach = s.reach + largest_leaf(trees);
    if (!math::is_finite(reach)) {
      detail::fail(ErrorCode::not_finite, "round ", rounds(),
                   ": the scores are no longer finite; lower learning_rate or raise tree.l2");
    }
    s.forest.trees.insert(s.forest.trees.end(), std::make_move_iterator(trees.begin()),
                          std::make_move_iterator(trees.end()));
    s.reach = reach;
    s.scores.mark_current(s.forest);
  }

  [[nodiscard]] int rounds() const { return static_cast<int>(state_->forest.rounds()); }
  [[nodiscard]] const Forest& forest() const { return state_->forest; }
  [[nodiscard]] Model model() const { return Model(state_->forest); }

  /// Ends the booster, which spares a copy of the trees.
  [[nodiscard]] Forest take_forest() && {
    return std::move(std::exchange(state_, nullptr)->forest);
  }

  /// The raw scores of the dataset's rows: rows x outputs.
  [[nodiscard]] Eigen::MatrixXd scores() {
    State& s = *state_;
    s.scores.catch_up(s.forest);
    using Index = Eigen::Index;
    return Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
        s.scores.of_output(0), static_cast<Index>(s.scores.data().rows()),
        static_cast<Index>(s.forest.outputs()), {static_cast<Index>(s.scores.stride())});
  }

  /// Sets what `evaluate` measures. `validation` comes from the training set's `with_rows`.
  void watch(const Dataset& validation, std::vector<Metric> metrics) {
    State& s = *state_;
    if (!validation.shares_bins_with(s.scores.data())) {
      detail::fail(ErrorCode::invalid_data,
                   "the validation set must be made by the training set's with_rows");
    }
    s.objective.check_labels(validation, "validation");
    s.validation =
        detail::Validation(validation, std::move(metrics), s.forest.outputs(), s.workers);
  }

  /// The watched metrics after the rounds so far.
  [[nodiscard]] std::vector<double> evaluate() {
    State& s = *state_;
    return s.validation ? s.validation->evaluate(s.forest) : std::vector<double>{};
  }

 private:
  /// Its members point to one another, so it stays in one place.
  struct State {
    State(const Dataset& data, detail::Objective bound_loss, const TrainOptions& options,
          const Execution& execution)
        : objective(std::move(bound_loss)),
          forest{data.schema(), objective.link, objective.start_scores},
          workers(execution),
          scores(data, forest.outputs(), workers),
          gradients(data.rows(), forest.outputs(), workers),
          teams(detail::form_teams(scores.data(), forest.outputs(), options, execution, workers)) {
      forest.attributes = {{"loss", objective.name},
                           {"learning_rate", detail::concat(options.learning_rate)},
                           {"l2", detail::concat(options.tree.l2)}};
      const std::size_t labels = forest.schema.class_labels.size();
      if (labels != 0 && forest.classes() != 0 && labels != forest.classes()) {
        detail::fail(ErrorCode::invalid_option, "option class_labels has ", labels,
                     " labels, but the loss has ", forest.classes(), " classes");
      }
    }

    detail::Objective objective;
    Forest forest;
    detail::Workers workers;
    detail::Scores scores;
    detail::GradientTable gradients;
    std::vector<std::unique_ptr<detail::Team>> teams;
    std::optional<detail::Validation> validation;
    /// A bound on the size of any score, for any row.
    double reach = 0;
  };

  /// Each team takes the next output that has no tree yet.
  std::vector<Tree> grow_trees() {
    State& s = *state_;
    std::vector<Tree> trees(s.forest.outputs());
    std::atomic<std::size_t> next = 0;
    s.workers.run(s.teams.size(), [&](std::size_t team, std::size_t) {
      for (std::size_t k = next++; k < trees.size(); k = next++) {
        trees[k] = s.teams[team]->grow(s.gradients.of_output(k), s.gradients.total(k),
                                       s.forest.trees.size() + k, s.scores.of_output(k));
      }
    });
    return trees;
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
