#pragma once

// When training ends. Every workflow stops by this one loop.

#include <algorithm>
#include <optional>
#include <span>

#include "spinney/boost/options.hpp"
#include "spinney/fit/result.hpp"

namespace spinney::detail {

struct Ending {
  /// All three count new rounds.
  int rounds_run = 0;
  /// The fewest at which the followed curve was best; 0 if there is none.
  int best_rounds = 0;
  int kept_rounds = 0;
  Stop stop = Stop::finished;
};

/// What is being trained: one model or several.
class Stoppable {
 public:
  virtual ~Stoppable() = default;

  /// Runs the rounds from `done` up to `goal`. If it is cancelled, it returns those done by then.
  virtual std::optional<int> advance(int done, int goal) = 0;

  /// The curve that early stopping follows; empty if there is none.
  [[nodiscard]] virtual std::span<const double> followed() const = 0;
};

/// Asks for all the rounds that are sure to be needed, and again while the curve improves.
inline Ending run_until_stopped(Stoppable& training, const TrainOptions& options,
                                bool higher_is_better) {
  const auto [patience, min_change] = options.early_stopping;
  const double sign = higher_is_better ? 1 : -1;
  int done = 0;
  int best = 0;
  Stop stop = Stop::finished;
  while (done < options.rounds && stop == Stop::finished) {
    const int goal =
        patience == 0 ? options.rounds : best + std::min(options.rounds - best, patience);
    const std::optional<int> cancelled_at = training.advance(done, goal);
    const std::span<const double> curve = training.followed();
    for (; done < cancelled_at.value_or(goal); ++done) {
      if (curve.empty()) continue;
      if (best == 0 || sign * curve[to_size(done)] > sign * curve[to_size(best - 1)] + min_change)
        best = done + 1;
    }
    if (patience > 0 && done - best >= patience) stop = Stop::early_stopping;
    if (cancelled_at) stop = Stop::cancelled;
  }
  return {done, best, patience > 0 ? best : done, stop};
}

/// `more` is whatever else of the workflow the ranks must agree on.
inline void require_same_stopping(const Shards& shards, const TrainOptions& options, Digest more) {
  const auto [patience, min_change] = options.early_stopping;
  shards.require_same(more.add(options.rounds, patience, min_change).value,
                      "the rounds, or in what they watch");
}

}  // namespace spinney::detail
