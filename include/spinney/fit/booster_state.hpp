#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/round.hpp"
#include "spinney/fit/first_forest.hpp"
#include "spinney/fit/fitted_scale.hpp"
#include "spinney/fit/growing_forest.hpp"
#include "spinney/fit/validation.hpp"
#include "spinney/policy/diagnosis.hpp"
#include "spinney/policy/round_planner.hpp"

namespace spinney::detail {

/// All that a `Booster` holds. It joins the policy to the core, and puts the trees that come out
/// into a forest. Its members point to one another, so it stays in one place. On a cluster's
/// dataset it is made within `together`.
class BoosterState {
 public:
  [[gnu::cold]] BoosterState(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                             const Execution& execution)
      : options_(checked(options, data, loss, execution)),
        objective_(fitted(loss, data, execution), data, options.classes),
        settings_(resolve(options, objective_, contents_of(data).binning->schema)),
        forest_(first_forest(data, objective_, options, settings_)),
        workers_(execution),
        scores_(data, forest_.outputs(), workers_),
        gradients_(contents_of(data), forest_.outputs(), workers_),
        round_({contents_of(data), objective_, settings_, gradients_, scores_}, execution,
               workers_),
        planner_(options_, settings_, objective_, workers_),
        diagnosis_(objective_, *contents_of(data).binning, options_, settings_) {
    if (!contents_of(data).binning->start && !is_guess_final(objective_)) {
      StartSearch(objective_, forest_.start_scores, scores_, gradients_).run();
    }
  }

  [[nodiscard]] const TrainOptions& options() const { return options_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Dataset& data() const { return scores_.data(); }
  [[nodiscard]] const Forest& forest() const { return forest_; }
  [[nodiscard]] Forest take_forest() && { return std::move(forest_); }
  [[nodiscard]] std::vector<Warning> warnings() const { return diagnosis_.warnings(forest_); }

  Predictions scores() {
    scores_.catch_up(forest_);
    return {scores_.of_output(0), data().rows(), forest_.outputs(), scores_.stride()};
  }

  void step() {
    add_round([&](std::size_t number, PlanTrees plan) { return round_.run(number, plan); }, true);
  }

  void step(const Numbers& gradients, const Numbers& hessians) {
    const auto grow = [&](std::size_t number, PlanTrees plan) {
      check_shape(gradients);
      check_shape(hessians);
      gradients_.assign(gradients.span(), hessians.span(), number);
      return round_.run_on_gradients(plan);
    };
    add_round(grow, false);
  }

  [[gnu::cold]] void watch(const Dataset& validation, std::vector<Metric> metrics) {
    std::optional<Validation> set;
    shards().together([&] {
      if (metrics.empty()) metrics.push_back(objective_.loss().metric);
      for (Metric& metric : metrics)
        metric = metric.fitted_to({.own_loss = objective_.loss().name});
      Digest names;
      for (const Metric& metric : metrics) names.add(metric.name(), metric.higher_is_better());
      shards().require_same(names.value, "the metrics");
      set.emplace(validation, std::move(metrics), objective_, workers_);
      watched_.reserve(watched_.size() + 1);
    });
    watched_.push_back(std::move(*set));
  }

  std::vector<double> evaluate() {
    std::vector<double> values;
    if (watched_.empty()) return values;
    shards().together([&] {
      for (Validation& set : watched_) {
        for (const double value : set.evaluate(forest_)) values.push_back(value);
      }
    });
    return values;
  }

  /// Takes the next round from a forest that was grown earlier, on the same bins.
  void replay(const Forest& earlier) {
    NewRound round(forest_);
    const Range trees = earlier.arrangement().trees_of(round.number());
    for (std::size_t t = trees.begin; t < trees.end; ++t)
      round.add(Tree(earlier.trees[t]), earlier.output_of(t));
    round.keep();
  }

  /// A hash of the scores, which stand for the features, and of the next g and h, which stand for
  /// the labels, the weights and the loss. With the options, those decide the next round.
  [[gnu::cold]] std::uint64_t digest() {
    scores_.catch_up(forest_);
    gradients_.compute(objective_, scores_, forest_.rounds());
    const std::size_t first = contents_of(data()).row_data.place.first;
    std::uint64_t own = 0;
    for (std::size_t k = 0; k < forest_.outputs(); ++k) {
      const std::span<const RowGradient> rows = gradients_.of_output(k);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        own += Digest{k << 40 | (first + row)}
                   .add(scores_.of_output(k)[row], rows[row].gradient, rows[row].hessian)
                   .value;
      }
    }
    Digest digest{shards().sum(own)};
    for (const FeatureBins& bins : data().bins()) digest.add(bins.edges, bins.codes);
    return digest.add(objective_.loss().name).value;
  }

