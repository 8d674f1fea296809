#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/booster_state.hpp"
#include "spinney/fit/stopping.hpp"

namespace spinney::detail {

/// One model's training: a booster, and the curves of its metrics. On a cluster's dataset it is
/// made within `together`.
class Run {
 public:
  /// Each of `metrics` is measured on each of `validation`.
  [[gnu::cold]] Run(const Dataset& data, std::span<const Dataset> validation, const AnyLoss& loss,
                    const TrainOptions& options, const std::vector<Metric>& metrics,
                    const Execution& execution)
      : booster_(std::make_unique<BoosterState>(data, loss, options, execution)),
        first_round_(booster_->forest().rounds()) {
    for (std::size_t set = 0; set < validation.size(); ++set) {
      booster_->watch(validation[set], metrics);
      for (const Metric& metric : metrics)
        history_.push_back({metric.name(), static_cast<int>(set)});
    }
  }

  /// The booster lasts until `release`.
  [[nodiscard]] BoosterState& booster() const { return *booster_; }
  [[nodiscard]] int new_rounds() const {
    return static_cast<int>(booster_->forest().rounds() - first_round_);
  }
  /// The rounds of the model that it continues.
  [[nodiscard]] std::size_t first_round() const { return first_round_; }

  [[nodiscard]] const std::vector<Curve>& history() const { return history_; }

  void step() {
    booster_->step();
    record();
  }

  /// Extends the curves by the round that the booster has just gained.
  void record() {
    const std::vector<double> values = booster_->evaluate();
    for (std::size_t m = 0; m < values.size(); ++m) {
      if (math::is_nan(values[m])) {
        fail(ErrorCode::not_finite, "round ", booster_->forest().rounds() - 1, ": ",
             history_[m].name, " is NaN");
      }
      history_[m].values.push_back(values[m]);
    }
  }

  /// Frees all but the trees and the curves, once there are no more rounds to run.
  [[gnu::cold]] void release() {
    if (!booster_) return;
    warnings_ = booster_->warnings();
    forest_ = std::move(*std::exchange(booster_, nullptr)).take_forest();
  }

  [[gnu::cold]] Fit finish(const Ending& ending) && {
    release();
    keep_first_rounds(forest_, first_round_ + to_size(ending.kept_rounds));
    for (Curve& curve : history_) curve.values.resize(to_size(ending.rounds_run));
    return {Model(std::move(forest_)), std::move(history_), ending.best_rounds, ending.stop,
            std::move(warnings_)};
  }

 private:
  std::unique_ptr<BoosterState> booster_;
  std::size_t first_round_;
  Forest forest_;
  std::vector<Curve> history_;
  std::vector<Warning> warnings_;
};

}  // namespace spinney::detail
