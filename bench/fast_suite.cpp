// The time that `fast`, and each peer's best mode, take to reach plain LightGBM's final test loss.

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "race.hpp"
#include "suite.hpp"

namespace bench {
namespace {

struct Mode {
  /// Contenders that grow the same trees.
  std::function<std::vector<Contender>(double rate)> at_rate;
  /// Then a round is cheap, and many more may be worth it.
  bool has_vector_leaves = false;
};

/// The fewest rounds at which the loss is at most `target`, within `limit`.
std::optional<int> rounds_to_reach(const Trained& trained, const Workload& workload, double target,
                                   int limit) {
  const auto reaches = [&](int rounds) {
    return test_loss(workload, trained.predict(rounds)) <= target;
  };
  const int stride = std::max(1, workload.rounds / 20);
  for (int rounds = stride; rounds <= limit; rounds += stride) {
    if (!reaches(rounds)) continue;
    while (rounds > 1 && reaches(rounds - 1)) --rounds;
    return rounds;
  }
  return {};
}

/// At a rate of 0.3 if that reaches the target within the workload's rounds, since 0.1 would need
/// about as many as those. Otherwise at 0.1, within twice as many, or for vector leaves at 0.3
/// within four times. Short runs are tried first. `quickest` is the least time that
/// any mode has needed, at most, and a mode that is seen to need twice that is left out.
void enter(const Mode& mode, const Workload& workload, double target, double& quickest,
           std::vector<Entry>& entries) {
  for (const auto& [rate, halves] : {std::pair{0.3, 1}, {0.3, 2}, {0.1, 4}, {0.3, 8}}) {
    const std::vector<Contender> contenders = mode.at_rate(rate);
    if (contenders.empty() || (halves == 8 && !mode.has_vector_leaves)) return;
    const int limit = halves * workload.rounds / 2;
    const auto start = std::chrono::steady_clock::now();
    const Trained trained = contenders[0].train(workload, limit);
    const double seconds = seconds_since(start);
    const auto rounds = rounds_to_reach(trained, workload, target, limit);
    if (seconds * rounds.value_or(limit) / limit > 2 * quickest) return;
    if (!rounds) continue;
    quickest = std::min(quickest, seconds);
    for (const Contender& contender : contenders)
      entries.push_back({contender, &workload, *rounds});
    return;
  }
}

std::vector<Mode> peer_modes(int threads, const Workload& workload) {
  const auto at = [](const std::string& name, double rate) {
    return name + " at " + fixed(rate, 1);
  };
  const auto lightgbm = [=](const std::string& name, const std::string& parameters) -> Mode {
    return {[=](double rate) {
      return lightgbm_contenders(threads, at(name, rate) + ",",
                                 parameters + " learning_rate=" + fixed(rate, 1));
    }};
  };
  const auto xgboost = [=](const std::string& name, const std::string& strategy) -> Mode {
    return {[=](double rate) {
              return xgboost_contenders(threads, at(name, rate),
                                        {{"eta", fixed(rate, 1)}, {"multi_strategy", strategy}});
            },
            strategy == "multi_output_tree"};
  };
  std::vector<Mode> modes{
      lightgbm("LightGBM, 63 bins", "max_bin=63"),
      lightgbm("LightGBM, 63 bins, GOSS", "max_bin=63 data_sample_strategy=goss"),
      lightgbm("LightGBM", ""), lightgbm("LightGBM, quantised", "use_quantized_grad=true"),
      xgboost("XGBoost", "one_output_per_tree")};
  if (workload.classes > 2) modes.push_back(xgboost("XGBoost, vector leaves", "multi_output_tree"));
  return modes;
}

}  // namespace

Table fast_suite(const Settings& settings) {
  const std::vector<Contender> plain = lightgbm_contenders(settings.threads);
  if (plain.empty())
    throw std::runtime_error("this suite needs LightGBM, whose loss is its target");
  const auto fast = [&](double rate) {
    return std::vector{spinney_contender(fixed(rate, 1), settings.execution(),
                                         {.learning_rate = rate, .fast = true})};
  };

  Table table{{"Workload", "Target", "spinney: rate", "Rounds", "Seconds", "Best peer", "Rounds",
               "Seconds", "Peer / spinney"}};
  std::vector<double> ratios;
  run_on_workloads(
      settings, workload_names(), [&](auto& state, auto& name, const Workload& workload) {
        const int rounds = workload.rounds;
        const double target =
            1.005 * test_loss(workload, plain[0].train(workload, rounds).predict(rounds));
        auto& row = table.emplace_back(std::vector{name, loss_text(target)});
        std::vector<Entry> entries;
        double quickest = HUGE_VAL;
        enter({fast}, workload, target, quickest, entries);
        quickest = HUGE_VAL;
        if (entries.empty()) {
          row.emplace_back("not reached");
          ratios.push_back(0);
          return state.SkipWithError("spinney did not reach the target");
        }
        for (const Mode& mode : peer_modes(settings.threads, workload)) {
          if (settings.peers) enter(mode, workload, target, quickest, entries);
        }
        const std::vector<Result> results = race(state, entries);
        const auto describe = [&](std::size_t i) {
          row.insert(row.end(), {entries[i].contender.name, std::to_string(entries[i].rounds),
                                 fixed(results[i].seconds, 3)});
        };
        describe(0);
        if (results.size() == 1) return;
        const auto best =
            std::ranges::min_element(results.begin() + 1, results.end(), {}, &Result::seconds);
        describe(best - results.begin());
        row.push_back(fixed(ratios.emplace_back(best->seconds / results[0].seconds), 2, "x"));
        state.counters["ratio"] = ratios.back();
      });
  add_geometric_mean(table, ratios);
  return table;
}

}  // namespace bench
