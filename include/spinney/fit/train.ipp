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

/// One run, under a monitor.
class Training final : public Stoppable {
 public:
  [[gnu::cold]] Training(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                         const Monitor& monitor, const Execution& execution)
      : monitor_(monitor),
        run_(data, monitor.validation, loss, options, monitor.metrics, execution),
        checkpoints_(monitor.checkpoint, run_) {
    checkpoints_.resume();
  }

  /// A checkpoint may have supplied some of the rounds already.
  std::optional<int> advance(int /*done*/, int goal) override {
    const BoosterState& booster = run_.booster();
    while (run_.new_rounds() < goal) {
      checkpoints_.before_round();
      run_.step();
      checkpoints_.after_round();
      const Progress progress{run_.new_rounds(), booster.options().rounds, run_.history()};
      const bool cancels = monitor_.keep_going && !monitor_.keep_going(progress);
      if (shards_of(booster.data()).max(cancels ? 1 : 0) == 1) return run_.new_rounds();
    }
    return {};
  }

  [[nodiscard]] std::span<const double> followed() const override {
    return run_.history().empty() ? std::span<const double>{} : run_.history()[0].values;
  }

  [[gnu::cold]] Fit finish(const Ending& ending) && {
    const std::vector<Warning> warnings = checkpoints_.finish();
    Fit fit = std::move(run_).finish(ending);
    fit.warnings.insert(fit.warnings.end(), warnings.begin(), warnings.end());
    return fit;
  }

 private:
  const Monitor& monitor_;
  Run run_;
  Checkpoints checkpoints_;
};

}  // namespace detail

SPINNEY_INLINE Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                         Monitor monitor, const Execution& execution) {
  const Shards shards = detail::shards_of(data);
  std::optional<Fit> fit;
  shards.together([&] {
    detail::require_same_stopping(
        shards, options,
        detail::Digest().add(monitor.validation.size(), monitor.checkpoint.path.empty(),
                             monitor.checkpoint.every));
    const bool stops_early = options.early_stopping.patience > 0;
    if (monitor.validation.empty() && (stops_early || !monitor.metrics.empty())) {
      detail::fail(ErrorCode::invalid_option,
                   stops_early ? "option early_stopping" : "option metrics",
                   " needs a validation set");
    }
    if (monitor.metrics.empty()) monitor.metrics.push_back(loss.metric());
    detail::Training training(data, loss, options, monitor, execution);
    const detail::Ending ending =
        detail::run_until_stopped(training, options, monitor.metrics[0].higher_is_better());
    fit = std::move(training).finish(ending);
  });
  return std::move(*fit);
}

}  // namespace spinney
