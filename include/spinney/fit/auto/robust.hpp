#pragma once

// Under absolute error, quantiles and Huber's loss, a wild label adds a vast constant to the loss,
// whatever the model predicts. So `auto_train` judges such losses by differences alone.

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/fit/derive/working_rows.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney::detail {

/// A row's loss at `scores`, less its loss at `reference`. A robust loss is linear far from both,
/// so the label is first brought near them, where rounding cannot swallow the difference.
inline double excess_loss(const ErasedLoss& loss, std::span<const double> scores,
                          std::span<const double> reference, double label) {
  if (is_robust(loss)) {
    const double delta = loss.linear_beyond.value_or(0);
    label =
        std::clamp(label, std::min(std::ranges::min(scores), std::ranges::min(reference)) - delta,
                   std::max(std::ranges::max(scores), std::ranges::max(reference)) + delta);
  }
  return loss.value(scores, {&label, 1}) - loss.value(reference, {&label, 1});
}

/// The mean of `excess_loss`, for a robust loss.
struct ExcessLoss {
  static constexpr std::string_view name = "excess loss";
  static constexpr bool higher_is_better = false;

  const ErasedLoss* loss;
  std::vector<double> reference;

  [[nodiscard]] double of_row(std::span<const double> scores, double label) const {
    return excess_loss(*loss, scores, reference, label);
  }
  [[nodiscard]] double finish(double mean) const { return mean; }
};

}  // namespace spinney::detail
