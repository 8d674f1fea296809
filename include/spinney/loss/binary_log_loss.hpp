#pragma once

#include <algorithm>
#include <string>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/log_loss.hpp"

namespace spinney {
namespace detail {

inline double finite_logit(double rate) {
  rate = std::clamp(rate, min_probability, 1 - min_probability);
  return math::log(math::quotient(rate, 1 - rate));
}

}  // namespace detail

/// Two classes, 0 and 1. With p = sigmoid(F), L = -y ln p - (1 - y) ln(1 - p),
/// so g = p - y and h = p (1 - p).
struct BinaryLogLoss {
  [[nodiscard]] std::string name() const { return "binary_log_loss"; }
  [[nodiscard]] Link link() const { return Link::sigmoid; }

  [[nodiscard]] double value(double score, double label) const {
    return math::softplus(label == 1 ? -score : score);
  }

  [[nodiscard]] Derivatives derivatives_at(double p, double label, int /*output*/) const {
    return {p - label, p * (1 - p)};
  }

  [[nodiscard]] Derivatives derivatives(double score, double label) const {
    return derivatives_at(math::sigmoid(score), label, 0);
  }

  /// The logit of the positive rate.
  [[nodiscard]] double start_scores(const Targets& targets) const {
    return detail::finite_logit(targets.mean_label());
  }

  [[nodiscard]] bool accepts(double label) const { return detail::is_class(label, 2); }
  [[nodiscard]] std::string label_rule() const { return "0 or 1"; }
  [[nodiscard]] LogLoss metric() const { return {}; }
};

}  // namespace spinney
