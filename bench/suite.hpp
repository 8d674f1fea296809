#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <spinney/base/parallel/execution.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

struct Settings {
  int threads = 2;
  spinney::Isa isa = spinney::Isa::best;
  int repeats = 3;
  bool peers = true;
  /// Empty for the suite's own choice.
  std::vector<std::string> workloads;

  [[nodiscard]] spinney::Execution execution() const { return {.threads = threads, .isa = isa}; }
  [[nodiscard]] bool chooses(const std::string& name) const {
    return workloads.empty() || std::ranges::count(workloads, name) > 0;
  }
};

/// Rows of a Markdown table, the header first.
using Table = std::vector<std::vector<std::string>>;

/// Each suite registers its benchmarks, runs them and returns its table.
Table speed_suite(const Settings& settings);
Table fast_suite(const Settings& settings);
Table converged_suite(const Settings& settings);
Table vector_suite(const Settings& settings);
Table memory_suite(const Settings& settings);
Table growth_suite(const Settings& settings);
Table threads_suite(const Settings& settings);
Table serving_suite(const Settings& settings);
Table accuracy_suite(const Settings& settings);
Table intervals_suite(const Settings& settings);
Table ranks_suite(const Settings& settings);
Table shap_suite(const Settings& settings);
Table c_suite(const Settings& settings);

inline void add_benchmark(const std::string& name, int iterations,
                          const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)
      ->Iterations(iterations)
      ->UseManualTime()
      ->Unit(benchmark::kSecond);
}

/// Runs `body` as one benchmark for each chosen workload, holding one in memory at a time.
inline void run_on_workloads(
    const Settings& settings, const std::vector<std::string>& by_default,
    const std::function<void(benchmark::State&, const std::string&, const Workload&)>& body) {
  for (const std::string& name : settings.workloads.empty() ? by_default : settings.workloads) {
    add_benchmark(name, settings.repeats, [name, &body](benchmark::State& state) {
      if (const auto workload = load_workload(name)) return body(state, name, *workload);
      state.SkipWithError("skipped: no data");
    });
  }
  benchmark::RunSpecifiedBenchmarks();
}

inline std::string fixed(double value, int decimals, const char* unit = "") {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value << unit;
  return text.str();
}

/// A last row, with the mean in its last column.
inline void add_geometric_mean(Table& table, const std::vector<double>& ratios) {
  if (ratios.empty()) return;
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  std::vector<std::string>& row = table.emplace_back(table[0].size());
  row.front() = "geometric mean";
  row.back() = fixed(std::exp(logs / static_cast<double>(ratios.size())), 2, "x");
}

inline std::string loss_text(double loss) { return fixed(loss, loss < 10 ? 4 : 1); }

/// Microseconds: a peer's, and spinney's on the peer's model.
struct Pair {
  double peer = 0;
  double ours = 0;

  [[nodiscard]] double ratio() const { return peer / ours; }
  [[nodiscard]] std::string text(int decimals) const {
    return fixed(peer, decimals) + " / " + fixed(ours, decimals);
  }
};

}  // namespace bench
