#pragma once

// The steps of training spinney on a workload.

#include <array>
#include <cstddef>
#include <spinney/train.hpp>
#include <vector>

#include "contender.hpp"

namespace bench {

inline constexpr int fifths = 5;

inline spinney::AnyLoss loss_of(const Workload& workload) {
  if (workload.classes == 0) return spinney::SquaredError{};
  if (workload.classes == 2) return spinney::BinaryLogLoss{};
  return spinney::Softmax{workload.classes};
}

inline spinney::Dataset dataset_of(const Workload& workload, const spinney::Execution& execution) {
  return with_matrix(workload.train, [&](const auto& X) {
    return spinney::Dataset(X, workload.train.labels, {.categorical = workload.categorical},
                            execution);
  });
}

inline double test_loss(const Workload& workload, const spinney::Model& model,
                        const spinney::Execution& execution) {
  return with_matrix(workload.test, [&](const auto& X) {
    return test_loss(workload, model.predict(X, {}, execution));
  });
}

/// Validates on every fifth row of `data`, from row `fifth`, and trains on the others.
inline spinney::Model early_stopped(const spinney::Dataset& data, int fifth,
                                    const spinney::AnyLoss& loss,
                                    const spinney::TrainOptions& options,
                                    const spinney::Execution& execution) {
  std::array<std::vector<std::size_t>, 2> rows;
  for (std::size_t row = 0; row < data.rows(); ++row)
    rows[static_cast<int>(row % fifths) == fifth ? 1 : 0].push_back(row);
  return spinney::train(data.subset(rows[0], execution), loss, options,
                        {.validation = data.subset(rows[1], execution)}, execution)
      .model;
}

}  // namespace bench
