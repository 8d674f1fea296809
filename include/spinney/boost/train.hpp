#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/boost/booster.hpp"
#include "spinney/boost/default_metric.hpp"

namespace spinney {

/// One metric on the validation set. values[i] is that after i + 1 rounds.
struct Curve {
  std::string name = {};
  std::vector<double> values = {};
};

struct Progress {
  int rounds_done = 0;
  int rounds_wanted = 0;
  std::span<const Curve> history = {};
};

/// What to watch during training.
struct Monitor {
  /// From the training set's `with_rows`.
  std::optional<Dataset> validation = {};
  /// The loss's own metric if empty. Early stopping follows the first.
  std::vector<Metric> metrics = {};
  /// Called after each round, on the calling thread. Returning false cancels the rest.
  std::function<bool(const Progress&)> keep_going = {};
};

enum class Stop { finished, early_stopping, cancelled };

struct Fit {
  /// With early stopping, the rounds up to the best; otherwise every round that ran.
  Model model;
  std::vector<Curve> history = {};
  /// The fewest rounds at which the first metric was best; 0 with no validation set.
  int best_rounds = 0;
  Stop stop = Stop::finished;
};

namespace detail {

inline Fit run_rounds(Booster booster, const TrainOptions& options, const Monitor& monitor) {
  const int patience = options.early_stopping.patience;
  if (!monitor.validation && (patience > 0 || !monitor.metrics.empty())) {
    fail(ErrorCode::invalid_option, patience > 0 ? "option early_stopping" : "option metrics",
         " needs a validation set");
  }
  if (monitor.validation) booster.watch(*monitor.validation, monitor.metrics);
  std::vector<Curve> history;
  history.reserve(monitor.metrics.size());
  for (const Metric& metric : monitor.metrics) history.push_back({metric.name()});

  int best_rounds = 0;
  Stop stop = Stop::finished;
  while (booster.rounds() < options.rounds && stop == Stop::finished) {
    booster.step();
    const int done = booster.rounds();
    const std::vector<double> values = booster.evaluate();
    for (std::size_t m = 0; m < values.size(); ++m) {
      if (math::is_nan(values[m]))
        fail(ErrorCode::not_finite, "round ", done - 1, ": ", history[m].name, " is NaN");
      history[m].values.push_back(values[m]);
    }
    if (!values.empty()) {
      const double sign = monitor.metrics[0].higher_is_better() ? 1 : -1;
      if (done == 1 || sign * values[0] > sign * history[0].values[best_rounds - 1])
        best_rounds = done;
    }
    if (patience > 0 && done - best_rounds >= patience) stop = Stop::early_stopping;
    if (monitor.keep_going && !monitor.keep_going({done, options.rounds, history}))
      stop = Stop::cancelled;
  }
  Forest forest = std::move(booster).take_forest();
  if (patience > 0) forest.trees.resize(best_rounds * forest.outputs());
  return {Model(std::move(forest)), std::move(history), best_rounds, stop};
}

}  // namespace detail

/// Boosts for `options.rounds`, or until early stopping or the monitor ends it.
template <Loss L>
Fit train(const Dataset& data, const L& loss, const TrainOptions& options, Monitor monitor,
          const Execution& execution = {}) {
  Booster booster(data, loss, options, execution);
  if (monitor.validation && monitor.metrics.empty())
    monitor.metrics.push_back(detail::default_metric(loss));
  return detail::run_rounds(std::move(booster), options, monitor);
}

template <Loss L>
Fit train(const Dataset& data, const L& loss, const TrainOptions& options = {},
          const Execution& execution = {}) {
  return train(data, loss, options, Monitor{}, execution);
}

}  // namespace spinney
