#pragma once

#include <algorithm>

#include "spinney/base/math/math.hpp"

namespace spinney {

/// Makes a model's three outputs a prediction, a lower bound and an upper bound.
/// fit/intervals.hpp finds it.
struct Interval {
  /// The share of new rows whose labels the bounds should hold.
  double level = 0;
  /// How far each bound lies outside its quantile. It is negative if those were too far apart.
  double margin = 0;

  bool operator==(const Interval&) const = default;
};

namespace detail {

/// It takes three quantiles in rising order. A negative margin takes no bound past the prediction.
inline void apply_interval(const Interval& interval, double& first, double& second, double& third) {
  const double lowest = first;
  first = second;
  second = std::min(first, math::sum(lowest, -interval.margin));
  third = std::max(first, math::sum(third, interval.margin));
}

}  // namespace detail
}  // namespace spinney
