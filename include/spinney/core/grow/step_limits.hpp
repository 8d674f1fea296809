#pragma once

// Why monotone constraints hold.
//
// A node on a constrained feature must have its sides' steps in the right order. Their midpoint
// then becomes a ceiling on every later step below one side, and a floor below the other. Take two
// rows that differ only in that feature. They reach one leaf, or they part at such a node, and then
// the midpoint lies between their leaves. Scaling and adding never reverse an order, even when they
// round, so the raw score is monotone exactly.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "spinney/base/math/math.hpp"

namespace spinney {

/// How a score may move as a feature rises.
enum class Trend : std::int8_t { any, increasing, decreasing };

/// What a leaf's place in its tree asks of the steps below it.
struct StepLimits {
  static constexpr double unbounded = std::numeric_limits<double>::max();

  double low = -unbounded;
  double high = unbounded;
  /// The leaf's own step, which path smoothing draws its sides towards.
  double parent = 0;

  [[nodiscard]] bool is_bounded() const { return low > -unbounded || high < unbounded; }

  /// Returns the limits on the two sides of a split, given their steps.
  [[nodiscard]] std::pair<StepLimits, StepLimits> of_sides(Trend trend, double left_step,
                                                           double right_step) const {
    StepLimits left{low, high, left_step};
    StepLimits right{low, high, right_step};
    const double middle = std::clamp(
        math::sum(math::product(0.5, left_step), math::product(0.5, right_step)), low, high);
    if (trend == Trend::increasing) left.high = right.low = middle;
    if (trend == Trend::decreasing) left.low = right.high = middle;
    return {left, right};
  }
};

}  // namespace spinney
