#pragma once

#include <Eigen/Core>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/folds.hpp"
#include "spinney/fit/train.hpp"

namespace spinney {

struct CvMonitor {
  /// The loss's own metric if empty. Early stopping follows the mean of the first.
  std::vector<Metric> metrics = {};
  /// Called after each round of each fold, on the calling thread.
  std::function<void(int fold, int rounds_done)> on_round = {};
};

/// One metric over the folds, after each new round.
struct CvCurve {
  std::string name = {};
  std::vector<double> mean = {};
  /// The standard deviation of the folds' values.
  std::vector<double> deviation = {};
  /// The folds on whose rows the metric has no value, as AUC has none for a single class. The mean
  /// and the deviation leave them out, and their own curves of it are NaN.
  std::vector<int> left_out = {};
};

struct CrossValidation {
  std::vector<CvCurve> history = {};
  /// The fewest new rounds at which the first curve's mean was best.
  int best_rounds = 0;
  Stop stop = Stop::finished;
  /// Each fold's model, and its curves on the rows that it held out.
  std::vector<Fit> folds = {};
  /// The folds' own, once for each code, and those about the folds themselves.
  std::vector<Warning> warnings = {};
};

/// Trains on each fold's training rows, and measures on the rest. All use `data`'s own bins.
CrossValidation cross_validate(const Dataset& data, const AnyLoss& loss,
                               const TrainOptions& options, const std::vector<Fold>& folds,
                               CvMonitor monitor = {}, const Execution& execution = {});

/// Trains on all the rows for `cv.best_rounds`, with no early stopping.
inline Fit refit(const Dataset& data, const AnyLoss& loss, TrainOptions options,
                 const CrossValidation& cv, Monitor monitor = {}, const Execution& execution = {}) {
  options.rounds = cv.best_rounds;
  options.early_stopping = {};
  return train(data, loss, options, std::move(monitor), execution);
}

namespace detail {
/// Column by column.
std::vector<double> predict_held_out(const Dataset& data, const std::vector<Fold>& folds,
                                     const CrossValidation& cv, const Execution& execution);
}  // namespace detail

/// The rows of the dataset's `X` x outputs, after the link and with their offsets. Each is from the
/// first `cv.best_rounds` of the last fold that held it out, or is NaN if none did.
inline Eigen::MatrixXd out_of_fold(const Dataset& data, const std::vector<Fold>& folds,
                                   const CrossValidation& cv, const Execution& execution = {}) {
  const std::vector<double> values = detail::predict_held_out(data, folds, cv, execution);
  const Eigen::Index outputs = cv.folds[0].model.outputs();
  return Eigen::MatrixXd::Map(values.data(), std::ssize(values) / outputs, outputs);
}

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/cross_validation.ipp"
#endif
