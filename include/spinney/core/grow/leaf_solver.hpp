#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "spinney/base/math/math.hpp"

namespace spinney {

/// G, H and the row count of a set of rows.
struct Sums {
  double gradient = 0;
  double hessian = 0;
  std::int64_t rows = 0;

  bool operator==(const Sums&) const = default;

  friend Sums operator+(const Sums& a, const Sums& b) {
    return {a.gradient + b.gradient, a.hessian + b.hessian, a.rows + b.rows};
  }
  friend Sums operator-(const Sums& a, const Sums& b) {
    return {a.gradient - b.gradient, a.hessian - b.hessian, a.rows - b.rows};
  }
  Sums& operator+=(const Sums& other) { return *this = *this + other; }
};

/// Moving a leaf's scores by w changes the loss by about
///
///     G w + (H + l2) w^2 / 2 + l1 |w|.
///
/// The solver finds the w that makes this least, with |w| <= max_step.
struct LeafSolver {
  double l2 = 1;
  double l1 = 0;
  /// 0 for no cap.
  double max_step = 0;

  /// w = -G / (H + l2), with G first moved towards 0 by l1. It is 0 where H + l2 is.
  [[nodiscard]] double value(const Sums& sums) const {
    const double curvature = math::sum(sums.hessian, l2);
    if (curvature <= 0) return 0;
    const double step = math::quotient(-shrunk(sums.gradient), curvature);
    return max_step > 0 ? std::clamp(step, -max_step, max_step) : step;
  }

  /// Twice the fall in loss at that w. It is G^2 / (H + l2) when there is no l1 and no cap.
  [[nodiscard, gnu::always_inline]] double score(const Sums& sums) const {
    const double g = shrunk(sums.gradient);
    const double curvature = math::sum(sums.hessian, l2);
    if (curvature <= 0) return 0;
    if (max_step == 0 || std::abs(g) <= max_step * curvature)
      return math::quotient(g * g, curvature);
    return math::product(max_step,
                         math::product(2, std::abs(g)) - math::product(curvature, max_step));
  }

  /// Twice the fall in loss at any w.
  [[nodiscard]] double score_at(const Sums& sums, double w) const {
    const double linear =
        math::sum(math::product(sums.gradient, w), math::product(l1, std::abs(w)));
    const double curvature = math::sum(sums.hessian, l2);
    return -math::sum(math::product(2, linear), math::product(curvature, math::product(w, w)));
  }

  /// G_L^2/(H_L + l2) + G_R^2/(H_R + l2) - G^2/(H + l2). The textbook's gain is half of it.
  [[nodiscard]] double gain(const Sums& left, const Sums& right) const {
    return math::sum(score(left), score(right)) - score(left + right);
  }

 private:
  [[nodiscard]] double shrunk(double gradient) const {
    return l1 == 0 ? gradient : math::sum(gradient, -std::clamp(gradient, -l1, l1));
  }
};

}  // namespace spinney
