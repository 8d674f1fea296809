#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/checkpoint.hpp"
#include "spinney/fit/run.hpp"
#include "spinney/fit/train.hpp"

namespace spinney {

namespace detail {

/// `monitor` may be null.
[[gnu::cold]] inline void check_monitor(const Dataset& data, const TrainOptions& options,
                                        const Monitor* monitor) {
  Digest watched;
  if (monitor != nullptr) {
    watched.add(monitor->validation.size(), monitor->checkpoint.path.empty(),
                monitor->checkpoint.every);
  }
  require_same_stopping(shards_of(data), options, watched);
  if (monitor != nullptr && !monitor->validation.empty()) return;
  const bool stops_early = options.early_stopping.patience > 0;
  if (stops_early || (monitor != nullptr && !monitor->metrics.empty())) {
    fail(ErrorCode::invalid_option, stops_early ? "option early_stopping" : "option metrics",
         " needs a validation set");
  }
}

inline Fit run_under(const Monitor& monitor, Run& run, const TrainOptions& options,
                     const Shards& shards) {
  Checkpoints checkpoints(monitor.checkpoint, run);
  checkpoints.resume();
  StoppingRule rule(options, monitor.metrics[0].higher_is_better());
  while (!rule.is_over()) {
    // A checkpoint may have supplied the round already.
    const bool is_new = run.new_rounds() == rule.done();
    if (is_new) {
      checkpoints.before_round();
      run.step();
      checkpoints.after_round();
    }
    rule.follow(run.history().empty() ? std::span<const double>{} : run.history()[0].values,
                rule.done() + 1);
    if (!is_new) continue;
    const Progress progress{run.new_rounds(), options.rounds, run.history()};
    const bool cancels = monitor.keep_going && !monitor.keep_going(progress);
    if (shards.max(cancels ? 1 : 0) == 1) rule.cancel();
  }
  const std::vector<Warning> warnings = checkpoints.finish();
  Fit fit = std::move(run).finish(rule.ending());
  for (const Warning& warning : warnings) fit.warnings.push_back(warning);
  return fit;
}

}  // namespace detail

SPINNEY_CALLS_COLD SPINNEY_INLINE Fit train(const Dataset& data, const AnyLoss& loss,
                                            const TrainOptions& options,
                                            const Execution& execution) {
  std::optional<Fit> fit;
  detail::shards_of(data).together([&] {
    detail::check_monitor(data, options, nullptr);
    detail::BoosterState booster(data, loss, options, execution);
    for (int round = 0; round < options.rounds; ++round) booster.step();
    std::vector<Warning> warnings = booster.warnings();
    fit.emplace(Fit{Model(std::move(booster).take_forest())}).warnings = std::move(warnings);
  });
  return std::move(*fit);
}

SPINNEY_CALLS_COLD SPINNEY_INLINE Fit train(const Dataset& data, const AnyLoss& loss,
                                            const TrainOptions& options, Monitor monitor,
                                            const Execution& execution) {
  const Shards shards = detail::shards_of(data);
  std::optional<Fit> fit;
  shards.together([&] {
    detail::check_monitor(data, options, &monitor);
    if (monitor.metrics.empty()) monitor.metrics.push_back(loss.metric());
    detail::Run run(data, monitor.validation, loss, options, monitor.metrics, execution);
    fit = detail::run_under(monitor, run, options, shards);
  });
  return std::move(*fit);
}

}  // namespace spinney
