#pragma once

#include <cmath>
#include <string_view>

#include "spinney/metric/means.hpp"
#include "spinney/metric/rmse.hpp"

namespace spinney {

/// 1 - (the mean squared error) / (the labels' variance), for one output. The labels' own mean
/// scores 0.
struct RSquared {
  static constexpr std::string_view name = "R2";
  static constexpr bool higher_is_better = true;
  static constexpr bool spans_ranks = true;

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    const double mean = targets.mean_label();
    const double variance =
        targets.mean([=](double y) { return math::product(y - mean, y - mean); });
    // The mean's rounding gives even equal labels a little variance.
    if (!(std::sqrt(variance) > 0x1p-50 * std::abs(mean)))
      detail::fail(ErrorCode::invalid_data, "R2 needs labels that differ");
    detail::Workers workers({.threads = 1});
    return 1 - math::quotient(detail::mean_over_rows(Mse{}, p, targets, workers), variance);
  }

  [[nodiscard]] bool accepts(double /*label*/, int outputs) const { return outputs == 1; }
};

}  // namespace spinney
