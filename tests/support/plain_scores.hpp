#pragma once

#include <Eigen/Core>
#include <spinney/model/forest.hpp>

#include "support/random.hpp"

namespace test {

using namespace spinney;

template <class Real>
using RowsOf = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Raw scores from the plain walk.
template <class Matrix>
Eigen::MatrixXd plain_scores(const Forest& forest, const Matrix& X, std::size_t rounds) {
  Eigen::MatrixXd scores = Eigen::MatrixXd::Zero(X.rows(), static_cast<int>(forest.outputs()));
  RowsOf<double> columns(X.rows(), forest.columns());
  columns.leftCols(X.cols()) = X.template cast<double>();
  for (int i = 0; i < X.rows(); ++i) detail::derive_row(forest.derived, X.cols(), &columns(i, 0));
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    if ((forest.places.empty() ? t / forest.trees_per_round() : forest.places[t].round) >= rounds)
      break;
    const Tree& tree = forest.trees[t];
    for (int i = 0; i < X.rows(); ++i) {
      auto k = static_cast<int>(forest.output_of(t));
      for (const double value : tree.values_at(~tree.leaf_of(columns.row(i))))
        scores(i, k++) += value;
    }
  }
  return scores;
}

/// Values at, beside, between and beyond the thresholds and categories of `random_tree`.
inline RowsOf<double> probes(int rows, int features = 5, int values = 8) {
  Random random(rows);
  RowsOf<double> X(rows, features);
  for (double& x : X.reshaped()) {
    x = random.below(2 * values) / 2.0 - 2;
    if (random.chance(0.2))
      x *= 1 + random.one_of({-0x1p-53, 0x1p-52, -0x1p-25, -0x1p-24, 0x1p-23});
    if (random.chance(0.8)) continue;
    x = random.one_of({0.0, -0.0, 0x1p-120, -0x1p-120, -0x1p-150, double{zero_limit}, 2e-35,
                       math::nan, -math::nan, math::infinity, -math::infinity, 0x1p40, 1e300,
                       -1e300});
  }
  return X;
}

}  // namespace test
