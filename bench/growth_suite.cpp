// Time and memory when one dimension of the data grows tenfold.

#include "peak_memory.hpp"
#include "race.hpp"
#include "suite.hpp"

namespace bench {

Table growth_suite(const Settings& settings) {
  Table table{{"Ten times the", "From", "Seconds", "Growth", "MiB", "Growth"}};
  const Contender contender = spinney_contender("spinney", settings.execution());
  const auto add = [&](const std::string& name, const std::string& from, int rounds,
                       const std::function<Workload(int)>& make) {
    add_benchmark(name, settings.repeats, [=, &table](benchmark::State& state) {
      Workload small = make(1);
      Workload large = make(10);
      small.rounds = large.rounds = rounds;
      const double small_peak = peak_mebibytes(contender, small);
      const double large_peak = peak_mebibytes(contender, large);
      const auto results = race(state, {{contender, &small, rounds}, {contender, &large, rounds}});
      table.push_back({name, from,
                       fixed(results[0].seconds, 2) + " to " + fixed(results[1].seconds, 2),
                       fixed(results[1].seconds / results[0].seconds, 1, "x"),
                       fixed(small_peak, 0) + " to " + fixed(large_peak, 0),
                       fixed(large_peak / small_peak, 1, "x")});
    });
  };
  add("rows", "1M x 28", 30, [](int times) { return generate_dense(times * 1'000'000, 28); });
  add("features", "1M x 28", 30, [](int times) { return generate_dense(1'000'000, times * 28); });
  add("classes", "200k x 28, 10 classes", 5,
      [](int times) { return generate_dense(200'000, 28, times * 10); });
  add("sparse rows", "200k x 5,000", 30,
      [](int times) { return generate_sparse(times * 200'000, 5'000); });
  add("sparse columns", "200k x 5,000, same entries", 30,
      [](int times) { return generate_sparse(200'000, times * 5'000); });
  benchmark::RunSpecifiedBenchmarks();
  return table;
}

}  // namespace bench
