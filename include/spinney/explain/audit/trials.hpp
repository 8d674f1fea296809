#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "spinney/loss/erased_loss.hpp"

namespace spinney::detail {

/// A move of a row's scores from `output` on, and the fall in the row's loss if nothing else moves.
struct Trial {
  std::size_t output;
  std::span<const double> steps;
  double fall = 0;
};

/// With the other scores held, softmax is a binary log loss in F_k - ln(sum of the other e^F).
/// So a trial of one output need not visit all classes.
inline void try_softmax_alone(std::span<const double> scores, double label,
                              std::span<Trial> trials) {
  const auto top = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
  double second = -std::numeric_limits<double>::max();
  for (std::size_t k = 0; k < scores.size(); ++k)
    second = k == top ? second : std::max(second, scores[k]);
  double others = 0;  // than the top, in units of e^second
  for (std::size_t k = 0; k < scores.size(); ++k) {
    if (k != top) others = math::sum(others, math::exp(scores[k] - second));
  }
  const double total = math::sum(1, math::product(others, math::exp(second - scores[top])));

  for (std::size_t i = 0; i < trials.size();) {
    const std::size_t k = trials[i].output;
    const double lead = math::sum(scores[k], k == top ? -second : -scores[top]);
    const double margin = math::sum(lead, -math::log(k == top ? others : total - math::exp(lead)));
    const double sign = label == static_cast<double>(k) ? -1 : 1;
    const double before = math::softplus(sign * margin);
    for (; i < trials.size() && trials[i].output == k; ++i) {
      trials[i].fall = before - math::softplus(sign * math::sum(margin, trials[i].steps[0]));
    }
  }
}

/// Sets each trial's fall. `moved` is room for the scores.
inline void try_alone(const ErasedLoss& loss, std::span<const double> scores,
                      std::span<const double> labels, std::span<Trial> trials,
                      std::vector<double>& moved) {
  if (loss.is_softmax) try_softmax_alone(scores, labels[0], trials);
  std::optional<double> before;
  for (Trial& trial : trials) {
    if (loss.is_softmax && trial.steps.size() == 1) continue;
    if (!before) {
      before = loss.value(scores, labels);
      moved.assign(scores.begin(), scores.end());
    }
    for (std::size_t k = trial.output; const double step : trial.steps) moved[k++] += step;
    trial.fall = *before - loss.value(moved, labels);
    std::copy_n(&scores[trial.output], trial.steps.size(), &moved[trial.output]);
  }
}

}  // namespace spinney::detail
