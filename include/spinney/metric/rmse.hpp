#pragma once

#include <cmath>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The root of the mean of (prediction - label)^2, for one output.
struct Rmse : detail::MeanError {
  static constexpr std::string_view name = "RMSE";

  [[nodiscard]] double of_row(std::span<const double> prediction, double label) const {
    return math::product(prediction[0] - label, prediction[0] - label);
  }

  [[nodiscard]] double finish(double mean) const { return std::sqrt(mean); }
};

}  // namespace spinney
