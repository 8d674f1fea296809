#pragma once

// The example data, as the worked examples use it.

#include <array>
#include <spinney/spinney.hpp>

#include "cli/labelled.hpp"

namespace test {

using namespace spinney;

struct Iris {
  cli::CsvFile train_file{SPINNEY_EXAMPLE_DATA "/iris_train.csv"};
  Schema schema{cli::infer_features(train_file, std::array<std::string, 1>{"species"}),
                cli::infer_classes(train_file, 4)};
  cli::Rows training = cli::read_rows(train_file, schema, "species", "");
  cli::Rows held_out =
      cli::read_rows(cli::CsvFile(SPINNEY_EXAMPLE_DATA "/iris_test.csv"), schema, "species", "");

  [[nodiscard]] Fit fit(int min_rows_per_bin = 3) const {
    DatasetOptions options = cli::dataset_options(schema);
    options.min_rows_per_bin = min_rows_per_bin;
    const Dataset data(training.X, training.labels, options);
    return train(data, Softmax{3},
                 {.rounds = 2, .learning_rate = 1, .tree = {.max_leaves = 2, .l2 = 0}},
                 {.validation = data.with_rows(held_out.X, held_out.labels),
                  .metrics = {LogLoss{}, Accuracy{}}});
  }
};

/// With a bin for every distinct value.
inline Dataset titanic() {
  const Schema schema{{{"Sex", true, {"female", "male"}}, {"Pclass"}, {"Fare"}, {"Age"}},
                      {"0", "1"}};
  const cli::Rows rows =
      cli::read_rows(cli::CsvFile(SPINNEY_EXAMPLE_DATA "/titanic.csv"), schema, "Survived", "");
  DatasetOptions options = cli::dataset_options(schema);
  options.max_bins = 1000;
  options.min_rows_per_bin = 1;
  return {rows.X, rows.labels, options};
}

}  // namespace test
