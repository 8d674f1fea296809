#pragma once

#include <span>
#include <string_view>

#include "spinney/loss/defaults.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney::detail {

/// The mean of a loss's own value.
template <Loss L>
struct MeanLoss {
  static constexpr std::string_view name = "loss";
  static constexpr bool higher_is_better = false;
  static constexpr bool reads_raw_scores = true;

  L loss;

  [[nodiscard]] double of_row(std::span<const double> scores, double label) const {
    return value_of(loss, scores, label);
  }

  [[nodiscard]] double finish(double mean) const { return mean; }
};

template <Loss L>
Metric default_metric(const L& loss) {
  if constexpr (requires { loss.metric(); }) {
    return loss.metric();
  } else {
    return MeanLoss<L>{loss};
  }
}

}  // namespace spinney::detail
