#pragma once

// Seeded random tables, with every kind of column.

#include <Eigen/Core>
#include <cstdint>

#include <spinney/train.hpp>
#include <vector>

#include "support/random.hpp"

namespace test {

using namespace spinney;

struct Shape {
  int rows = 500;
  /// Columns that cycle through every kind.
  int mixed = 10;
  /// Further columns that are mostly 0. Some tens of them are stored as lists.
  int rare = 0;
};

struct Table {
  Eigen::MatrixXd X;
  /// A noisy function of the features.
  Eigen::VectorXd y;
  DatasetOptions options;

  /// y cut into classes.
  [[nodiscard]] Eigen::VectorXd classes(int count) const {
    return y.unaryExpr([count](double value) {
      return std::clamp(std::floor(math::product(math::sum(value, 2), count * 0.25)), 0.0,
                        count - 1.0);
    });
  }
};

inline double mixed_value(int kind, Random& random) {
  switch (kind) {
    case 0:
      return random.signed_unit();
    case 1:
      return random.below(4);
    case 2:  // categorical
      return random.chance(0.1) ? math::nan : 3 * random.below(12);
    case 3:
      return random.chance(0.3) ? math::nan : random.signed_unit();
    case 4:
      return random.below(2);
    case 5:
      return random.chance(0.9) ? 0 : random.signed_unit();
    case 6:  // categorical
      return random.below(3);
    case 7:
      return random.chance(0.2) ? math::nan : random.below(6) - 2;
    case 8:
      return random.chance(0.9) ? math::nan : random.below(3);
    default:
      return 7;
  }
}

inline Table random_table(int seed, const Shape& shape = {}) {
  Random random(seed);
  Table table{
      Eigen::MatrixXd(shape.rows, shape.mixed + shape.rare), Eigen::VectorXd::Zero(shape.rows), {}};
  for (int j = 0; j < table.X.cols(); ++j) {
    const bool rare = j >= shape.mixed;
    if (j % 10 == 2 || (j % 10 == 6 && !rare)) table.options.categorical.push_back(j);
    const double effect = random.signed_unit() * (rare ? 4 : 2);
    const bool missing_counts = random.chance(0.5);
    for (int i = 0; i < shape.rows; ++i) {
      double& x = table.X(i, j);
      x = rare && random.chance(0.97) ? 0 : mixed_value(j % (rare ? 5 : 10), random);
      const bool counts =
          math::is_nan(x) ? missing_counts : x > 0.1 && static_cast<int>(x) % 4 != 2;
      if (counts) table.y[i] += effect;
    }
  }
  double total = 0;
  for (double& y : table.y) total += y += random.signed_unit();  // all these sums are exact
  table.y.array() -= std::floor(total / static_cast<double>(table.y.size()));
  return table;
}

inline Forest forest_of(const Dataset& data, const AnyLoss& loss, const TrainOptions& options,
                        const Execution& execution = {}) {
  return train(data, loss, options, execution).model.forest();
}

/// Few-valued columns that share a byte, columns of over 256 bins, and lists.
inline Table table_of_every_storage(int seed, int rows) {
  Table table = random_table(seed, {rows, 20, 120});
  table.options.max_bins = 400;
  return table;
}

/// The rows of X that reach each leaf, by the plain walk.
inline std::vector<std::uint64_t> count_by_leaf(const Tree& tree, const Eigen::MatrixXd& X) {
  std::vector<std::uint64_t> counts(tree.leaves.size());
  for (int i = 0; i < X.rows(); ++i) ++counts[tree.leaf_of(X.row(i))];
  return counts;
}

}  // namespace test
