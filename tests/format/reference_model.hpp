#pragma once

#include "support/tables.hpp"

namespace test {

/// Training that touches every step whose rounding could differ between builds or machines.
/// tests/format/version1.spinney is this model, saved.
inline Model reference_model(const Execution& execution = {}) {
  Table table = table_of_every_storage(7, 2500);
  Random random(7);
  std::vector<double> weights(table.y.size());
  for (double& weight : weights) weight = math::quotient(1 + random.below(20), 7);
  table.options.weights = weights;
  table.options.class_labels = {"low", "middle", "high"};
  table.options.categories[6] = {"red", "green", "blue"};
  const TrainOptions options{.rounds = 8,
                             .learning_rate = 0.3,
                             .tree = {.max_leaves = 9, .l1 = 0.1, .max_step = 1.3},
                             .sampling = {.rows = 0.7}};
  return train(Dataset(table.X, table.classes(3), table.options, execution), Softmax{3}, options,
               execution)
      .model;
}

}  // namespace test
