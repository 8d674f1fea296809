#pragma once

// Metrics of several predictions for one label: quantiles, or a prediction and its two bounds.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/metric/absolute_error.hpp"

namespace spinney {

/// The share of the weight whose label is between its row's lowest and highest prediction, or at
/// either.
struct Coverage : detail::RowMean<true> {
  static constexpr std::string_view name = "coverage";

  [[nodiscard]] double of_row(std::span<const double> predictions, double label) const {
    const auto [lower, upper] = std::ranges::minmax(predictions);
    return lower <= label && label <= upper ? 1 : 0;
  }

  [[nodiscard]] bool accepts(double /*label*/, int outputs) const { return outputs > 1; }
};

/// The mean distance from a row's lowest prediction to its highest.
struct IntervalWidth : detail::MeanError {
  static constexpr std::string_view name = "width";

  [[nodiscard]] double of_row(std::span<const double> predictions, double /*label*/) const {
    const auto [lower, upper] = std::ranges::minmax(predictions);
    return upper - lower;
  }

  [[nodiscard]] bool accepts(double /*label*/, int outputs) const { return outputs > 1; }
};

/// The mean of `PinballError` over the outputs, each at its own level.
class MeanPinballError : public detail::MeanError {
 public:
  static constexpr std::string_view name = PinballError::name;

  explicit MeanPinballError(const std::vector<double>& levels)
      : errors_(levels.begin(), levels.end()) {}

  [[nodiscard]] double of_row(std::span<const double> predictions, double label) const {
    double total = 0;
    for (std::size_t k = 0; k < errors_.size(); ++k)
      total = math::sum(total, errors_[k].of_row(predictions.subspan(k, 1), label));
    return math::quotient(total, static_cast<double>(errors_.size()));
  }

  [[nodiscard]] bool accepts(double /*label*/, int outputs) const {
    return std::cmp_equal(outputs, errors_.size());
  }

 private:
  std::vector<PinballError> errors_;
};

}  // namespace spinney
