#pragma once

// Errors that grow in proportion to the miss, r = label - prediction, for one output.

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "spinney/base/option_checks.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The mean of |r|.
struct Mae : detail::MeanError {
  static constexpr std::string_view name = "MAE";

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    return std::abs(label - prediction[0]);
  }
};

/// The mean of |r / label|: 0.05 is 5%. No label may be 0.
struct Mape : detail::MeanError {
  static constexpr std::string_view name = "MAPE";

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    return std::abs(math::quotient(label - prediction[0], label));
  }

  [[nodiscard]] bool accepts(double label, int outputs) const { return outputs == 1 && label != 0; }
};

/// The mean of level r where the prediction is too low, and of (1 - level) |r| where too high.
class PinballError : public detail::MeanError {
 public:
  static constexpr std::string_view name = "pinball error";

  explicit PinballError(double level) : level_(level) {
    detail::check_option(math::is_finite(level) && level > 0 && level < 1, "quantile level",
                         "above 0 and below 1", level);
  }

  [[nodiscard]] double level() const { return level_; }

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    const double miss = math::sum(label, -prediction[0]);
    return math::product(miss < 0 ? math::sum(level_, -1) : level_, miss);
  }

 private:
  double level_;
};

/// The mean of r^2 / 2 where |r| <= delta, and of delta (|r| - delta / 2) beyond.
class HuberError : public detail::MeanError {
 public:
  static constexpr std::string_view name = "Huber error";

  explicit HuberError(double delta = 1) : delta_(delta) {
    detail::check_positive(delta, "Huber delta");
  }

  [[nodiscard]] double delta() const { return delta_; }

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    const double miss = std::abs(label - prediction[0]);
    const double slope = std::min(miss, delta_);
    return math::product(slope, math::sum(miss, math::product(-0.5, slope)));
  }

 private:
  double delta_;
};

}  // namespace spinney
