#pragma once

#include <Eigen/SparseCore>

namespace test {

/// Keeps NaN and tiny values, and is left uncompressed.
inline Eigen::SparseMatrix<double> sparse_copy(const Eigen::MatrixXd& X) {
  Eigen::SparseMatrix<double> sparse(X.rows(), X.cols());
  sparse.reserve(Eigen::VectorXi::Constant(X.cols(), static_cast<int>(X.rows())));
  for (int j = 0; j < X.cols(); ++j) {
    for (int i = 0; i < X.rows(); ++i) {
      if (X(i, j) != 0) sparse.insert(i, j) = X(i, j);
    }
  }
  return sparse;
}

}  // namespace test
