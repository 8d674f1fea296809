#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "spinney/boost/cross_validation.hpp"
#include "spinney/boost/history.hpp"
#include "spinney/data/contents.hpp"

namespace spinney {
namespace detail {

/// One fold's training. It holds a booster only while it may have more rounds to run.
class FoldRun {
 public:
  FoldRun(const Dataset& data, const Fold& fold, const AnyLoss& loss, const TrainOptions& options,
          const std::vector<Metric>& metrics, const Execution& execution)
      : booster_(std::in_place, data.subset(fold.training, execution), loss, options, execution),
        first_round_(booster_->rounds()) {
    const Dataset held_out = data.subset(fold.held_out, execution);
    history_ = watch_all(*booster_, {&held_out, 1}, metrics);
  }

  [[nodiscard]] const std::vector<Curve>& history() const { return history_; }
  void step() { step_and_record(*booster_, history_); }

  void release() {
    if (booster_) forest_ = std::move(*booster_).take_forest();
    booster_.reset();
  }

  Fit finish(int kept_rounds, int best_rounds, Stop stop) && {
    release();
    return {first_rounds_of(std::move(forest_), first_round_ + kept_rounds), std::move(history_),
            best_rounds, stop};
  }

 private:
  std::optional<Booster> booster_;
  int first_round_;
  Forest forest_;
  std::vector<Curve> history_;
};

inline void add_point(CvCurve& curve, std::span<const FoldRun> runs, std::size_t metric) {
  std::vector<double> values;
  for (const FoldRun& run : runs) values.push_back(run.history()[metric].values[curve.mean.size()]);
  const Targets all{values};
  const double mean = all.mean_label();
  curve.mean.push_back(mean);
  curve.deviation.push_back(std::sqrt(all.mean([=](double x) { return (x - mean) * (x - mean); })));
}

inline CrossValidation run_folds(const Dataset& data, const AnyLoss& loss,
                                 const TrainOptions& options, const std::vector<Fold>& folds,
                                 CvMonitor& monitor, const Execution& execution) {
  require_same_stopping(contents_of(data).facts.ranks, options, Digest().add(folds.size()));
  check_option(!folds.empty(), "folds", "at least 1", folds.size());
  check_option(options.rounds >= 1, "rounds", "at least 1", options.rounds);
  if (monitor.metrics.empty()) monitor.metrics.push_back(loss.metric());
  CrossValidation result;
  for (const Metric& metric : monitor.metrics) result.history.push_back({metric.name()});
  BestRound best(options.early_stopping, monitor.metrics[0].higher_is_better());
  const int patience = options.early_stopping.patience;
  std::vector<FoldRun> runs;

  // Each fold in turn runs all the rounds that are sure to be needed.
  int done = 0;
  while (done < options.rounds && !best.has_lost_patience()) {
    const int left = options.rounds - best.rounds();
    const int goal = patience == 0 ? options.rounds : best.rounds() + std::min(left, patience);
    for (std::size_t f = 0; f < folds.size(); ++f) {
      try {
        if (done == 0) runs.emplace_back(data, folds[f], loss, options, monitor.metrics, execution);
        for (int round = done; round < goal; ++round) {
          runs[f].step();
          if (monitor.on_round) monitor.on_round(static_cast<int>(f), round + 1);
        }
      } catch (const Error& error) {
        fail(error.code(), "fold ", f, ": ", error.what());
      }
      if (goal == options.rounds) runs[f].release();
    }
    for (; done < goal; ++done) {
      for (std::size_t m = 0; m < result.history.size(); ++m) {
        add_point(result.history[m], runs, m);
      }
      best.see(result.history[0].mean.back());
    }
  }
  result.best_rounds = best.rounds();
  result.stop = best.has_lost_patience() ? Stop::early_stopping : Stop::finished;
  for (FoldRun& run : runs) {
    result.folds.push_back(
        std::move(run).finish(patience > 0 ? best.rounds() : done, best.rounds(), result.stop));
  }
  return result;
}

}  // namespace detail

SPINNEY_INLINE CrossValidation cross_validate(const Dataset& data, const AnyLoss& loss,
                                              const TrainOptions& options,
                                              const std::vector<Fold>& folds, CvMonitor monitor,
                                              const Execution& execution) {
  CrossValidation result;
  detail::contents_of(data).facts.ranks.together(
      [&] { result = detail::run_folds(data, loss, options, folds, monitor, execution); });
  return result;
}

}  // namespace spinney
