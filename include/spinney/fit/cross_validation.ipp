#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/cross_validation.hpp"
#include "spinney/fit/run.hpp"

namespace spinney {

namespace detail {

/// A run for each fold. They take turns, and each holds a booster only while it may need one.
class FoldRuns final : public Stoppable {
 public:
  FoldRuns(const std::vector<Fold>& folds, const CvMonitor& monitor, int last_round,
           std::function<Run(const Fold&)> start)
      : folds_(folds), monitor_(monitor), last_round_(last_round), start_(std::move(start)) {
    for (const Metric& metric : monitor.metrics) history_.push_back({metric.name()});
  }

  std::optional<int> advance(int done, int goal) override {
    for (std::size_t f = 0; f < folds_.size(); ++f) {
      try {
        if (done == 0) runs_.push_back(start_(folds_[f]));
        for (int round = done; round < goal; ++round) {
          runs_[f].step();
          if (monitor_.on_round) monitor_.on_round(static_cast<int>(f), round + 1);
        }
      } catch (const Error& error) {
        fail(error.code(), "fold ", f, ": ", error.what());
      }
      if (goal == last_round_) runs_[f].release();
    }
    for (; done < goal; ++done) {
      for (std::size_t m = 0; m < history_.size(); ++m) add_point(m, to_size(done));
    }
    return {};
  }

  [[nodiscard]] std::span<const double> followed() const override { return history_[0].mean; }

  CrossValidation finish(const Ending& ending) && {
    CrossValidation result{std::move(history_), ending.best_rounds, ending.stop};
    for (Run& run : runs_) result.folds.push_back(std::move(run).finish(ending));
    for (const Fit& fold : result.folds) {
      const std::vector<Warning> earlier = result.warnings;
      for (const Warning& warning : fold.warnings) {
        if (std::ranges::count(earlier, warning.code, &Warning::code) == 0)
          result.warnings.push_back(warning);
      }
    }
    return result;
  }

 private:
  void add_point(std::size_t metric, std::size_t round) {
    std::vector<double> values;
    values.reserve(runs_.size());
    for (const Run& run : runs_) values.push_back(run.history()[metric].values[round]);
    const Targets all{values};
    const double mean = all.mean_label();
    history_[metric].mean.push_back(mean);
    history_[metric].deviation.push_back(
        std::sqrt(all.mean([=](double x) { return (x - mean) * (x - mean); })));
  }

  const std::vector<Fold>& folds_;
  const CvMonitor& monitor_;
  int last_round_;
  std::function<Run(const Fold&)> start_;
  std::vector<Run> runs_;
  std::vector<CvCurve> history_;
};

}  // namespace detail

SPINNEY_INLINE CrossValidation cross_validate(const Dataset& data, const AnyLoss& loss,
                                              const TrainOptions& options,
                                              const std::vector<Fold>& folds, CvMonitor monitor,
                                              const Execution& execution) {
  const Shards shards = detail::shards_of(data);
  CrossValidation result;
  shards.together([&] {
    detail::require_same_stopping(shards, options, detail::Digest().add(folds.size()));
    detail::check_option(!folds.empty(), "folds", "at least 1", folds.size());
    detail::check_at_least(options.rounds, 1, "rounds");
    if (monitor.metrics.empty()) monitor.metrics.push_back(loss.metric());
    detail::FoldRuns runs(folds, monitor, options.rounds, [&](const Fold& fold) {
      const Dataset training = data.subset(fold.training, execution);
      const Dataset held_out = data.subset(fold.held_out, execution);
      return detail::Run(training, {&held_out, 1}, loss, options, monitor.metrics, execution);
    });
    const detail::Ending ending =
        detail::run_until_stopped(runs, options, monitor.metrics[0].higher_is_better());
    result = std::move(runs).finish(ending);
  });
  return result;
}

}  // namespace spinney
