#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "spinney/base/simd/isa.hpp"

namespace spinney {

class Cluster;

/// Runs the library's work on the caller's threads. It must call `job(i)` once for each i in
/// [0, count), in any order and on any threads, and return when all have returned.
/// Jobs never throw and never wait for one another.
using Executor = std::function<void(int count, const std::function<void(int)>& job)>;

/// Where work runs. No field changes a bit of a model or a prediction.
struct Execution {
  /// 0 takes the cores that the process's affinity and cgroup quota allow.
  int threads = 0;
  Isa isa = Isa::best;
  /// When set, the library starts no thread of its own.
  Executor executor = {};
  /// The cap on stored histograms, shared by all classes. Past it, they are computed again.
  std::size_t histogram_bytes = std::size_t{512} << 20;
  /// Makes a `Dataset` one shard of a table that the ranks hold between them, in rank order. All
  /// that is done with that dataset is then done by all ranks together. See <spinney/mpi.hpp>.
  std::shared_ptr<Cluster> cluster = {};
};

}  // namespace spinney
