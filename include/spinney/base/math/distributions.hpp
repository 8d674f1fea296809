#pragma once

// Three distributions of z, each with its median at 0, as -ln of the density and of either tail.
// Nothing is found as a ratio of small chances, so the far tails keep their digits.

#include <algorithm>
#include <cmath>

#include "spinney/base/math/math.hpp"

namespace spinney::detail {

/// A function of z, and its first two derivatives.
struct Surprise {
  double value = 0;
  double slope = 0;
  double curvature = 0;
};

struct NormalDistribution {
  static Surprise at(double z) {
    constexpr double log_root_two_pi = 0.91893853320467274178;
    return {math::product(0.5 * z, z) + log_root_two_pi, z, 1};
  }

  /// The slope is the hazard r = f / Q, for the tail Q, and the curvature is r (r - z).
  static Surprise above(double z) {
    using math::product, math::quotient;
    if (z > series_limit) {
      const double excess = hazard_excess(z);
      const double hazard = z + excess;
      return {at(z).value + math::log(hazard), hazard, product(hazard, excess)};
    }
    const double density = math::exp(-at(z).value);
    const double tail = z < -series_limit ? 1 - quotient(density, hazard_excess(-z) - z)
                                          : 0.5 - product(density, central_series(z));
    const double hazard = quotient(density, tail);
    return {-math::log(tail), hazard, product(hazard, hazard - z)};
  }

  static Surprise below(double z) {
    const auto [value, slope, curvature] = above(-z);
    return {value, -slope, curvature};
  }

 private:
  static constexpr double series_limit = 2.5;

  /// r - z = 1 / (z + 2 / (z + 3 / (z + ...))), which is Laplace's continued fraction.
  static double hazard_excess(double z) {
    double rest = 0;
    for (int k = 12 + static_cast<int>(math::quotient(400, z * z)); k > 0; --k)
      rest = math::quotient(k, z + rest);
    return rest;
  }

  /// (1/2 - Q) / f = z + z^3 / 3 + z^5 / (3 * 5) + ...
  static double central_series(double z) {
    double total = 0;
    double term = z;
    for (int k = 3; std::abs(term) > 0x1p-56 * std::abs(total); k += 2) {
      total += term;
      term = math::product(term, math::quotient(z * z, k));
    }
    return total;
  }
};

/// The chance of more than z is 1 / (1 + e^z).
struct LogisticDistribution {
  static Surprise above(double z) {
    const double p = math::sigmoid(z);
    return {math::softplus(z), p, math::product(p, math::sigmoid(-z))};
  }

  static Surprise below(double z) {
    const auto [value, slope, curvature] = above(-z);
    return {value, -slope, curvature};
  }

  /// The density is the product of the two tails.
  static Surprise at(double z) {
    const Surprise high = above(z);
    const Surprise low = below(z);
    return {high.value + low.value, high.slope + low.slope, high.curvature + low.curvature};
  }
};

/// Gumbel's, of a minimum. The chance of more than z is e^-u, with u = e^z ln 2.
struct ExtremeDistribution {
  /// Past u = e^40 it goes on as a parabola, so that a float holds any slope.
  static Surprise above(double z) {
    const double past = std::max(0.0, log_u(z) - 40);
    const double u = math::exp(std::min(log_u(z), 40.0));
    return {math::product(u, 1 + past + math::product(0.5 * past, past)),
            math::product(u, 1 + past), u};
  }

  static Surprise at(double z) {
    const auto [value, slope, curvature] = above(z);
    return {value - log_u(z), slope - 1, curvature};
  }

  static Surprise below(double z) {
    using math::product, math::quotient;
    const double u = above(z).value;
    if (u < 0.01) {  // 1 - e^-u would lose its digits
      const double u2 = product(u, u);
      const double u4 = product(u2, u2);
      const double half = product(0.5, u);
      return {half - quotient(u2, 24) + quotient(u4, 2880) - log_u(z),
              half - quotient(u2, 12) + quotient(u4, 720) - 1,
              half - quotient(u2, 6) + quotient(u4, 180)};
    }
    const double tail = math::exp(-u);
    const double ratio = quotient(product(u, tail), 1 - tail);
    return {-math::log(1 - tail), -ratio, product(ratio, ratio + u - 1)};
  }

 private:
  static double log_u(double z) { return z - 0.36651292058166432701; }
};

/// It is for the chance that z lies between two finite bounds, with the derivatives for moving
/// both.
///
/// The chance is the tail from the bound that is nearer the median, less that from the farther. If
/// their surprises differ by d, the result is the nearer's, less ln(1 - e^-d).
template <class Distribution>
Surprise surprise_between(double low, double high) {
  using math::product;
  const bool is_high = low + high > 0;
  const Surprise nearer = is_high ? Distribution::above(low) : Distribution::below(high);
  const Surprise farther = is_high ? Distribution::above(high) : Distribution::below(low);
  const double ratio = math::exp(nearer.value - farther.value);
  const double odds = math::quotient(ratio, 1 - ratio);
  const double slope = farther.slope - nearer.slope;
  const double curvature = nearer.curvature - product(odds, farther.curvature - nearer.curvature) +
                           product(product(odds, slope), product(1 + odds, slope));
  return {nearer.value - math::log(1 - ratio), nearer.slope - product(odds, slope),
          std::max(curvature, 0.0)};
}

}  // namespace spinney::detail
