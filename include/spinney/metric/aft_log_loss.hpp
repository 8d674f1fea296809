#pragma once

// The accelerated failure time model: ln T = F + scale z, where z has a fixed distribution whose
// median is 0. So e^F is the median time.

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <span>
#include <string_view>

#include "spinney/base/math/distributions.hpp"
#include "spinney/metric/concepts.hpp"
#include "spinney/table/survival_labels.hpp"

namespace spinney {

/// Of the logarithm of the time. The time itself is log-normal, log-logistic or Weibull.
enum class AftDistribution { normal, logistic, extreme };

constexpr std::string_view name(AftDistribution distribution) {
  constexpr std::array names{"normal", "logistic", "extreme"};
  return names.at(static_cast<std::size_t>(distribution));
}

/// The mean of -ln of the density at a time that was seen, or of the chance of the time's bounds,
/// for predictions of the median time.
class AftLogLoss : public detail::MeanError {
 public:
  static constexpr std::string_view name = "AFT log loss";

  explicit AftLogLoss(AftDistribution distribution = AftDistribution::normal, double scale = 1)
      : distribution_(distribution), scale_(scale), log_scale_(math::log(scale)) {
    detail::check_option(scale >= 1e-3 && scale <= 1e3, "AFT scale", "from 0.001 to 1000", scale);
  }

  [[nodiscard]] AftDistribution distribution() const { return distribution_; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double of_row(std::span<const double> median,
                              std::span<const double> bounds) const {
    using Limits = std::numeric_limits<double>;
    return of_score(math::log(std::clamp(median[0], Limits::min(), Limits::max())), bounds).value;
  }

  /// With its derivatives in z, which falls by 1 as the score rises by `scale`.
  [[nodiscard]] detail::Surprise of_score(double score, std::span<const double> bounds) const {
    if (distribution_ == AftDistribution::normal)
      return under<detail::NormalDistribution>(score, bounds[0], bounds[1]);
    if (distribution_ == AftDistribution::logistic)
      return under<detail::LogisticDistribution>(score, bounds[0], bounds[1]);
    return under<detail::ExtremeDistribution>(score, bounds[0], bounds[1]);
  }

  [[nodiscard]] bool accepts(std::span<const double> bounds, int outputs) const {
    return outputs == 1 && detail::are_time_bounds(bounds) && bounds[1] > 0;
  }

 private:
  template <class Distribution>
  [[nodiscard]] detail::Surprise under(double score, double lower, double upper) const {
    const auto z_at = [&](double log_time) { return math::quotient(log_time - score, scale_); };
    if (upper == math::infinity)
      return lower == 0 ? detail::Surprise{} : Distribution::above(z_at(math::log(lower)));
    const double log_upper = math::log(upper);
    if (lower == 0) return Distribution::below(z_at(log_upper));
    const double log_lower = lower == upper ? log_upper : math::log(lower);
    if (log_upper - log_lower > 1e-5 * scale_)
      return detail::surprise_between<Distribution>(z_at(log_lower), z_at(log_upper));
    // Bounds so close have tails that cancel, and the chance is their distance times the density.
    const double middle = math::product(0.5, log_lower + log_upper);
    detail::Surprise surprise = Distribution::at(z_at(middle));
    surprise.value += log_scale_ + middle - (lower == upper ? 0 : math::log(upper - lower));
    return surprise;
  }

  AftDistribution distribution_;
  double scale_;
  double log_scale_;
};

}  // namespace spinney
