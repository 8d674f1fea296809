// The test loss at which `fast` ends, beside plain training's, when both stop early.

#include <chrono>
#include <cmath>
#include <optional>

#include "race.hpp"
#include "real_tables.hpp"
#include "spinney_training.hpp"
#include "suite.hpp"

namespace bench {
namespace {

/// Means over the runs.
struct Ending {
  double rounds = 0;
  double loss = 0;
};

/// The loss on a small table moves by several percent with the rows held out, so there each fifth
/// takes its turn.
Ending converge(const Workload& workload, const spinney::Dataset& data,
                spinney::TrainOptions options, const spinney::Execution& execution) {
  options.rounds = 1000;
  options.tree.max_leaves = workload.leaves;
  options.early_stopping.patience = 20;
  const int runs = data.rows() < 10'000 ? fifths : 1;
  Ending mean;
  for (int fifth = 0; fifth < runs; ++fifth) {
    options.sampling.seed = fifth;
    const spinney::Model model = early_stopped(data, fifth, loss_of(workload), options, execution);
    mean.rounds += static_cast<double>(model.rounds()) / runs;
    mean.loss += test_loss(workload, model, execution) / runs;
  }
  return mean;
}

/// Adds a row to `table`, and returns the loss of `fast` over that of plain training.
double compare_endings(const std::string& name, const Workload& workload, double rate,
                       const spinney::Execution& execution, Table& table) {
  const spinney::Dataset data = dataset_of(workload, execution);
  const Ending plain = converge(workload, data, {.learning_rate = rate}, execution);
  const Ending fast = converge(workload, data, {.learning_rate = rate, .fast = true}, execution);
  table.push_back({name, fixed(rate, 1), fixed(plain.rounds, 0), loss_text(plain.loss),
                   fixed(fast.rounds, 0), loss_text(fast.loss), fixed(fast.loss / plain.loss, 3)});
  return fast.loss / plain.loss;
}

}  // namespace

Table converged_suite(const Settings& settings) {
  Table table{{"Data", "Rate", "Plain: rounds", "Loss", "fast: rounds", "Loss", "fast / plain"}};
  const auto add = [&](const std::string& name, const std::function<double()>& measure) {
    if (!settings.chooses(name)) return;
    add_benchmark(name, 1, [measure](benchmark::State& state) {
      while (state.KeepRunning()) {
        const auto start = std::chrono::steady_clock::now();
        state.counters["ratio"] = measure();
        state.SetIterationTime(seconds_since(start));
      }
    });
  };
  for (const std::string& name : workload_names()) {
    add(name, [&] {
      const std::optional<Workload> workload = load_workload(name);
      // At 0.1 the large tables would take three times as long.
      return workload ? compare_endings(name, *workload, 0.3, settings.execution(), table) : NAN;
    });
  }
  add("small", [&] {
    const std::vector<SmallSet> sets = small_sets();
    double logs = 0;
    for (const SmallSet& set : sets)
      logs += std::log(compare_endings(set.name, set.load(), 0.1, settings.execution(), table));
    const double mean = std::exp(logs / static_cast<double>(sets.size()));
    table.push_back({"geometric mean of the small sets", "", "", "", "", "", fixed(mean, 3)});
    return mean;
  });
  benchmark::RunSpecifiedBenchmarks();
  return table;
}

}  // namespace bench
