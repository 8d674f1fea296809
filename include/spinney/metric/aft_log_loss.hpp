#pragma once

// The accelerated failure time model: ln T = F + scale z, where z has a fixed distribution whose
// median is 0. So e^F is the median time.

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/base/math/distributions.hpp"
#include "spinney/metric/concepts.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/table/survival_labels.hpp"

namespace spinney {

/// Of the logarithm of the time. The time itself is log-normal, log-logistic or Weibull.
enum class AftDistribution { normal, logistic, extreme };

constexpr std::string_view name(AftDistribution distribution) {
  constexpr std::array names{"normal", "logistic", "extreme"};
  return names.at(static_cast<std::size_t>(distribution));
}

/// The mean of -ln of the density at a time that was seen, or of the chance of the time's bounds,
/// for predictions of the median time. With no scale it takes that of the loss that it watches in
/// training, and 1 elsewhere.
class AftLogLoss : public detail::MeanError {
 public:
  static constexpr std::string_view name = "AFT log loss";

  static constexpr double min_scale = 1e-3;
  static constexpr double max_scale = 1e3;

  explicit AftLogLoss(AftDistribution distribution = AftDistribution::normal,
                      std::optional<double> scale = {})
      : distribution_(distribution),
        has_scale_(scale.has_value()),
        scale_(scale.value_or(1)),
        log_scale_(math::log(scale_)) {
    detail::check_option(scale_ >= min_scale && scale_ <= max_scale, "AFT scale",
                         "from 0.001 to 1000", scale_);
  }

  [[nodiscard]] AftDistribution distribution() const { return distribution_; }
  [[nodiscard]] bool has_scale() const { return has_scale_; }
  [[nodiscard]] double scale() const { return scale_; }

  /// A copy with the scale that `trained` notes, if this has none and the distributions agree.
  [[nodiscard]] AftLogLoss fitted_to(const NamedLoss& trained) const {
    const std::vector<double> numbers = trained.numbers();
    const bool fits = !has_scale_ && trained.kind == LossKind::aft && numbers.size() == 1 &&
                      trained.settings.starts_with(spinney::name(distribution_));
    return fits ? AftLogLoss(distribution_, numbers[0]) : *this;
  }

  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double of_row(std::span<const double> median,
                              std::span<const double> bounds) const {
    using Limits = std::numeric_limits<double>;
    return of_score(math::log(std::clamp(median[0], Limits::min(), Limits::max())), bounds).value;
  }

  /// Returns the loss and its derivatives in z, which falls by 1 as the score rises by `scale`.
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
  bool has_scale_;
  double scale_;
  double log_scale_;
};

}  // namespace spinney
