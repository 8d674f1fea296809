#pragma once

// Losses with a kink at the label. They have no curvature, so a Newton step says nothing about how
// far to move: g and h = 1 only choose the splits, and each leaf is then refitted to the quantile
// of its rows' residuals, which makes the loss least (Friedman 2001).

#include <cmath>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/absolute_error.hpp"

namespace spinney {

/// Predicts the median. L = |F - y|, so g = sign(F - y).
struct AbsoluteError {
  [[nodiscard]] std::string name() const { return "absolute_error"; }
  [[nodiscard]] double value(double score, double label) const { return std::abs(score - label); }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return {(score > label ? 1.0 : 0.0) - (score < label ? 1.0 : 0.0), 1};
  }

  [[nodiscard]] double start_scores(const Targets& targets) const { return targets.quantile(0.5); }
  [[nodiscard]] double leaf_quantile() const { return 0.5; }
  [[nodiscard]] Mae metric() const { return {}; }
};

/// Predicts the value that `level` of the labels lie below. L = level (y - F) where F < y, and
/// (1 - level) (F - y) elsewhere.
class Quantile {
 public:
  explicit Quantile(double level) : error_(level) {}

  [[nodiscard]] std::string name() const { return detail::concat("quantile ", error_.level()); }

  [[nodiscard]] double value(double score, double label) const {
    return error_.of_row({&score, 1}, label);
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return {score == label ? 0 : (score < label ? 0.0 : 1.0) - error_.level(), 1};
  }

  [[nodiscard]] double start_scores(const Targets& targets) const {
    return targets.quantile(error_.level());
  }
  [[nodiscard]] double leaf_quantile() const { return error_.level(); }
  [[nodiscard]] PinballError metric() const { return error_; }

 private:
  PinballError error_;
};

}  // namespace spinney
