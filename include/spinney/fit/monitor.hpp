#pragma once

// What `train` watches and records as it goes.

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/data/dataset.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney {

/// One metric on one validation set. values[i] is that after i + 1 new rounds.
struct Curve {
  std::string name = {};
  /// Its place among the validation sets.
  int set = 0;
  std::vector<double> values = {};

  bool operator==(const Curve&) const = default;
};

struct CheckpointOptions {
  /// Training resumes from this file if it exists, and replaces it as it goes.
  std::filesystem::path path = {};
  /// The rounds between writes. It is also written after the last, and when training is cancelled.
  int every = 10;
  /// After the first 32, a write is left out until the one before is at most this share of the time
  /// since that began. At 1 none is left out.
  double max_time_share = 0.05;
};

struct Progress {
  /// Both count new rounds.
  int rounds_done = 0;
  int rounds_wanted = 0;
  std::span<const Curve> history = {};
};

/// One dataset or a list of them.
struct Datasets : std::vector<Dataset> {
  Datasets() = default;
  Datasets(Dataset one) { push_back(std::move(one)); }
  Datasets(std::initializer_list<Dataset> several) : std::vector<Dataset>(several) {}
  Datasets(std::vector<Dataset> several) : std::vector<Dataset>(std::move(several)) {}
};

/// What to watch during training.
struct Monitor {
  /// These are on the training set's bins: from its `with_rows` or `subset`, or the set itself.
  Datasets validation = {};
  /// Each is measured on each set, and by default the loss's own is. Early stopping follows the
  /// first metric on the first set.
  std::vector<Metric> metrics = {};
  /// Called after each round, on the calling thread. Returning false on any rank cancels the rest.
  std::function<bool(const Progress&)> keep_going = {};
  CheckpointOptions checkpoint = {};
};

}  // namespace spinney
