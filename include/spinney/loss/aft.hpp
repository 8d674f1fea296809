#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/aft_log_loss.hpp"

namespace spinney {

/// Accelerated failure time: predicts the median time e^F, from the two bounds that
/// table/survival_labels.hpp describes. L is `AftLogLoss`, a function of z = (ln t - F) / scale, so
/// g = -L'(z) / scale and h = L''(z) / scale^2. The three densities are log-concave, so h >= 0.
///
/// Where no scale is given, training fits one first (fit/fitted_scale.hpp), and the model notes it.
class Aft {
 public:
  explicit Aft(AftDistribution distribution = AftDistribution::normal,
               std::optional<double> scale = {})
      : error_(distribution, scale) {}

  [[nodiscard]] std::string name() const {
    const std::string words = detail::concat("aft ", spinney::name(error_.distribution()));
    return has_scale() ? detail::concat(words, " ", error_.scale()) : words;
  }
  [[nodiscard]] bool has_scale() const { return error_.has_scale(); }
  [[nodiscard]] Aft fitted_to(const NamedLoss& trained) const {
    const AftLogLoss fitted = error_.fitted_to(trained);
    return fitted.has_scale() ? Aft(fitted.distribution(), fitted.scale()) : *this;
  }
  [[nodiscard]] Link link() const { return Link::exp; }
  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double value(double score, std::span<const double> bounds) const {
    return error_.of_score(score, bounds).value;
  }

  /// Training may start hundreds of scales from a row's bounds. There a Newton step has no bound in
  /// a straight tail, and is one scale long in the extreme distribution's exponential tail. So h is
  /// at least what makes a row's own step end at its bounds, and that tail's slope is capped, at a
  /// point that one time in 8,000 passes under a good fit. The normal distribution needs neither.
  [[nodiscard]] Derivatives derivatives(double score, std::span<const double> bounds) const {
    using math::quotient;
    auto [value, slope, curvature] = error_.of_score(score, bounds);
    const double scale = error_.scale();
    if (error_.distribution() != AftDistribution::normal && slope != 0) {
      constexpr double max_slope = 8;
      if (slope > max_slope) curvature = 0;
      slope = std::min(slope, max_slope);
      const double gap = slope > 0 ? math::log(bounds[0]) - score : score - math::log(bounds[1]);
      const double z = quotient(std::max(gap, 0.0), scale);
      curvature = std::max(curvature, quotient(std::abs(slope), 1 + z));
    }
    return {quotient(-slope, scale), quotient(curvature, scale * scale)};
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

  void check_columns(const Targets& targets) const { detail::check_are_no_events(targets); }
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
