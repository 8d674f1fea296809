#pragma once

#include <vector>

#include "spinney/boost/booster.hpp"
#include "spinney/boost/monitor.hpp"

namespace spinney {

enum class Stop { finished, early_stopping, cancelled };

struct Fit {
  /// With early stopping, the rounds up to the best; otherwise every round that ran.
  Model model;
  /// Set by set, and within a set metric by metric.
  std::vector<Curve> history = {};
  /// The fewest new rounds at which the first curve was best; 0 with no validation set.
  int best_rounds = 0;
  Stop stop = Stop::finished;
};

/// Boosts for `options.rounds`, or until early stopping or the monitor ends it.
Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options, Monitor monitor,
          const Execution& execution = {});

inline Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
                 const Execution& execution = {}) {
  return train(data, loss, options, Monitor{}, execution);
}

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/boost/train.ipp"
#endif
