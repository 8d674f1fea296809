#pragma once

#include <cstdint>

#include "spinney/grow/tree_options.hpp"

namespace spinney {

/// Grows each tree on a sample that favours rows with large gradients.
struct SamplingOptions {
  /// About this share of the rows is drawn for each tree. At 1 there is no sampling.
  double rate = 1;
  std::uint64_t seed = 0;
};

struct EarlyStoppingOptions {
  /// Stop once the first validation metric has not improved for this many rounds, and keep the
  /// rounds up to its best. At 0 there is no early stopping.
  int patience = 0;
};

/// With the data and the loss, these decide the model.
struct TrainOptions {
  int rounds = 100;
  double learning_rate = 0.1;
  TreeOptions tree = {};
  SamplingOptions sampling = {};
  EarlyStoppingOptions early_stopping = {};
};

namespace detail {

inline const TrainOptions& checked(const TrainOptions& options) {
  check_option(options.rounds >= 0, "rounds", "at least 0", options.rounds);
  check_option(math::is_finite(options.learning_rate) && options.learning_rate > 0, "learning_rate",
               "finite and above 0", options.learning_rate);
  check(options.tree);
  const double rate = options.sampling.rate;
  check_option(math::is_finite(rate) && rate > 0 && rate <= 1, "sampling.rate",
               "above 0 and at most 1", rate);
  check_option(options.early_stopping.patience >= 0, "early_stopping.patience", "at least 0",
               options.early_stopping.patience);
  return options;
}

}  // namespace detail
}  // namespace spinney
