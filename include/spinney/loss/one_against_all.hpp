#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/loss/binary_log_loss.hpp"
#include "spinney/loss/classes.hpp"

namespace spinney {

/// K classes, 0 to K - 1, each with a binary log loss of its own: with p_k = sigmoid(F_k),
/// g_k = p_k - [y = k] and h_k = p_k (1 - p_k). A row's probabilities need not sum to 1.
class OneAgainstAll : public detail::ClassLoss {
 public:
  explicit OneAgainstAll(int classes) : ClassLoss("OneAgainstAll", classes) {}

  [[nodiscard]] std::string name() const { return "one_against_all"; }
  [[nodiscard]] Link link() const { return Link::one_against_all; }

  [[nodiscard]] double value(std::span<const double> scores, double label) const {
    double total = 0;
    for (std::size_t k = 0; k < scores.size(); ++k) {
      const double own = label == static_cast<double>(k) ? 1 : 0;
      total = math::sum(total, BinaryLogLoss{}.value(scores[k], own));
    }
    return total;
  }

  [[nodiscard]] Derivatives derivatives_at(double p, double label, int k) const {
    return BinaryLogLoss{}.derivatives_at(p, label == k ? 1 : 0, 0);
  }

  void derivatives(std::span<const double> scores, double label, std::span<Derivatives> out) const {
    for (std::size_t k = 0; k < scores.size(); ++k) {
      out[k] = derivatives_at(math::sigmoid(scores[k]), label, static_cast<int>(k));
    }
  }

  /// The logit of each class's share of the weight.
  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    std::vector<double> scores = targets.class_shares(outputs());
    for (double& score : scores) score = detail::finite_logit(score);
    return scores;
  }
};

}  // namespace spinney
