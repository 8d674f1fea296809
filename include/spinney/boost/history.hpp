#pragma once

// The validation metrics round by round, and where they stop training.

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/booster.hpp"
#include "spinney/boost/monitor.hpp"

namespace spinney::detail {

/// Makes the booster watch each set, and returns their empty curves.
inline std::vector<Curve> watch_all(Booster& booster, std::span<const Dataset> sets,
                                    const std::vector<Metric>& metrics) {
  std::vector<Curve> history;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    booster.watch(sets[set], metrics);
    for (const Metric& metric : metrics) history.push_back({metric.name(), static_cast<int>(set)});
  }
  return history;
}

inline void step_and_record(Booster& booster, std::vector<Curve>& history) {
  booster.step();
  const std::vector<double> values = booster.evaluate();
  for (std::size_t m = 0; m < values.size(); ++m) {
    if (math::is_nan(values[m])) {
      fail(ErrorCode::not_finite, "round ", booster.rounds() - 1, ": ", history[m].name, " is NaN");
    }
    history[m].values.push_back(values[m]);
  }
}

/// Follows one curve for early stopping.
class BestRound {
 public:
  BestRound(const EarlyStoppingOptions& options, bool higher_is_better)
      : options_(options), sign_(higher_is_better ? 1 : -1) {}

  void see(double value) {
    if (++seen_ > 1 && !(sign_ * value > best_value_ + options_.min_change)) return;
    best_value_ = sign_ * value;
    best_ = seen_;
  }

  /// The fewest rounds at which it was best.
  [[nodiscard]] int rounds() const { return best_; }
  [[nodiscard]] bool has_lost_patience() const {
    return options_.patience > 0 && seen_ - best_ >= options_.patience;
  }

 private:
  EarlyStoppingOptions options_;
  double sign_;
  double best_value_ = 0;
  int seen_ = 0;
  int best_ = 0;
};

inline Model first_rounds_of(Forest forest, int rounds) {
  forest.trees.resize(static_cast<std::size_t>(rounds) * forest.outputs());
  return Model(std::move(forest));
}

inline void require_same_stopping(const Ranks& ranks, const TrainOptions& options, Digest more) {
  const auto [patience, min_change] = options.early_stopping;
  ranks.require_same(more.add(options.rounds, patience, min_change).value,
                     "the rounds, or in what they watch");
}

}  // namespace spinney::detail
