// Time and memory when one dimension of the data grows tenfold.

#include "peak_memory.hpp"
#include "race.hpp"
#include "suite.hpp"

namespace bench {

Table growth_suite(const Settings& settings) {
  Table table{{"Training", "Ten times the", "From", "Seconds", "Growth", "MiB", "Growth", "Loss"}};
  const auto add = [&](const std::vector<Contender>& contenders, const std::string& name,
                       const std::string& from, int rounds,
                       const std::function<Workload(int)>& make) {
    const std::string title = contenders[0].name + " " + name;
    if (!settings.chooses(name) && !settings.chooses(contenders[0].name)) return;
    add_benchmark(title, settings.repeats, [=, &table](benchmark::State& state) {
      Workload small = make(1);
      Workload large = make(10);
      small.rounds = large.rounds = rounds;
      std::vector<Entry> entries;
      for (const Contender& contender : contenders) {
        for (const Workload* workload : {&small, &large})
          entries.push_back({contender, workload, rounds});
      }
      std::vector<double> peaks(entries.size());
      for (std::size_t i = 0; i < entries.size(); ++i)
        peaks[i] = peak_mebibytes(entries[i].contender, *entries[i].workload);
      const std::vector<Result> results = race(state, entries);
      for (std::size_t i = 0; i < entries.size(); i += 2) {
        const auto [before, after] = std::tie(results[i], results[i + 1]);
        table.push_back({entries[i].contender.name, name, from,
                         fixed(before.seconds, 2) + " to " + fixed(after.seconds, 2),
                         fixed(after.seconds / before.seconds, 1, "x"),
                         fixed(peaks[i], 0) + " to " + fixed(peaks[i + 1], 0),
                         fixed(peaks[i + 1] / peaks[i], 1, "x"),
                         fixed(before.loss, 3) + " to " + fixed(after.loss, 3)});
      }
    });
  };

  const std::vector<Contender> both{
      spinney_contender("train", settings.execution()),
      spinney_contender("fast", settings.execution(), {.fast = true})};
  add(both, "rows", "1M x 28", 30, [](int times) { return generate_dense(times * 1'000'000, 28); });
  add(both, "features", "1M x 28", 30,
      [](int times) { return generate_dense(1'000'000, times * 28); });
  add(both, "classes", "200k x 28, 10 classes", 5,
      [](int times) { return generate_dense(200'000, 28, times * 10); });
  add(both, "categories", "1M x 32, 4 x 1,000 categories", 30,
      [](int times) { return generate_categorical(1'000'000, times * 1'000); });
  add(both, "sparse rows", "200k x 5,000", 30,
      [](int times) { return generate_sparse(times * 200'000, 5'000); });
  add(both, "sparse columns", "200k x 5,000, same entries", 30,
      [](int times) { return generate_sparse(200'000, times * 5'000); });

  const std::vector<Contender> best{auto_contender(settings.execution())};
  add(best, "rows", "20k x 28", 0, [](int times) { return generate_dense(times * 20'000, 28); });
  add(best, "features", "20k x 28", 0,
      [](int times) { return generate_dense(20'000, times * 28); });
  add(best, "classes", "20k x 28, 5 classes", 0,
      [](int times) { return generate_dense(20'000, 28, times * 5); });
  add(best, "categories", "50k x 32, 4 x 1,000 categories", 0,
      [](int times) { return generate_categorical(50'000, times * 1'000); });
  benchmark::RunSpecifiedBenchmarks();
  return table;
}

}  // namespace bench
