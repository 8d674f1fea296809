#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "spinney/policy/options.hpp"
#include "spinney/table/numbers.hpp"

namespace spinney {

/// With the data and the loss, these decide the model.
struct AutoOptions {
  /// From 1 to 3: the members and the folds. Each step is two to four times the work.
  int effort = 2;
  /// A number for each row. Rows with the same one are held out together.
  Numbers groups = {};
  /// A number for each row. Each fold then trains on earlier rows, and holds out the next ones.
  Numbers times = {};
  Constraints constraints = {};
  ClassOptions classes = {};
  /// Without them the model can be saved for LightGBM.
  bool derived_columns = true;
  /// If above 0, the loss must be `interval_loss` of this level. The model is calibrated on the
  /// out-of-fold predictions.
  double interval = 0;
  std::uint64_t seed = 0;
  /// Called often, on the calling thread, with an estimate from 0 to 1 that never falls. Returning
  /// false cancels the rest, and the rounds so far are blended.
  std::function<bool(double share_done)> keep_going = {};
  /// If above 0, the saved model is at most so large, and the loss is that of the smaller model. A
  /// budget that even the constant exceeds is refused before any training.
  std::size_t max_bytes = 0;
};

}  // namespace spinney
