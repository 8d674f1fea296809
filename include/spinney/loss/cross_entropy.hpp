#pragma once

#include <string>

#include "spinney/loss/binary_log_loss.hpp"

namespace spinney {

/// The binary log loss for soft labels, anywhere from 0 to 1. Its g and h are the same.
struct CrossEntropy : private BinaryLogLoss {
  using BinaryLogLoss::derivatives, BinaryLogLoss::derivatives_at, BinaryLogLoss::link,
      BinaryLogLoss::metric, BinaryLogLoss::start_scores;

  [[nodiscard]] std::string name() const { return "cross_entropy"; }

  /// ln(1 + e^F) - y F, from the end at which nothing cancels.
  [[nodiscard]] double value(double score, double label) const {
    return score > 0 ? math::softplus(-score) + math::product(1 - label, score)
                     : math::softplus(score) - math::product(label, score);
  }

  [[nodiscard]] bool accepts(double label) const { return label >= 0 && label <= 1; }
  [[nodiscard]] std::string label_rule() const { return "from 0 to 1"; }
};

}  // namespace spinney
