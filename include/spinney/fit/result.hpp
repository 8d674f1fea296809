#pragma once

#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/fit/monitor.hpp"
#include "spinney/model.hpp"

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
  std::vector<Warning> warnings = {};
};

}  // namespace spinney
