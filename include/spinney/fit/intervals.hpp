#pragma once

// Prediction intervals that hold: conformalised quantile regression (Romano, Patterson and Candes
// 2019).
//
// Trained quantiles cover less than they claim, since they are fitted to their own rows. So on n
// rows that the trees did not see, each label's distance outside its outer quantiles is measured,
// and both bounds are moved out by the k-th least of those distances. If new rows are like these,
// k = level (n + 1) covers `level` of them on average over calibrations, and so falls short in
// half. One standard error is added, sqrt(n level (1 - level)), so that about five in six reach the
// level.

#include "spinney/base/linkage.hpp"
#include "spinney/fit/train.hpp"
#include "spinney/table/labelled_rows.hpp"

namespace spinney {

namespace detail {
/// Throws unless these rows could calibrate an interval.
void check_can_calibrate(const Dataset& held_out, double level);
/// Calibrates three quantiles on their raw `scores` for the held-out rows.
Model with_interval(Forest quantiles, const Predictions& scores, const Dataset& held_out,
                    double level);
}  // namespace detail

struct IntervalOptions {
  /// The share of new labels that the bounds should hold.
  double level = 0.9;
  /// The share of the rows that is kept from the trees, for calibration. `sampling.seed` draws
  /// them.
  double held_out = 0.2;
};

/// `Quantiles` at (1 - level) / 2, 1/2 and (1 + level) / 2.
AnyLoss interval_loss(double level);

/// Makes a model of three quantiles predict the middle one, a lower bound and an upper bound. Its
/// raw scores take that order too. `scores` is rows x 3: the quantiles, raw or not but with any
/// offsets, from trees that did not see those rows. Unequal weights count as fewer rows.
Model calibrate_interval_from_scores(const Model& quantiles, const Numbers& scores,
                                     const Numbers& labels, double level,
                                     const Numbers& weights = {}, const Execution& execution = {});

/// The same from the rows themselves. A model that has an interval gets a new one.
Model calibrate_interval(const Model& quantiles, const LabelledRows& held_out, double level,
                         const Execution& execution = {});

/// Holds rows out, trains `interval_loss` on the rest, and calibrates. The monitor, the history and
/// a checkpoint see the quantiles from before calibration.
Fit train_interval(const Dataset& data, const IntervalOptions& interval = {},
                   const TrainOptions& options = {}, Monitor monitor = {},
                   const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/intervals.ipp"
#endif
