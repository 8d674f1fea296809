#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/boost/checkpoint.hpp"

namespace spinney {

struct Progress {
  /// Both count new rounds.
  int rounds_done = 0;
  int rounds_wanted = 0;
  std::span<const Curve> history = {};
};

/// One dataset or a list of them.
struct Datasets : std::vector<Dataset> {
  Datasets() = default;
  Datasets(Dataset one) { push_back(std::move(one)); }
  Datasets(std::initializer_list<Dataset> several) : std::vector<Dataset>(several) {}
  Datasets(std::vector<Dataset> several) : std::vector<Dataset>(std::move(several)) {}
};

/// What to watch during training.
struct Monitor {
  /// On the training set's bins: from its `with_rows` or `subset`, or the set itself.
  Datasets validation = {};
  /// For each set; the loss's own metric if empty. Early stopping follows the first on the first.
  std::vector<Metric> metrics = {};
  /// Called after each round, on the calling thread. Returning false on any rank cancels the rest.
  std::function<bool(const Progress&)> keep_going = {};
  CheckpointOptions checkpoint = {};
};

enum class Stop { finished, early_stopping, cancelled };

struct Fit {
  /// With early stopping, the rounds up to the best; otherwise every round that ran.
  Model model;
  /// Set by set, and within a set metric by metric.
  std::vector<Curve> history = {};
  /// The fewest new rounds at which the first curve was best; 0 with no validation set.
  int best_rounds = 0;
  Stop stop = Stop::finished;
};

namespace detail {

inline Model first_rounds_of(Forest forest, int rounds) {
  forest.trees.resize(static_cast<std::size_t>(rounds) * forest.outputs());
  return Model(std::move(forest));
}

inline void require_same_stopping(const Ranks& ranks, const TrainOptions& options, Digest more) {
  const auto [patience, min_change] = options.early_stopping;
  ranks.require_same(more.add(options.rounds, patience, min_change).value,
                     "the rounds, or in what they watch");
}

inline Fit run_rounds(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                      Monitor& monitor, const Execution& execution) {
  Booster booster(data, loss, options, execution);
  const Ranks& ranks = data.facts().ranks;
  require_same_stopping(ranks, options,
                        Digest().add(monitor.validation.size(), monitor.checkpoint.path.empty(),
                                     monitor.checkpoint.every));
  const int patience = options.early_stopping.patience;
  if (monitor.validation.empty() && (patience > 0 || !monitor.metrics.empty())) {
    fail(ErrorCode::invalid_option, patience > 0 ? "option early_stopping" : "option metrics",
         " needs a validation set");
  }
  if (monitor.metrics.empty()) monitor.metrics.push_back(loss.metric());
  std::vector<Curve> history = watch_all(booster, monitor.validation, monitor.metrics);
  const int first = booster.rounds();
  Checkpoints checkpoints(monitor.checkpoint, booster);
  checkpoints.resume(history);

  BestRound best(options.early_stopping, monitor.metrics[0].higher_is_better());
  Stop stop = Stop::finished;
  int done = 0;
  while (done < options.rounds && stop == Stop::finished) {
    const bool is_new = first + done++ == booster.rounds();  // or else it is the checkpoint's
    if (is_new) step_and_record(booster, history);
    if (!history.empty()) best.see(history[0].values[done - 1]);
    if (best.has_lost_patience()) stop = Stop::early_stopping;
    if (!is_new) continue;
    checkpoints.save(history, false);
    const bool cancels = monitor.keep_going && !monitor.keep_going({done, options.rounds, history});
    if (ranks.max(cancels ? 1 : 0) == 1) stop = Stop::cancelled;
  }
  checkpoints.save(history, true);
  for (Curve& curve : history) curve.values.resize(static_cast<std::size_t>(done));
  const int kept = first + (patience > 0 ? best.rounds() : done);
  return {first_rounds_of(std::move(booster).take_forest(), kept), std::move(history),
          best.rounds(), stop};
}

}  // namespace detail

/// Boosts for `options.rounds`, or until early stopping or the monitor ends it.
inline Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                 Monitor monitor, const Execution& execution = {}) {
  std::optional<Fit> fit;
  data.facts().ranks.together(
      [&] { fit = detail::run_rounds(data, loss, options, monitor, execution); });
  return std::move(*fit);
}

inline Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
                 const Execution& execution = {}) {
  return train(data, loss, options, Monitor{}, execution);
}

}  // namespace spinney
