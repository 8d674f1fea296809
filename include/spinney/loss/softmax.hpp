#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/core/error.hpp"
#include "spinney/loss/concepts.hpp"
#include "spinney/metric/log_loss.hpp"

namespace spinney {

/// K classes, 0 to K - 1. With p = softmax(F), L = -ln p_y, so g_k = p_k - [y = k] and
/// h_k = K/(K - 1) p_k (1 - p_k). The factor allows for the K scores having only K - 1 degrees of
/// freedom (Friedman 2001).
class Softmax {
 public:
  static constexpr int max_classes = 100'000;

  explicit Softmax(int classes) : classes_(classes) {
    detail::check_option(classes >= 2 && classes <= max_classes, "Softmax classes",
                         "from 2 to 100000", classes);
    hessian_factor_ = classes / (classes - 1.0);
  }

  [[nodiscard]] std::string name() const { return "softmax"; }
  [[nodiscard]] int outputs() const { return classes_; }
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
    for (int k = 0; k < classes_; ++k) out[k] = derivatives_at(p[k], label, k);
  }

  /// The log of each class's share of the weight.
  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    std::vector<double> scores(classes_);
    double total = 0;
    for (std::size_t row = 0; row < targets.rows(); ++row) {
      scores[static_cast<std::size_t>(targets.labels[row])] += targets.weight(row);
      total = math::sum(total, targets.weight(row));
    }
    for (double& score : scores) {
      score = math::log(std::max(math::quotient(score, total), min_probability));
    }
    return scores;
  }

  [[nodiscard]] bool accepts(double label) const { return detail::is_class(label, classes_); }
  [[nodiscard]] std::string label_rule() const {
    return detail::concat("a whole number from 0 to ", classes_ - 1);
  }
  [[nodiscard]] LogLoss metric() const { return {}; }

 private:
  int classes_;
  double hessian_factor_ = 0;
};

}  // namespace spinney
