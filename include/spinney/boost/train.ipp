#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "spinney/boost/checkpoint.hpp"
#include "spinney/boost/history.hpp"
#include "spinney/boost/train.hpp"

namespace spinney {
namespace detail {

inline Fit run_rounds(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                      Monitor& monitor, const Execution& execution) {
  Booster booster(data, loss, options, execution);
  const Ranks& ranks = contents_of(data).facts.ranks;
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
    if (!history.empty()) best.see(history[0].values[to_size(done - 1)]);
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

SPINNEY_INLINE Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                         Monitor monitor, const Execution& execution) {
  std::optional<Fit> fit;
  detail::contents_of(data).facts.ranks.together(
      [&] { fit = detail::run_rounds(data, loss, options, monitor, execution); });
  return std::move(*fit);
}

}  // namespace spinney