 private:
  [[gnu::cold]] static const TrainOptions& checked(const TrainOptions& options, const Dataset& data,
                                                   const AnyLoss& loss,
                                                   const Execution& execution) {
    if (execution.cluster && execution.cluster != contents_of(data).binning->cluster) {
      fail(ErrorCode::invalid_option, "the cluster must be given when the dataset is made");
    }
    check(options);
    shards_of(data).require_same(digest_of(options).add(loss.name(), loss.outputs()).value,
                                 "the options or the loss");
    return options;
  }

  [[gnu::cold]] static AnyLoss fitted(const AnyLoss& loss, const Dataset& data,
                                      const Execution& execution) {
    const std::optional<Model>& start = contents_of(data).binning->start;
    return with_fitted_scale<BoosterState>(loss, data, start ? start->origin() : Origin{},
                                           execution);
  }

  [[nodiscard]] Shards shards() const { return shards_of(data()); }

  [[gnu::cold]] void check_shape(const Numbers& given) const {
    const std::size_t rows = data().rows();
    const std::size_t outputs = forest_.outputs();
    const std::size_t columns = columns_for(given, rows);
    if (given.span().size() == rows * outputs && (rows == 0 || columns == outputs)) return;
    fail(ErrorCode::invalid_data, "the gradients and hessians must be ", rows,
         " rows of positive weight x ", outputs, " outputs, not ", given.span().size() / columns,
         " x ", columns);
  }

  /// If it throws, the booster is as it was.
  void add_round(Callback<std::vector<GrownTree>(std::size_t, PlanTrees)> grow, bool follows_loss) {
    const bool is_first = forest_.trees.empty();
    NewRound round(forest_);
    std::vector<GrownTree> trees;
    double score_bound = score_bound_;
    shards().together([&] {
      const std::size_t number = round.number();
      const double rate = learning_rate_in(options_, static_cast<int>(number));
      shards().require_same(Digest().add(rate, number).value, "the learning rate");
      scores_.catch_up(forest_);
      scores_.mark_stale();
      for (std::size_t step = 0; step < (follows_loss ? planner_.steps_in(number) : 1); ++step) {
        trees = grow(number, [&](const GradientTable& gradients) {
          return planner_.plan(forest_, number, step, gradients, rate, follows_loss);
        });
        for (auto& [tree, output, light_rows] : trees) {
          if (is_first && step == 0)
            add_to_values(tree, std::span(forest_.start_scores).subspan(output, tree.width()));
          score_bound += largest_leaf(tree);
          round.add(std::move(tree), output);
        }
      }
      if (!math::is_finite(score_bound)) {
        fail(ErrorCode::not_finite, "round ", number,
             ": the scores are no longer finite; lower learning_rate or raise tree.l2");
      }
    });
    round.keep();
    score_bound_ = score_bound;
    diagnosis_.observe(gradients_, trees, is_first, follows_loss);
    // An offset was added to the start score, and must now be added to the leaf that holds it.
    if (!is_first || !objective_.has_offsets()) scores_.mark_current(forest_);
  }

  static double largest_leaf(const Tree& tree) {
    double largest = 0;
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
      for (const double value : tree.values_at(leaf_child(leaf))) {
        if (!math::is_finite(value)) return value;
        largest = std::max(largest, std::abs(value));
      }
    }
    return largest;
  }

  TrainOptions options_;
  Objective objective_;
  Settings settings_;
  Forest forest_;
  Workers workers_;
  Scores scores_;
  GradientTable gradients_;
  Round round_;
  RoundPlanner planner_;
  Diagnosis diagnosis_;
  std::vector<Validation> watched_;
  /// A bound on how far its rounds have moved any score.
  double score_bound_ = 0;
};

}  // namespace spinney::detail
