// Training time and test loss beside the peers.

#include <algorithm>

#include "race.hpp"
#include "suite.hpp"

namespace bench {

Table speed_suite(const Settings& settings) {
  std::vector<Contender> contenders{spinney_contender("spinney", settings.execution())};
  if (settings.peers) {
    for (const auto& peers :
         {lightgbm_contenders(settings.threads), xgboost_contenders(settings.threads)}) {
      contenders.insert(contenders.end(), peers.begin(), peers.end());
    }
  }
  Table table{{"Workload"}};
  for (const Contender& contender : contenders) table[0].push_back(contender.name + ": s (loss)");
  table[0].emplace_back("Fastest peer / spinney");

  std::vector<double> ratios;
  run_on_workloads(
      settings, workload_names(), [&](auto& state, auto& name, const Workload& workload) {
        std::vector<Entry> entries;
        entries.reserve(contenders.size());
        for (const Contender& contender : contenders)
          entries.push_back({contender, &workload, workload.rounds});
        const std::vector<Result> results = race(state, entries);
        auto& row = table.emplace_back(1, name);
        for (const Result& result : results)
          row.push_back(fixed(result.seconds, 3) + " (" + loss_text(result.loss) + ")");
        if (results.size() == 1) return;
        const auto fastest =
            std::ranges::min_element(results.begin() + 1, results.end(), {}, &Result::seconds);
        const double ratio = fastest->seconds / results[0].seconds;
        state.counters["ratio"] = ratio;
        row.push_back(fixed(ratio, 2, "x"));
        ratios.push_back(ratio);
      });

  add_geometric_mean(table, ratios);
  return table;
}

}  // namespace bench
