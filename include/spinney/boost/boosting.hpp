#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/first_forest.hpp"
#include "spinney/boost/gradient_table.hpp"
#include "spinney/boost/teams.hpp"
#include "spinney/boost/validation.hpp"

namespace spinney::detail {

/// A booster's state, and the round that advances it. Its members point to one another, so it stays
/// in one place.
struct Boosting {
  Boosting(const Dataset& data, const AnyLoss& loss, TrainOptions given, const Execution& execution)
      : options(std::move(given)),
        objective(loss, data, options.classes),
        forest(first_forest(data, objective, options)),
        workers(execution),
        scores(data, forest.outputs(), workers),
        gradients(data.rows(), forest.outputs(), workers),
        teams(scores.data(), forest.outputs(), options, execution, workers) {}

  TrainOptions options;
  Objective objective;
  Forest forest;
  Workers workers;
  Scores scores;
  GradientTable gradients;
  Teams teams;
  std::vector<Validation> watched;

  [[nodiscard]] const RowFacts& facts() const { return contents_of(scores.data()).facts; }
  [[nodiscard]] const Ranks& ranks() const { return facts().ranks; }

  /// One tree for each output, all from the scores at the round's start.
  void add_round(const std::function<void()>& find_gradients, std::optional<double> leaf_quantile,
                 std::optional<double> max_move) {
    const bool is_first = forest.trees.empty();
    std::vector<Tree> trees;
    double reach = 0;
    ranks().together([&] {
      scores.catch_up(forest);
      find_gradients();
      const double rate = learning_rate_in(options, static_cast<int>(forest.rounds()));
      ranks().require_same(Digest().add(rate, forest.rounds()).value, "the learning rate");
      const Targets targets = objective.targets();
      std::vector<TreeTask> tasks(forest.outputs());
      for (std::size_t k = 0; k < tasks.size(); ++k) {
        tasks[k] = {forest.trees.size() + k, rate,
                    gradients.of_output(k),  gradients.total(k),
                    scores.of_output(k),     targets.column(k % targets.columns),
                    leaf_quantile,           max_move};
      }
      scores.mark_stale();
      trees = teams.grow(tasks);
      if (is_first) include_start_scores(trees);
      reach = reach_ + largest_leaf(trees);
      if (!math::is_finite(reach)) {
        fail(ErrorCode::not_finite, "round ", forest.rounds(),
             ": the scores are no longer finite; lower learning_rate or raise tree.l2");
      }
      forest.trees.reserve(std::bit_ceil(forest.trees.size() + trees.size()));
    });
    // Nothing can fail from here on.
    forest.trees.insert(forest.trees.end(), std::make_move_iterator(trees.begin()),
                        std::make_move_iterator(trees.end()));
    reach_ = reach;
    // An offset was added to the start score, and must now be added to the leaf that holds it.
    if (!is_first || facts().offsets.empty()) scores.mark_current(forest);
  }

 private:
  void include_start_scores(std::span<Tree> trees) const {
    for (std::size_t k = 0; k < trees.size(); ++k) {
      for (Leaf& leaf : trees[k].leaves) leaf.value += forest.start_scores[k];
      for (Node& node : trees[k].nodes) node.unsplit.value += forest.start_scores[k];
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

  /// A bound on how far its rounds have moved any score, for any row.
  double reach_ = 0;
};

}  // namespace spinney::detail
