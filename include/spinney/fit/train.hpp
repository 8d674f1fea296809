#pragma once

#include <vector>

#include "spinney/fit/booster.hpp"
#include "spinney/fit/result.hpp"

namespace spinney {

/// Boosts for `options.rounds`, or until early stopping or the monitor ends it.
Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options, Monitor monitor,
          const Execution& execution = {});

/// Boosts for `options.rounds`.
Fit train(const Dataset& data, const AnyLoss& loss, const TrainOptions& options = {},
          const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/train.ipp"
#endif
