#pragma once

// Labels whose variance grows as a power of their mean m = e^F: 1 for Poisson, 2 for gamma, and
// between them for Tweedie. Each loss is the negative log likelihood, less what F cannot change.

#include <algorithm>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/deviance.hpp"

namespace spinney {
namespace detail {

struct LogMeanLoss {
  [[nodiscard]] Link link() const { return Link::exp; }

  [[nodiscard]] double start_scores(const Targets& targets) const {
    const double mean = targets.mean_label();
    return math::log(mean > 0 ? mean : 1e-15);
  }

  /// A Newton step grows with y/m or m/y, where the step needed grows with its logarithm. So one
  /// tree may change a mean by a factor of at most e.
  [[nodiscard]] double max_move() const { return 1; }

  /// Rows whose mean is near 0 have almost no h, and are little evidence however many they are.
  /// Leaves of them would drive that mean further down, round after round. See
  /// policy/row_hessian.hpp.
  [[nodiscard]] bool min_rows_by_hessian() const { return true; }

  [[nodiscard]] bool accepts(double label) const { return label >= 0; }
  [[nodiscard]] std::string label_rule() const { return "at least 0"; }
};

}  // namespace detail

/// Counts. L = m - y F, so g = m - y. The curvature is m, and h = e^0.7 m, which damps each step as
/// LightGBM and XGBoost do.
struct Poisson : detail::LogMeanLoss {
  [[nodiscard]] std::string name() const { return "poisson"; }

  [[nodiscard]] double value(double score, double label) const {
    return math::exp(score) - math::product(label, score);
  }

  [[nodiscard]] Derivatives derivatives_at(double m, double label, int /*output*/) const {
    constexpr double damping = 2.0137527074704766;
    return {m - label, damping * m};
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return derivatives_at(math::exp(score), label, 0);
  }

  [[nodiscard]] PoissonDeviance metric() const { return {}; }
};

/// Positive amounts. L = y/m + F, so g = 1 - y/m and h = y/m.
struct Gamma : detail::LogMeanLoss {
  [[nodiscard]] std::string name() const { return "gamma"; }

  [[nodiscard]] double value(double score, double label) const {
    return math::product(label, math::exp(-score)) + score;
  }

  [[nodiscard]] Derivatives derivatives_at(double m, double label, int /*output*/) const {
    const double ratio = math::quotient(label, m);
    return {1 - ratio, ratio};
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return derivatives_at(math::exp(score), label, 0);
  }

  [[nodiscard]] bool accepts(double label) const { return label > 0; }
  [[nodiscard]] std::string label_rule() const { return "above 0"; }
  [[nodiscard]] GammaDeviance metric() const { return {}; }
};

/// Amounts that are often 0, such as insurance claims. With a = 1 - power and b = 2 - power,
/// L = m^b / b - y m^a / a, so g = m^b - y m^a and h = b m^b - a y m^a.
class Tweedie : public detail::LogMeanLoss {
 public:
  explicit Tweedie(double power = 1.5) : deviance_(power), a_(1 - power), b_(2 - power) {}

  [[nodiscard]] std::string name() const { return detail::concat("tweedie ", deviance_.power()); }

  [[nodiscard]] double value(double score, double label) const {
    const auto [rising, falling] = terms(score, label);
    return math::quotient(rising, b_) - math::quotient(falling, a_);
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    const auto [rising, falling] = terms(score, label);
    return {rising - falling, math::product(b_, rising) - math::product(a_, falling)};
  }

  [[nodiscard]] TweedieDeviance metric() const { return deviance_; }

 private:
  /// Returns m^b and y m^a.
  [[nodiscard]] std::pair<double, double> terms(double score, double label) const {
    return {math::exp(math::product(b_, score)),
            math::product(label, math::exp(math::product(a_, score)))};
  }

  TweedieDeviance deviance_;
  double a_;
  double b_;
};

}  // namespace spinney
