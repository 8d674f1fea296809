#pragma once

// Twice the fall in log likelihood from predicting the label y itself to predicting the mean m.
// It is 0 for a perfect prediction.

#include <algorithm>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {
namespace detail {

/// The floor on a predicted mean.
inline constexpr double min_mean = 1e-100;

inline double power(double base, double exponent) {
  return base == 0 ? 0 : math::exp(math::product(exponent, math::log(base)));
}

}  // namespace detail

/// The mean of 2 (y ln(y/m) - y + m).
struct PoissonDeviance : detail::MeanError {
  static constexpr std::string_view name = "Poisson deviance";

  [[nodiscard]] double of_row(std::span<const double> prediction, double y) const {
    const double m = std::max(prediction[0], detail::min_mean);
    const double first = y == 0 ? 0 : math::product(y, math::log(math::quotient(y, m)));
    return 2 * math::sum(first, math::sum(m, -y));
  }

  [[nodiscard]] bool accepts(double y, int outputs) const { return outputs == 1 && y >= 0; }
};

/// The mean of 2 (y/m - 1 - ln(y/m)).
struct GammaDeviance : detail::MeanError {
  static constexpr std::string_view name = "gamma deviance";

  [[nodiscard]] double of_row(std::span<const double> prediction, double y) const {
    const double ratio = math::quotient(y, std::max(prediction[0], detail::min_mean));
    return 2 * math::sum(math::sum(ratio, -1), -math::log(ratio));
  }

  [[nodiscard]] bool accepts(double y, int outputs) const { return outputs == 1 && y > 0; }
};

/// With a = 1 - power and b = 2 - power, the mean of 2 (y^b / (a b) - y m^a / a + m^b / b).
class TweedieDeviance : public detail::MeanError {
 public:
  static constexpr std::string_view name = "Tweedie deviance";

  explicit TweedieDeviance(double power = 1.5) : power_(power) {
    detail::check_option(math::is_finite(power) && power > 1 && power < 2, "Tweedie power",
                         "above 1 and below 2", power);
  }

  [[nodiscard]] double power() const { return power_; }

  [[nodiscard]] double of_row(std::span<const double> prediction, double y) const {
    using math::product, math::quotient, math::sum;
    const double m = std::max(prediction[0], detail::min_mean);
    const double a = sum(1, -power_);
    const double b = sum(2, -power_);
    return 2 * sum(quotient(detail::power(y, b), product(a, b)),
                   product(detail::power(m, a), sum(quotient(m, b), -quotient(y, a))));
  }

  [[nodiscard]] bool accepts(double y, int outputs) const { return outputs == 1 && y >= 0; }

 private:
  double power_;
};

}  // namespace spinney
