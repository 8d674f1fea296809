#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/core/round/gradient_table.hpp"
#include "spinney/core/round/round_builder.hpp"
#include "spinney/fit/first_forest.hpp"
#include "spinney/fit/validation.hpp"
#include "spinney/policy/diagnosis.hpp"
#include "spinney/policy/shortcuts.hpp"

namespace spinney::detail {

/// All that a `Booster` holds, and the round that advances it. Its members point to one another, so
/// it stays in one place. On a cluster's dataset it is made within `together`.
class BoosterState {
 public:
  [[gnu::cold]] BoosterState(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                             const Execution& execution)
      : objective_(loss, data, checked(options, data, loss, execution).classes),
        row_worth_(row_worth_of(objective_, options.tree)),
        options_(completed(options)),
        row_budget_(data, options_),
        feature_rota_(data, options_),
        forest_(first_forest(data, objective_, options_)),
        workers_(execution),
        scores_(data, forest_.outputs(), workers_),
        gradients_(data.rows(), forest_.outputs(), workers_),
        builder_(
            make_round_builder(scores_.data(), trees_per_round(), options_, execution, workers_)),
        light_rows_(forest_.outputs()),
        diagnosis_(scores_.data(), options_) {
    if (options_.tree.vector_leaves) sketch_.emplace(data.rows(), 1, workers_);
    if (!contents_of(data).binning->start && !is_guess_final(objective_)) {
      StartSearch(objective_, forest_, scores_, gradients_).run();
    }
  }

  [[nodiscard]] const TrainOptions& options() const { return options_; }
  [[nodiscard]] const Dataset& data() const { return scores_.data(); }
  [[nodiscard]] const Forest& forest() const { return forest_; }
  [[nodiscard]] Forest take_forest() && { return std::move(forest_); }

  [[nodiscard]] std::size_t trees_per_round() const {
    return options_.tree.vector_leaves ? 1 : forest_.outputs();
  }

  [[nodiscard]] std::vector<Warning> warnings() const { return diagnosis_.warnings(forest_); }

  Predictions scores() {
    scores_.catch_up(forest_);
    return {scores_.of_output(0), data().rows(), forest_.outputs(), scores_.stride()};
  }

  void step() {
    add_round([&] { gradients_.compute(objective_, scores_, forest_.rounds()); },
              &objective_.loss());
  }

  void step(const Numbers& gradients, const Numbers& hessians) {
    const auto assign = [&] {
      check_shape(gradients);
      check_shape(hessians);
      gradients_.assign(gradients.span(), hessians.span(), data(), forest_.rounds());
    };
    add_round(assign, nullptr);
  }

  [[gnu::cold]] void watch(const Dataset& validation, std::vector<Metric> metrics) {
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
    make_room_for_round(forest_, round);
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

  [[nodiscard, gnu::cold]] TrainOptions completed(TrainOptions options) const {
    if (options.fast) options = with_shortcuts(std::move(options));
    options.tree = fit_defaults(options.tree, objective_.loss(), row_worth_.unit);
    options.tree.vector_leaves &= objective_.outputs() > 1;
    return options;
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

  /// One tree for each output, or one for them all, from the scores at the round's start.
  void add_round(Callback<void()> find_gradients, const ErasedLoss* loss) {
    const bool is_first = forest_.trees.empty();
    std::vector<Tree> trees;
    std::vector<TreeTask> tasks;
    double reach = 0;
    shards().together([&] {
      scores_.catch_up(forest_);
      find_gradients();
      const double rate = learning_rate_in(options_, static_cast<int>(forest_.rounds()));
      shards().require_same(Digest().add(rate, forest_.rounds()).value, "the learning rate");
      tasks.resize(forest_.outputs());
      // With weights, the first round looks at every row, so that none is lost without a warning.
      const bool is_strict = is_first && shards().max(objective_.targets().weights.size()) > 0;
      const double negligible =
          is_strict ? 0 : std::max<double>(options_.tree.l2, options_.tree.min_hessian);
      for (std::size_t k = 0; k < tasks.size(); ++k) {
        tasks[k] = {.index = forest_.trees.size() + k,
                    .learning_rate = rate,
                    .gradients = gradients_.of_output(k),
                    .total = gradients_.total(k),
                    .scores = scores_.of_output(k),
                    .targets = objective_.loss().targets_of(k, objective_.targets()),
                    .loss = loss,
                    .row_worth = row_worth_,
                    .negligible = negligible,
                    .light_rows = &light_rows_[k],
                    .output = k};
      }
      scores_.mark_stale();
      trees = sketch_ ? grow_vector_tree(tasks) : grow(tasks);
      for (std::size_t k = 0; k < trees.size() && is_first; ++k) {
        add_to_values(trees[k], std::span(forest_.start_scores).subspan(k, trees[k].width()));
      }
      reach = reach_ + largest_leaf(trees);
      if (!math::is_finite(reach)) {
        fail(ErrorCode::not_finite, "round ", forest_.rounds(),
             ": the scores are no longer finite; lower learning_rate or raise tree.l2");
      }
      make_room_for_round(forest_, trees);
    });

    // Nothing can fail from here on.
    append_round(forest_, trees);
    reach_ = reach;
    diagnosis_.observe(tasks, is_first);
    // An offset was added to the start score, and must now be added to the leaf that holds it.
    if (!is_first || contents_of(data()).row_data.offsets.empty()) scores_.mark_current(forest_);
  }

  [[gnu::cold]] std::vector<Tree> grow(std::span<TreeTask> tasks) {
    const std::span<const std::uint8_t> features = feature_rota_.for_next_round(forest_);
    for (TreeTask& task : tasks) {
      task.row_share = row_budget_.share(forest_, task.total);
      task.features = features;
    }
    return builder_->grow(tasks);
  }

  [[gnu::cold]] std::vector<Tree> grow_vector_tree(std::span<const TreeTask> outputs) {
    TreeTask task = outputs[0];
    const RandomStream random(options_.sampling.seed, Purpose::sketch, task.index);
    sketch_->project(gradients_, random_direction(outputs.size(), random), data(),
                     forest_.rounds());
    task.gradients = sketch_->of_output(0);
    task.total = sketch_->total(0);
    task.outputs = outputs;
    return grow({&task, 1});
  }

  static double largest_leaf(std::span<const Tree> trees) {
    double largest = 0;
    for (const Tree& tree : trees) {
      for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
        for (const double value : tree.values_at(leaf_child(leaf))) {
          if (!math::is_finite(value)) return value;
          largest = std::max(largest, std::abs(value));
        }
      }
    }
    return largest;
  }

  Objective objective_;
  RowWorth row_worth_;
  TrainOptions options_;
  RowBudget row_budget_;
  FeatureRota feature_rota_;
  Forest forest_;
  Workers workers_;
  Scores scores_;
  GradientTable gradients_;
  /// For vector leaves, the one column on which splits are searched.
  std::optional<GradientTable> sketch_;
  std::unique_ptr<RoundBuilder> builder_;
  std::vector<LightRows> light_rows_;
  Diagnosis diagnosis_;
  std::vector<Validation> watched_;
  /// A bound on how far its rounds have moved any score, for any row.
  double reach_ = 0;
};

}  // namespace spinney::detail
