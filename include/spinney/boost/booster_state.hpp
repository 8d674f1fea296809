#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/first_forest.hpp"
#include "spinney/boost/gradient_table.hpp"
#include "spinney/boost/round_builder.hpp"
#include "spinney/boost/validation.hpp"

namespace spinney::detail {

/// All that a `Booster` holds, and the round that advances it. Its members point to one another, so
/// it stays in one place. On a cluster's dataset it is made within `together`.
class BoosterState {
 public:
  BoosterState(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
               const Execution& execution)
      : options_(completed(options, data, loss, execution)),
        objective_(loss, data, options_.classes),
        forest_(first_forest(data, objective_, options_)),
        workers_(execution),
        scores_(data, forest_.outputs(), workers_),
        gradients_(data.rows(), forest_.outputs(), workers_),
        builder_(
            make_round_builder(scores_.data(), forest_.outputs(), options_, execution, workers_)) {}

  [[nodiscard]] const TrainOptions& options() const { return options_; }
  [[nodiscard]] const Dataset& data() const { return scores_.data(); }
  [[nodiscard]] const Forest& forest() const { return forest_; }
  [[nodiscard]] Forest take_forest() && { return std::move(forest_); }

  [[nodiscard]] std::vector<Warning> warnings() const { return warnings_; }

  Predictions scores() {
    scores_.catch_up(forest_);
    return {scores_.of_output(0), data().rows(), forest_.outputs(), scores_.stride()};
  }

  void step() {
    const ErasedLoss& loss = objective_.loss();
    add_round([&] { gradients_.compute(objective_, scores_, forest_.rounds()); },
              loss.leaf_quantile, loss.max_move);
  }

  void step(const Numbers& gradients, const Numbers& hessians) {
    const auto assign = [&] {
      check_shape(gradients);
      check_shape(hessians);
      gradients_.assign(gradients.span(), hessians.span(), data(), forest_.rounds());
    };
    add_round(assign, {}, {});
  }

  void watch(const Dataset& validation, std::vector<Metric> metrics) {
    std::optional<Validation> set;
    shards().together([&] {
      if (contents_of(validation).binning != contents_of(data()).binning) {
        fail(ErrorCode::invalid_data,
             "the validation set must be made by the training set's with_rows or subset");
      }
      if (metrics.empty()) metrics.push_back(objective_.loss().metric);
      Digest names;
      for (const Metric& metric : metrics) names.add(metric.name(), metric.higher_is_better());
      shards().require_same(names.value, "the metrics");
      objective_.check_rows(validation, "validation");
      set.emplace(validation, std::move(metrics), forest_.outputs(), workers_);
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

  /// Takes a round that was grown earlier, on the same bins and from the same forest.
  void replay(std::span<Tree> round) {
    make_room_for_round(forest_);
    append_round(forest_, round);
  }

  /// Of all that decides the next round, but the options. The scores stand for the features, and
  /// the next g and h for the labels, weights and loss.
  std::uint64_t digest() {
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
  static TrainOptions completed(TrainOptions options, const Dataset& data, const AnyLoss& loss,
                                const Execution& execution) {
    if (execution.cluster && execution.cluster != contents_of(data).binning->cluster) {
      fail(ErrorCode::invalid_option, "the cluster must be given when the dataset is made");
    }
    check(options);
    auto& by_hessian = options.tree.min_rows_by_hessian;
    by_hessian = by_hessian.value_or(erased(loss).min_rows_by_hessian);
    shards_of(data).require_same(digest_of(options).add(loss.name(), loss.outputs()).value,
                                 "the options or the loss");
    return options;
  }

  [[nodiscard]] Shards shards() const { return shards_of(data()); }

  void check_shape(const Numbers& given) const {
    const std::size_t rows = data().rows();
    const std::size_t outputs = forest_.outputs();
    const std::size_t columns = columns_for(given, rows);
    if (given.span().size() == rows * outputs && (rows == 0 || columns == outputs)) return;
    fail(ErrorCode::invalid_data, "the gradients and hessians must be ", rows,
         " rows of positive weight x ", outputs, " outputs, not ", given.span().size() / columns,
         " x ", columns);
  }

  /// One tree for each output, all from the scores at the round's start.
  void add_round(const std::function<void()>& find_gradients, std::optional<double> leaf_quantile,
                 std::optional<double> max_move) {
    const bool is_first = forest_.trees.empty();
    std::vector<Tree> trees;
    double reach = 0;
    shards().together([&] {
      scores_.catch_up(forest_);
      find_gradients();
      const double rate = learning_rate_in(options_, static_cast<int>(forest_.rounds()));
      shards().require_same(Digest().add(rate, forest_.rounds()).value, "the learning rate");
      std::vector<TreeTask> tasks(forest_.outputs());
      for (std::size_t k = 0; k < tasks.size(); ++k) {
        tasks[k] = {.index = forest_.trees.size() + k,
                    .learning_rate = rate,
                    .gradients = gradients_.of_output(k),
                    .total = gradients_.total(k),
                    .scores = scores_.of_output(k),
                    .targets = objective_.loss().targets_of(k, objective_.targets()),
                    .leaf_quantile = leaf_quantile,
                    .max_move = max_move};
      }
      scores_.mark_stale();
      trees = builder_->grow(tasks);
      for (std::size_t k = 0; k < trees.size() && is_first; ++k) {
        change_values(trees[k], [&](double value) { return value + forest_.start_scores[k]; });
      }
      reach = reach_ + largest_leaf(trees);
      if (!math::is_finite(reach)) {
        fail(ErrorCode::not_finite, "round ", forest_.rounds(),
             ": the scores are no longer finite; lower learning_rate or raise tree.l2");
      }
      make_room_for_round(forest_);
    });

    // Nothing can fail from here on.
    append_round(forest_, trees);
    reach_ = reach;
    // An offset was added to the start score, and must now be added to the leaf that holds it.
    if (!is_first || contents_of(data()).row_data.offsets.empty()) scores_.mark_current(forest_);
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

  TrainOptions options_;
  Objective objective_;
  Forest forest_;
  Workers workers_;
  Scores scores_;
  GradientTable gradients_;
  std::unique_ptr<RoundBuilder> builder_;
  std::vector<Validation> watched_;
  std::vector<Warning> warnings_;
  /// A bound on how far its rounds have moved any score, for any row.
  double reach_ = 0;
};

}  // namespace spinney::detail
