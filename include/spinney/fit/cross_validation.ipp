#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/cross_validation.hpp"
#include "spinney/fit/fold_check.hpp"
#include "spinney/fit/fold_runs.hpp"
#include "spinney/fit/scores_of.hpp"

namespace spinney {

namespace detail {

/// The runs of `cross_validate`. They take turns on the calling thread.
class ValidationRuns final : public FoldRuns {
 public:
  /// The references must outlive it.
  ValidationRuns(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                 const std::vector<Fold>& folds, const CvMonitor& monitor,
                 const Execution& execution)
      : FoldRuns(folds.size(), {options, monitor.metrics[0].higher_is_better()}, options.rounds,
                 shards_of(data)),
        data_(data),
        loss_(loss),
        options_(options),
        folds_(folds),
        monitor_(monitor),
        execution_(execution) {
    const std::vector<std::vector<int>> left_out =
        check_folds(data, folds, monitor.metrics, to_size(loss.outputs()), result_.warnings);
    for (std::size_t m = 0; m < left_out.size(); ++m)
      result_.history.push_back({.name = monitor.metrics[m].name(), .left_out = left_out[m]});
  }

  CrossValidation run() && {
    Workers this_thread({.threads = 1});
    train({this}, this_thread, 1, [] { return true; });
    result_.best_rounds = rule().ending().best_rounds;
    result_.stop = rule().ending().stop;
    for (std::size_t m = 0; m < result_.history.size(); ++m) summarise(m);
    return std::move(result_);
  }

 private:
  Run start(std::size_t fold) override {
    std::vector<Metric> metrics;
    for (std::size_t m = 0; m < monitor_.metrics.size(); ++m) {
      if (has_value(m, fold)) metrics.push_back(monitor_.metrics[m]);
    }
    std::vector<Dataset> held_out;
    if (!metrics.empty()) held_out.push_back(data_.subset(folds_[fold].held_out, execution_));
    return {data_.subset(folds_[fold].training, execution_),
            held_out,
            loss_,
            options_,
            metrics,
            execution_};
  }

  /// Without early stopping, a fold runs to its end and frees its booster before the next starts.
  void after_round(std::size_t fold, Run& run) override {
    if (monitor_.on_round) monitor_.on_round(static_cast<int>(fold), run.new_rounds());
    if (run.new_rounds() == options_.rounds) run.release();
  }

  void finish(std::size_t fold, Run run) override {
    Fit& fit = result_.folds.emplace_back(std::move(run).finish(rule().ending()));
    for (std::size_t m = 0; m < result_.history.size(); ++m) {
      if (has_value(m, fold)) continue;
      fit.history.insert(
          fit.history.begin() + static_cast<std::ptrdiff_t>(m),
          {result_.history[m].name, 0, std::vector(to_size(rule().done()), math::nan)});
    }
    const std::vector<Warning> earlier = result_.warnings;
    for (const Warning& warning : fit.warnings) {
      if (std::ranges::count(earlier, warning.code, &Warning::code) == 0)
        result_.warnings.push_back(warning);
    }
  }

  [[nodiscard]] bool is_measured(std::size_t fold) const override { return has_value(0, fold); }

  [[nodiscard]] bool has_value(std::size_t metric, std::size_t fold) const {
    return !std::ranges::binary_search(result_.history[metric].left_out, static_cast<int>(fold));
  }

  void summarise(std::size_t metric) {
    CvCurve& curve = result_.history[metric];
    for (std::size_t round = 0; round < to_size(rule().done()); ++round) {
      std::vector<double> values;
      for (std::size_t f = 0; f < folds_.size(); ++f) {
        if (has_value(metric, f)) values.push_back(result_.folds[f].history[metric].values[round]);
      }
      const Targets all{values};
      const double mean = all.mean_label();
      curve.mean.push_back(mean);
      curve.deviation.push_back(
          std::sqrt(all.mean([=](double x) { return (x - mean) * (x - mean); })));
    }
  }

  const Dataset& data_;
  const AnyLoss& loss_;
  const TrainOptions& options_;
  const std::vector<Fold>& folds_;
  const CvMonitor& monitor_;
  const Execution& execution_;
  CrossValidation result_;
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
    for (std::size_t f = 0; f < folds.size(); ++f) {
      Forest forest = cv.folds[f].model.forest();
      keep_first_rounds(forest, rounds);
      const Dataset held_out = data.subset(folds[f].held_out, execution);
      const std::vector<double> scores = scores_of(held_out, forest, execution);
      for (std::size_t i = 0; i < held_out.rows(); ++i) {
        for (std::size_t k = 0; k < row.size(); ++k) row[k] = scores[k * held_out.rows() + i];
        finish_scores(forest, rounds, row);
        for (std::size_t k = 0; k < row.size(); ++k)
          predictions[k * rows + held_out.input_row(i)] = row[k];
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
    result = detail::ValidationRuns(data, loss, options, folds, monitor, execution).run();
  });
  return result;
}

}  // namespace spinney
