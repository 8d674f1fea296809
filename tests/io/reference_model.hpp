#pragma once

#include <spinney/io/native.hpp>
#include <string>

#include "support/tables.hpp"

namespace test {

/// Short runs of the other losses and options, as a checksum of each model and its curve.
inline std::string other_checksums(const Execution& execution) {
  Table table = random_table(8, {600});
  table.options.weights = table.X.col(1).array() + 0.3;
  table.options.group_sizes = std::vector<int>(40, 15);
  const Dataset data(table.X, table.classes(4).array() + 1, table.options, execution);
  const TrainOptions options{.rounds = 4,
                             .schedule = exponential_decay(0.9),
                             .tree = {.path_smoothing = 3},
                             .sampling = {0.9, RowSampling::uniform, 0.9, 0.9},
                             .constraints = {.increasing = {0}}};
  std::string checksums;
  for (const AnyLoss& loss : std::vector<AnyLoss>{Quantile{0.3}, Huber{0.7}, Poisson{}, Gamma{},
                                                  Tweedie{1.3}, OneAgainstAll{5}, LambdaMart{}}) {
    const Fit fit = train(data, loss, options, {.validation = data}, execution);
    const std::string bytes = detail::native::write(fit.model.forest());
    checksums += detail::concat(detail::crc32(bytes), ":", fit.history[0].values.back(), " ");
  }
  return checksums;
}

/// Training that touches every step whose rounding could differ between builds or machines.
/// tests/io/reference.spinney is this model, saved.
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
  Forest forest = forest_of(Dataset(table.X, table.classes(3), table.options, execution),
                            Softmax{3}, options, execution);
  forest.attributes["others"] = other_checksums(execution);
  return Model(std::move(forest));
}

}  // namespace test
