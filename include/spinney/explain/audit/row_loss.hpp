#pragma once

// Where the loss's type ends for the audit.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>
#include <string>

#include "spinney/loss/defaults.hpp"
#include "spinney/loss/softmax.hpp"

namespace spinney::detail {

/// A move of one of a row's scores, and the fall in the row's loss if nothing else moves.
struct Trial {
  std::size_t output;
  double step;
  double fall = 0;
};

template <PointLoss L>
void try_alone(const L& loss, std::span<double> scores, double label, std::span<Trial> trials) {
  const double before = value_of(loss, scores, label);
  for (Trial& trial : trials) {
    const double kept = scores[trial.output];
    scores[trial.output] = math::sum(kept, trial.step);
    trial.fall = before - value_of(loss, scores, label);
    scores[trial.output] = kept;
  }
}

/// With the other scores held, softmax is a binary log loss in F_k - ln(sum of the other e^F).
/// So a trial need not visit all classes.
inline void try_alone(const Softmax&, std::span<double> scores, double label,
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

/// A loss of one row of weight 1.
struct RowLoss {
  template <PointLoss L>
  explicit RowLoss(const L& loss)
      : outputs(static_cast<std::size_t>(outputs_of(loss))),
        label_rule(label_rule_of(loss)),
        accepts([loss](double label) { return accepts_label(loss, label); }),
        value([loss](std::span<const double> scores, double label) {
          return value_of(loss, scores, label);
        }),
        derivatives(
            [loss](std::span<const double> scores, double label, std::span<Derivatives> out) {
              if constexpr (ScalarLoss<L>) {
                out[0] = loss.derivatives(scores[0], label);
              } else {
                loss.derivatives(scores, label, out);
              }
            }),
        try_each([loss](std::span<double> scores, double label, std::span<Trial> trials) {
          try_alone(loss, scores, label, trials);
        }) {}

  std::size_t outputs;
  std::string label_rule;
  std::function<bool(double)> accepts;
  std::function<double(std::span<const double>, double)> value;
  std::function<void(std::span<const double>, double, std::span<Derivatives>)> derivatives;
  /// Sets each trial's fall, and leaves the scores as they were.
  std::function<void(std::span<double>, double, std::span<Trial>)> try_each;
  /// Another library's hessian is this many times ours.
  double hessian_factor = 1;
};

}  // namespace spinney::detail
