#pragma once

#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/rmse.hpp"

namespace spinney {

/// Regression. L = (F - y)^2 / 2, so g = F - y and h = 1.
struct SquaredError {
  [[nodiscard]] std::string name() const { return "squared_error"; }

  [[nodiscard]] double value(double score, double label) const {
    return math::product(0.5, math::product(score - label, score - label));
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return {score - label, 1};
  }

  /// The weighted mean.
  [[nodiscard]] double start_scores(const Targets& targets) const { return targets.mean_label(); }

  [[nodiscard]] Rmse metric() const { return {}; }
};

}  // namespace spinney
