#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/loss/classes.hpp"
#include "spinney/loss/concepts.hpp"
#include "spinney/metric/log_loss.hpp"

namespace spinney {

/// K classes, 0 to K - 1. With p = softmax(F), L = -ln p_y, so g_k = p_k - [y = k] and
/// h_k = K/(K - 1) p_k (1 - p_k). The factor allows for the K scores having only K - 1 degrees of
/// freedom (Friedman 2001).
class Softmax : public detail::ClassLoss {
 public:
  explicit Softmax(int classes)
      : ClassLoss("Softmax", classes), hessian_factor_(classes / (classes - 1.0)) {}

  [[nodiscard]] std::string name() const { return "softmax"; }
  [[nodiscard]] Link link() const { return Link::softmax; }

  [[nodiscard]] double value(std::span<const double> scores, double label) const {
    const double top = *std::max_element(scores.begin(), scores.end());
    double total = 0;
    for (const double score : scores) total += math::exp(score - top);
    return math::log(total) + (top - scores[static_cast<std::size_t>(label)]);
  }

  [[nodiscard]] Derivatives derivatives_at(double p, double label, int k) const {
    return {p + (label == k ? -1.0 : 0.0), hessian_factor_ * (p * (1 - p))};
  }

  void derivatives(std::span<const double> scores, double label, std::span<Derivatives> out) const {
    std::vector<double> p(scores.begin(), scores.end());
    math::softmax(p);
    for (std::size_t k = 0; k < p.size(); ++k)
      out[k] = derivatives_at(p[k], label, static_cast<int>(k));
  }

  /// The log of each class's share of the weight.
  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    std::vector<double> scores = targets.class_shares(outputs());
    for (double& score : scores) score = math::log(std::max(score, detail::min_probability));
    return scores;
  }

  [[nodiscard]] LogLoss metric() const { return {}; }

 private:
  double hessian_factor_;
};

}  // namespace spinney
