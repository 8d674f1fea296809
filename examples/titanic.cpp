// Impurity gain on the Titanic's passengers: each feature's best question, and a tree of them.

#include <cstdio>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "cli/labelled.hpp"
#include "run_example.hpp"

namespace {

double survived(const std::vector<double>& weights) {
  return 100 * weights[1] / (weights[0] + weights[1]);
}

void print_questions(const std::vector<spinney::RankedQuestion>& questions) {
  std::printf("  %-26s  rows, yes  survived: yes, no  Gini gain  information  ratio  Newton\n", "");
  for (const spinney::RankedQuestion& q : questions) {
    std::printf("  %-26s  %9g  %9.1f%%, %4.1f%%  %9.4f  %11.4f  %.4f  %5.1f\n", q.text.c_str(),
                q.yes[0] + q.yes[1], survived(q.yes), survived(q.no), q.gini_gain,
                q.information_gain, q.gain_ratio, q.newton_gain);
  }
}

void run() {
  const cli::CsvFile file(SPINNEY_EXAMPLE_DATA "/titanic.csv");
  const spinney::Schema schema{{{"Sex", true, {"female", "male"}}, {"Pclass"}, {"Fare"}, {"Age"}},
                               {"0", "1"}};
  const cli::Rows passengers = cli::read_rows(file, schema, "Survived", "");
  spinney::DatasetOptions options = cli::dataset_options(schema);
  options.max_bins = 1000;  // a bin for every distinct value
  options.min_rows_per_bin = 1;
  const spinney::Dataset data(passengers.X, passengers.labels, options);

  std::vector<double> all(2);
  for (const double label : passengers.labels) ++all[static_cast<std::size_t>(label)];
  std::printf("%zu passengers, %.1f%% survived. Gini %.4f, entropy %.4f bits.\n", data.rows(),
              survived(all), spinney::gini(all), spinney::entropy(all));
  std::printf(
      "Gain is the parent's impurity less the row-weighted mean of the children's.\n"
      "Gain ratio is information gain over the entropy of the split's own shares.\n"
      "Missing ages answer no, unless the question says otherwise.\n\n"
      "Each feature's best question, by Gini:\n");
  const auto ranked = spinney::rank_questions(data);
  print_questions(ranked);
  std::printf("By entropy, the best is: %s\n",
              spinney::rank_questions(data, {spinney::Criterion::entropy})[0].text.c_str());

  std::printf("\nAmong those who answer yes to \"%s\":\n", ranked[0].text.c_str());
  print_questions(spinney::rank_questions(data, {}, {{ranked[0], true}}));

  const spinney::Model tree = spinney::grow_decision_tree(data, {.max_depth = 3, .min_rows = 10});
  std::printf(
      "\nA value is the log of the odds of surviving, and a gain is rows times Gini gain.\n"
      "%sIts accuracy on these passengers is %.4f.\n",
      spinney::tree_text(tree, 0).c_str(),
      spinney::evaluate(spinney::Accuracy{}, tree.predict(passengers.X), passengers.labels));
}

}  // namespace

int main() { return run_example(run); }
