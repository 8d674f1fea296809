// Whether prediction intervals hold on real regression sets, and how wide they are.

#include <cmath>
#include <cstdlib>
#include <spinney/fit/intervals.hpp>
#include <spinney/metric/evaluate.hpp>
#include <spinney/metric/intervals.hpp>
#include <stdexcept>

#include "real_tables.hpp"
#include "suite.hpp"

namespace bench {

Table intervals_suite(const Settings& settings) {
  using namespace spinney;
  const char* given = std::getenv("SPINNEY_DATA");
  if (given == nullptr) throw std::runtime_error("this suite needs the data in SPINNEY_DATA");
  const std::string folder = given;
  std::vector<std::string> names = settings.workloads;
  if (names.empty())
    names = {"diamonds", "abalone", "concrete", "wine_white", "wages", "sacramento", "lectures"};

  constexpr double level = 0.9;
  Table table{{"Data", "Rounds", "Uncalibrated", "Coverage", "Least allowed", "Mean width"}};
  for (const std::string& name : names) {
    const Workload set = name == "diamonds"
                             ? load_table(folder + "/diamonds", "price", false)
                             : load_small_set((folder + "/suite/").append(name), false);
    const Dataset data(set.train.dense, set.train.labels, {.categorical = set.categorical});
    const auto measure = [&](const Metric& metric, const Fit& fit) {
      return evaluate(metric, fit.model.predict(set.test.dense), set.test.labels);
    };
    const double error = std::sqrt(level * (1 - level) / set.test.rows());
    for (const int rounds : {100, 1000}) {
      const Fit plain = train(data, interval_loss(level), {rounds}, settings.execution());
      const Fit fit = train_interval(data, {level}, {rounds}, {}, settings.execution());
      const double width = measure(IntervalWidth{}, fit);
      table.push_back(
          {name, std::to_string(rounds), fixed(100 * measure(Coverage{}, plain), 1, "%"),
           fixed(100 * measure(Coverage{}, fit), 1, "%"), fixed(100 * (level - 2 * error), 1, "%"),
           fixed(width, width < 100 ? 2 : 0)});
    }
  }
  return table;
}

}  // namespace bench
