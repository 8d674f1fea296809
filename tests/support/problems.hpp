#pragma once

// Seeded training problems: a degenerate table, and any loss under any options.

#include <limits>
#include <spinney/loss/aft.hpp>
#include <spinney/loss/cox.hpp>
#include <spinney/loss/quantiles.hpp>
#include <vector>

#include "support/tables.hpp"

namespace test {

struct Problem {
  Eigen::MatrixXd X;
  Eigen::MatrixXd y;
  DatasetOptions data;
  AnyLoss loss = SquaredError{};
  TrainOptions options;
};

inline double awkward_value(int kind, Random& random) {
  constexpr double largest = std::numeric_limits<double>::max();
  switch (kind) {
    case 0:
      return math::nan;
    case 1:
      return random.one_of({0.0, -0.0, math::nan});
    case 2:
      return random.one_of({-math::infinity, -largest, 0.0, largest, math::infinity, math::nan});
    case 3:  // neighbouring doubles
      return 1 + random.below(4) * 0x1p-52;
    case 4:
      return random.one_of({-1e-36, -5e-324, 0.0, 5e-324, 1e-310, 1e-36});
    default:
      return random.signed_unit() * random.one_of({1e-200, 1.0, 1e200});
  }
}

inline void choose_loss(Problem& problem, const Table& table, Random& random) {
  const Eigen::VectorXd amounts = table.y.array().abs() * random.one_of({1e-3, 1.0, 1e6});
  const Eigen::VectorXd real = table.y * random.one_of({0.0, 1e-12, 1.0, 1.0, 1e12});
  Eigen::VectorXd events = table.classes(2);
  events[0] = 1;
  const Eigen::MatrixXd lives = survival_labels(amounts.array() + 1e-3, events);
  const std::vector<std::pair<AnyLoss, Eigen::MatrixXd>> choices{
      {SquaredError{}, real},
      {AbsoluteError{}, real},
      {Quantile{0.9}, real},
      {Huber{0.5}, real},
      {Poisson{}, amounts.array().floor()},
      {Gamma{}, amounts.array() + 1e-3},
      {Tweedie{1.4}, amounts},
      {BinaryLogLoss{}, table.classes(2)},
      {CrossEntropy{}, table.classes(5) / 4},
      {Softmax{5}, table.classes(4)},
      {OneAgainstAll{3}, table.classes(3)},
      {MultiTarget{2}, real.replicate(1, 2)},
      {MultiTarget{2, Quantile{0.3}}, real * Eigen::RowVector2d{1, -2}},
      {Quantiles{0.1, 0.5, 0.6}, real},
      {Aft{static_cast<AftDistribution>(table.X.cols() % 3), 0.3}, lives},
      {Cox{}, lives},
      {LambdaMart{}, table.classes(4)}};
  std::tie(problem.loss, problem.y) = choices[random.below(static_cast<int>(choices.size()))];
  if (!problem.loss.is_for_groups()) return;
  std::vector<int> sizes;
  for (int left = static_cast<int>(problem.y.rows()); left > 0; left -= sizes.back()) {
    sizes.push_back(1 + random.below(std::min(left, 30)));
  }
  problem.data.group_sizes = sizes;
}

inline TrainOptions random_options(Random& random) {
  TrainOptions options{
      .rounds = random.one_of({0, 1, 3, 5}),
      .learning_rate = random.one_of({0.1, 1.0}),
      .tree = {.max_leaves = random.one_of({2, 9, 300}),
               .max_depth = random.one_of({0, 0, 2}),
               .min_rows = random.one_of({1, 1, 5}),
               .min_hessian = random.one_of({0.0, 1e-3}),
               .min_gain = random.one_of({0.0, 0.0, 0.1}),
               .l2 = random.one_of({0.0, 1.0, 1.0}),
               .l1 = random.one_of({0.0, 0.0, 0.5}),
               .max_step = random.one_of({0.0, 0.7}),
               .path_smoothing = random.one_of({0.0, 0.0, 4.0}),
               .growth = random.one_of({Growth::leaf_wise, Growth::depth_wise}),
               .categorical = {.min_group_rows = random.one_of({1, 100}),
                               .smoothing = random.one_of({0.0, 10.0})}},
      .sampling = {.rows = random.one_of({1.0, 1.0, 1.0, 0.5, 0.01}),
                   .method = random.one_of({RowSampling::by_gradient, RowSampling::uniform}),
                   .features_per_tree = random.one_of({1.0, 1.0, 0.3}),
                   .features_per_node = random.one_of({1.0, 1.0, 0.3})}};
  if (random.chance(0.2)) options.schedule = exponential_decay(0.8);
  if (random.chance(0.2)) options.constraints.decreasing = {0};
  if (random.chance(0.2)) options.constraints.interactions = {{0}};
  options.tree.random_thresholds = random.chance(0.2);
  options.tree.vector_leaves = random.chance(0.4);
  options.fast = random.chance(0.2);
  return options;
}

inline Problem random_problem(int seed) {
  Random random(seed);
  const int rows = random.one_of({1, 2, 7, 65, 65, 300, 300, 1100});
  const Table table =
      random_table(seed, {rows, random.one_of({1, 4, 12}), random.one_of({0, 0, 50})});
  Problem problem{table.X, {}, table.options, SquaredError{}, random_options(random)};
  for (int j = 0; j < table.X.cols(); ++j) {
    if (std::ranges::count(table.options.categorical, j) > 0 || random.chance(0.7)) continue;
    const int kind = random.below(6);
    for (double& x : problem.X.col(j)) x = awkward_value(kind, random);
  }
  choose_loss(problem, table, random);
  problem.data.max_bins = random.one_of({2, 16, 255, 1000});
  problem.data.min_rows_per_bin = random.one_of({1, 3});
  if (random.chance(0.4)) {
    std::vector<double> weights(rows, 1);
    for (int i = 1; i < rows; ++i) weights[i] = random.one_of({0.0, 1e-8, 1.0, 1.0, 1e8});
    problem.data.weights = weights;
  }
  return problem;
}

}  // namespace test
