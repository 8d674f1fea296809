#pragma once

// Timing contenders against one another. Machines drift, so they take turns within one run.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

#include "contender.hpp"

namespace bench {

struct Entry {
  Contender contender;
  const Workload* workload;
  int rounds;
};

struct Result {
  /// The median.
  double seconds = 0;
  double loss = 0;
};

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// The median seconds of each action, taking turns for about `seconds` in all.
inline std::vector<double> in_turns(double seconds,
                                    const std::vector<std::function<void()>>& actions) {
  std::vector<std::vector<double>> times(actions.size());
  for (const auto begin = std::chrono::steady_clock::now();
       times[0].size() < 3 || seconds_since(begin) < seconds;) {
    for (std::size_t i = 0; i < actions.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      actions[i]();
      times[i].push_back(seconds_since(start));
    }
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), median);
  return medians;
}

/// In each of the state's iterations every entry trains once, or, if that is over quickly, they go
/// round again for a few seconds. The benchmark's own time is the first entry's.
inline std::vector<Result> race(benchmark::State& state, const std::vector<Entry>& entries) {
  std::vector<Result> results(entries.size());
  std::vector<std::vector<double>> times(entries.size());
  while (state.KeepRunning()) {
    const auto iteration_start = std::chrono::steady_clock::now();
    do {
      for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto& [contender, workload, rounds] = entries[i];
        // Lets the last contender's threads stop spinning.
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
        const auto start = std::chrono::steady_clock::now();
        const Trained trained = contender.train(*workload, rounds);
        times[i].push_back(seconds_since(start));
        if (times[i].size() == 1) results[i].loss = test_loss(*workload, trained.predict(rounds));
      }
    } while (seconds_since(iteration_start) < 2);
    state.SetIterationTime(times[0].back());
  }
  for (std::size_t i = 0; i < entries.size(); ++i) results[i].seconds = median(times[i]);
  return results;
}

}  // namespace bench
