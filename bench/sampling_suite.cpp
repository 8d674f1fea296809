// The time that each mode takes to reach plain LightGBM's final test loss.

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "race.hpp"
#include "suite.hpp"

namespace bench {
namespace {

/// The fewest rounds at which the loss is at most `target`, within twice the workload's rounds.
std::optional<int> rounds_to_reach(const Contender& contender, const Workload& workload,
                                   double target) {
  const Trained trained = contender.train(workload, 2 * workload.rounds);
  const auto reaches = [&](int rounds) {
    return test_loss(workload, trained.predict(rounds)) <= target;
  };
  const int stride = std::max(1, workload.rounds / 10);
  for (int rounds = stride; rounds <= 2 * workload.rounds; rounds += stride) {
    if (!reaches(rounds)) continue;
    while (rounds > 1 && reaches(rounds - 1)) --rounds;
    return rounds;
  }
  return {};
}

}  // namespace

Table sampling_suite(const Settings& settings) {
  const int threads = settings.threads;
  const std::vector<Contender> plain = lightgbm_contenders(threads);
  if (plain.empty())
    throw std::runtime_error("this suite needs LightGBM, whose loss is its target");
  std::vector<Contender> modes;
  for (const double rate : settings.sampling_rates) {
    modes.push_back(
        spinney_contender("spinney, rate " + fixed(rate, 2), settings.execution(), rate));
  }
  if (settings.peers) {
    for (const auto& more :
         {lightgbm_contenders(threads, "LightGBM GOSS", "data_sample_strategy=goss"),
          lightgbm_contenders(threads, "LightGBM quantised", "use_quantized_grad=true")}) {
      modes.insert(modes.end(), more.begin(), more.end());
    }
  }

  Table table{{"Workload", "Mode", "Rounds", "Test loss", "Seconds", "Plain LightGBM / mode"}};
  run_on_workloads(
      settings, {"dense31", "flights", "fashion"},
      [&](auto& state, auto& name, const Workload& workload) {
        const double target =
            test_loss(workload, plain[0].train(workload, workload.rounds).predict(workload.rounds));
        std::vector<Entry> entries;
        for (const Contender& mode : modes) {
          if (const auto rounds = rounds_to_reach(mode, workload, target)) {
            entries.push_back({mode, &workload, *rounds});
          } else {
            table.push_back({name, mode.name, "over " + std::to_string(2 * workload.rounds)});
          }
        }
        for (const Contender& peer : plain) entries.push_back({peer, &workload, workload.rounds});
        const std::vector<Result> results = race(state, entries);
        const double plain_seconds = std::min(results.end()[-1].seconds, results.end()[-2].seconds);
        for (std::size_t i = 0; i < entries.size(); ++i) {
          table.push_back({name, entries[i].contender.name, std::to_string(entries[i].rounds),
                           loss_text(results[i].loss), fixed(results[i].seconds, 3),
                           fixed(plain_seconds / results[i].seconds, 2, "x")});
        }
      });
  return table;
}

}  // namespace bench
