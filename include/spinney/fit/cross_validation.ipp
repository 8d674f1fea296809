#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/round/scores.hpp"
#include "spinney/fit/cross_validation.hpp"
#include "spinney/fit/fold_check.hpp"
#include "spinney/fit/run.hpp"

namespace spinney {

namespace detail {

/// A run for each fold. They take turns, and each holds a booster only while it may need one.
class FoldRuns final : public Stoppable {
 public:
  using Start = std::function<Run(const Fold&, const std::vector<Metric>&)>;

  /// `left_out` lists, for each metric, the folds on which it has no value.
  FoldRuns(const std::vector<Fold>& folds, const CvMonitor& monitor,
           const std::vector<std::vector<int>>& left_out, const Shards& shards, int last_round,
           Start start)
      : folds_(folds),
        monitor_(monitor),
        shards_(shards),
        last_round_(last_round),
        start_(std::move(start)) {
    for (std::size_t m = 0; m < left_out.size(); ++m) {
      history_.push_back({.name = monitor.metrics[m].name(), .left_out = left_out[m]});
    }
  }

  std::optional<int> advance(int done, int goal) override {
    for (std::size_t f = 0; f < folds_.size(); ++f) {
      within_fold(f, shards_, [&] {
        if (done == 0) runs_.push_back(start_(folds_[f], metrics_on(f)));
        for (int round = done; round < goal; ++round) {
          runs_[f].step();
          if (monitor_.on_round) monitor_.on_round(static_cast<int>(f), round + 1);
        }
      });
      if (goal == last_round_) runs_[f].release();
    }
    for (; done < goal; ++done) add_points(to_size(done));
    return {};
  }

  [[nodiscard]] std::span<const double> followed() const override { return history_[0].mean; }

  CrossValidation finish(const Ending& ending, std::vector<Warning> warnings) && {
    CrossValidation result{history_, ending.best_rounds, ending.stop, {}, std::move(warnings)};
    for (std::size_t f = 0; f < runs_.size(); ++f) {
      std::vector<Curve>& curves =
          result.folds.emplace_back(std::move(runs_[f]).finish(ending)).history;
      for (std::size_t m = 0; m < history_.size(); ++m) {
        if (has_value(m, f)) continue;
        curves.insert(curves.begin() + static_cast<std::ptrdiff_t>(m),
                      {history_[m].name, 0, std::vector(to_size(ending.rounds_run), math::nan)});
      }
    }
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
  [[nodiscard]] bool has_value(std::size_t metric, std::size_t fold) const {
    return !std::ranges::binary_search(history_[metric].left_out, static_cast<int>(fold));
  }

  /// A fold's run measures these alone.
  [[nodiscard]] std::vector<Metric> metrics_on(std::size_t fold) const {
    std::vector<Metric> metrics;
    for (std::size_t m = 0; m < history_.size(); ++m) {
      if (has_value(m, fold)) metrics.push_back(monitor_.metrics[m]);
    }
    return metrics;
  }

  void add_points(std::size_t round) {
    std::vector<std::size_t> next_curve(runs_.size());
    for (std::size_t m = 0; m < history_.size(); ++m) {
      std::vector<double> values;
      for (std::size_t f = 0; f < runs_.size(); ++f) {
        if (has_value(m, f)) values.push_back(runs_[f].history()[next_curve[f]++].values[round]);
      }
      const Targets all{values};
      const double mean = all.mean_label();
      history_[m].mean.push_back(mean);
      history_[m].deviation.push_back(
          std::sqrt(all.mean([=](double x) { return (x - mean) * (x - mean); })));
    }
  }

  const std::vector<Fold>& folds_;
  const CvMonitor& monitor_;
  Shards shards_;
  int last_round_;
  Start start_;
  std::vector<Run> runs_;
  std::vector<CvCurve> history_;
};

SPINNEY_INLINE std::vector<double> predict_held_out(const Dataset& data,
                                                    const std::vector<Fold>& folds,
                                                    const CrossValidation& cv,
                                                    const Execution& execution) {
  std::vector<double> predictions;
  shards_of(data).together([&] {
    const auto fits = [&](const Fit& fit) { return fit.model.schema() == data.schema(); };
    if (folds.empty() || folds.size() != cv.folds.size() || !std::ranges::all_of(cv.folds, fits)) {
      fail(ErrorCode::invalid_option,
           "out_of_fold needs the dataset and the folds that were cross-validated");
    }
    const std::size_t rows = contents_of(data).row_data.kept.input_size();
    const std::optional<Model>& start = contents_of(data).binning->start;
    const std::size_t rounds = to_size(cv.best_rounds + (start ? start->rounds() : 0));
    std::vector<double> row(cv.folds[0].model.forest().outputs());
    predictions.assign(rows * row.size(), math::nan);
    Workers workers(execution);
    for (std::size_t f = 0; f < folds.size(); ++f) {
      Forest forest = cv.folds[f].model.forest();
      keep_first_rounds(forest, rounds);
      Scores scores(data.subset(folds[f].held_out, execution), row.size(), workers);
      scores.catch_up(forest);
      for (std::size_t i = 0; i < scores.data().rows(); ++i) {
        for (std::size_t k = 0; k < row.size(); ++k) row[k] = scores.of_output(k)[i];
        finish_scores(forest, rounds, row);
        for (std::size_t k = 0; k < row.size(); ++k)
          predictions[k * rows + scores.data().input_row(i)] = row[k];
      }
    }
  });
  return predictions;
}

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
    std::vector<Warning> warnings;
    const std::vector<std::vector<int>> left_out = detail::check_folds(
        data, folds, monitor.metrics, detail::to_size(loss.outputs()), warnings);
    const auto start = [&](const Fold& fold, const std::vector<Metric>& metrics) {
      const Dataset training = data.subset(fold.training, execution);
      std::vector<Dataset> held_out;
      if (!metrics.empty()) held_out.push_back(data.subset(fold.held_out, execution));
      return detail::Run(training, held_out, loss, options, metrics, execution);
    };
    detail::FoldRuns runs(folds, monitor, left_out, shards, options.rounds, start);
    const detail::Ending ending =
        detail::run_until_stopped(runs, options, monitor.metrics[0].higher_is_better());
    result = std::move(runs).finish(ending, std::move(warnings));
  });
  return result;
}

}  // namespace spinney
