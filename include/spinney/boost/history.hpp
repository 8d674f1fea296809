#pragma once

// The validation metrics, round by round.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/boost/booster.hpp"

namespace spinney {

/// One metric on one validation set. values[i] is that after i + 1 new rounds.
struct Curve {
  std::string name = {};
  /// Its place among the validation sets.
  int set = 0;
  std::vector<double> values = {};

  bool operator==(const Curve&) const = default;
};

namespace detail {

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

}  // namespace detail
}  // namespace spinney
