// The gain from threads, and what would limit it on a larger machine.

#include "race.hpp"
#include "suite.hpp"

namespace bench {
namespace {

/// Plans for many threads but runs their jobs one after another. The time outside its loops is
/// what no number of cores would shorten, and its total shows what the plan costs in extra work.
class Rehearsal {
 public:
  explicit Rehearsal(const Settings& settings, int threads) {
    const spinney::Executor executor = [this](int count, const std::function<void(int)>& job) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < count; ++i) job(i);
      const double seconds = seconds_since(start);
      in_loops_ += seconds;
      shared_out_ += seconds / count;
    };
    const Contender inner = spinney_contender("", {threads, settings.isa, executor});
    contender.train = [this, inner](const Workload& workload, int rounds) {
      const auto start = std::chrono::steady_clock::now();
      Trained trained = inner.train(workload, rounds);
      total_ += seconds_since(start);
      return trained;
    };
  }
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

  [[nodiscard]] double serial_share() const { return 1 - in_loops_ / total_; }

  /// The share of the time that would remain if each loop were split evenly among its jobs.
  [[nodiscard]] double critical_share() const { return serial_share() + shared_out_ / total_; }

  Contender contender;

 private:
  double total_ = 0;
  double in_loops_ = 0;
  double shared_out_ = 0;
};

}  // namespace

Table threads_suite(const Settings& settings) {
  const std::string many = std::to_string(settings.threads);
  Table table{{"Workload", "1 thread, s", many + " threads, s", "Gain", "Serial share at 8, 64",
               "Work at 8, 64", "Bound on gain at 8, 64"}};
  run_on_workloads(
      settings, workload_names(), [&](auto& state, auto& name, const Workload& workload) {
        Rehearsal eight(settings, 8);
        Rehearsal sixty_four(settings, 64);
        std::vector<Entry> entries;
        for (const Contender& contender :
             {spinney_contender("", settings.execution()), spinney_contender("", {1, settings.isa}),
              eight.contender, sixty_four.contender}) {
          entries.push_back({contender, &workload, workload.rounds});
        }
        const std::vector<Result> results = race(state, entries);
        const double alone = results[1].seconds;
        const double work8 = results[2].seconds / alone;
        const double work64 = results[3].seconds / alone;
        table.push_back({name, fixed(alone, 3), fixed(results[0].seconds, 3),
                         fixed(alone / results[0].seconds, 2, "x"),
                         fixed(100 * eight.serial_share(), 1, "%, ") +
                             fixed(100 * sixty_four.serial_share(), 1, "%"),
                         fixed(work8, 2, "x, ") + fixed(work64, 2, "x"),
                         fixed(1 / (work8 * eight.critical_share()), 1, "x, ") +
                             fixed(1 / (work64 * sixty_four.critical_share()), 1, "x")});
      });
  return table;
}

}  // namespace bench
