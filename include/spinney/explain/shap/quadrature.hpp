#pragma once

// Gauss-Legendre quadrature on (0, 1). Its n points integrate a polynomial of degree 2n - 1
// exactly.

#include <cstddef>
#include <numbers>
#include <utility>
#include <vector>

#include "spinney/model/link.hpp"

namespace spinney::detail {

/// Each list is padded to whole vectors, with points of no weight.
struct QuadratureRule {
  std::vector<double> t;
  /// 1 - t
  std::vector<double> u;
  std::vector<double> weights;
};

/// They are indexed by their number of points. Those that no tree needs are empty.
using QuadratureRules = std::vector<QuadratureRule>;

/// P_n(x) and its derivative, by (k + 1) P_(k+1) = (2k + 1) x P_k - k P_(k-1).
inline std::pair<double, double> legendre(double n, double x) {
  using math::product, math::quotient, math::sum;
  double before = 1;
  double value = x;
  for (int step = 1; step < n; ++step) {
    const double k = step;
    const double next = sum(product(product(2 * k + 1, x), value), -product(k, before));
    before = std::exchange(value, quotient(next, k + 1));
  }
  const double one_minus_square = product(sum(1, -x), sum(1, x));
  return {value, quotient(product(n, sum(before, -product(x, value))), one_minus_square)};
}

/// Sums the series, for angles up to pi, since libm's cosine differs between machines.
inline double cosine(double angle) {
  double value = 1;
  for (int k = 30; k > 0; k -= 2) {
    const double shrunk = math::quotient(math::product(angle, angle), k * (k - 1));
    value = math::sum(1, -math::product(shrunk, value));
  }
  return value;
}

/// The points are the roots of P_n, found by Newton's method from close guesses.
inline QuadratureRule quadrature(std::size_t count) {
  using math::product, math::quotient, math::sum;
  const auto n = static_cast<double>(count);
  const std::size_t padded = round_up(count, row_padding);
  QuadratureRule rule{std::vector(padded, 0.5), std::vector(padded, 0.5), std::vector(padded, 0.0)};
  for (std::size_t i = 0; i < count; ++i) {
    double x = cosine(product(std::numbers::pi, quotient(static_cast<double>(i) + 0.75, n + 0.5)));
    for (int step = 0; step < 6; ++step) {
      const auto [value, slope] = legendre(n, x);
      x = sum(x, -quotient(value, slope));
    }
    const double t = rule.t[i] = product(0.5, sum(1, x));
    const double u = rule.u[i] = product(0.5, sum(1, -x));
    const double slope = product(2, legendre(n, x).second);
    rule.weights[i] = quotient(1, product(product(t, u), product(slope, slope)));
  }
  return rule;
}

}  // namespace spinney::detail
