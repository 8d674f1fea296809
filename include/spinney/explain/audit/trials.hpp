#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "spinney/loss/erased_loss.hpp"

namespace spinney::detail {

/// A move of one of a row's scores, and the fall in the row's loss if nothing else moves.
struct Trial {
  std::size_t output;
  double step;
  double fall = 0;
};

/// With the other scores held, softmax is a binary log loss in F_k - ln(sum of the other e^F).
/// So a trial need not visit all classes.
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
      trials[i].fall = before - math::softplus(sign * math::sum(margin, trials[i].step));
    }
  }
}

/// Sets each trial's fall, and leaves the scores as they were.
inline void try_alone(const ErasedLoss& loss, std::span<double> scores,
                      std::span<const double> labels, std::span<Trial> trials) {
  if (loss.is_softmax) return try_softmax_alone(scores, labels[0], trials);
  const double before = loss.value(scores, labels);
  for (Trial& trial : trials) {
    const double kept = scores[trial.output];
    scores[trial.output] = math::sum(kept, trial.step);
    trial.fall = before - loss.value(scores, labels);
    scores[trial.output] = kept;
  }
}

}  // namespace spinney::detail
