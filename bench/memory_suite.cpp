// Peak memory beyond the input.

#include "peak_memory.hpp"
#include "race.hpp"
#include "suite.hpp"

namespace bench {

Table memory_suite(const Settings& settings) {
  std::vector<Contender> contenders;
  if (settings.peers) contenders = lightgbm_contenders(settings.threads);
  contenders.insert(contenders.begin(), spinney_contender("spinney", settings.execution()));
  Table table{{"Workload"}};
  for (const Contender& contender : contenders) table[0].push_back(contender.name + ", MiB");

  Settings once = settings;
  once.repeats = 1;
  run_on_workloads(once, workload_names(),
                   [&](benchmark::State& state, auto& name, auto& workload) {
                     while (state.KeepRunning()) {
                       const auto start = std::chrono::steady_clock::now();
                       auto& row = table.emplace_back(1, name);
                       for (const Contender& contender : contenders)
                         row.push_back(fixed(peak_mebibytes(contender, workload), 1));
                       state.SetIterationTime(seconds_since(start));
                     }
                   });
  return table;
}

}  // namespace bench
