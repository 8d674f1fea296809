#pragma once

#include <span>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/aft_log_loss.hpp"

namespace spinney {

/// Accelerated failure time: predicts the median time e^F, from the two bounds that
/// table/survival_labels.hpp describes. L is `AftLogLoss`, a function of z = (ln t - F) / scale, so
/// g = -L'(z) / scale and h = L''(z) / scale^2. The three densities are log-concave, so h >= 0.
class Aft {
 public:
  explicit Aft(AftDistribution distribution = AftDistribution::normal, double scale = 1)
      : error_(distribution, scale) {}

  [[nodiscard]] std::string name() const {
    return detail::concat("aft ", spinney::name(error_.distribution()), " ", error_.scale());
  }
  [[nodiscard]] Link link() const { return Link::exp; }
  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double value(double score, std::span<const double> bounds) const {
    return error_.of_score(score, bounds).value;
  }

  [[nodiscard]] Derivatives derivatives(double score, std::span<const double> bounds) const {
    const detail::Surprise surprise = error_.of_score(score, bounds);
    const double scale = error_.scale();
    return {math::quotient(-surprise.slope, scale),
            math::quotient(surprise.curvature, scale * scale)};
  }

  /// The mean logarithm of the lower bounds.
  [[nodiscard]] double start_scores(const Targets& targets) const {
    const Targets lower = targets.column(0);
    const double bounded = lower.mean([](double t) { return t > 0 ? 1 : 0; });
    const double ended =
        targets.column(1).mean([](double t) { return math::is_finite(t) ? 1 : 0; });
    if (bounded == 0 || ended == 0) {
      detail::fail(ErrorCode::invalid_data, "every time is ", ended == 0 ? "right" : "left",
                   "-censored, so the aft loss has no best fit; it needs an event that was seen");
    }
    return math::quotient(lower.mean([](double t) { return t > 0 ? math::log(t) : 0; }), bounded);
  }

  /// Where a tail is a straight line h vanishes but g does not, and a Newton step has no bound.
  [[nodiscard]] double max_move() const {
    return error_.distribution() == AftDistribution::normal ? math::infinity : error_.scale();
  }

  [[nodiscard]] bool accepts(std::span<const double> bounds) const {
    return error_.accepts(bounds, 1);
  }
  [[nodiscard]] std::string label_rule() const {
    return "a time above 0, or bounds on it that rise from 0 or more";
  }
  [[nodiscard]] AftLogLoss metric() const { return error_; }

 private:
  AftLogLoss error_;
};

}  // namespace spinney
