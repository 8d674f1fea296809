#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Features in `dense` or, if that is empty, in `sparse`.
struct Rows {
  Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> dense;
  Eigen::SparseMatrix<float, Eigen::RowMajor> sparse;
  std::vector<float> labels;
  /// These may be empty.
  std::vector<float> weights = {};
  std::vector<double> offsets = {};
  std::vector<int> group_sizes = {};

  [[nodiscard]] bool is_sparse() const { return dense.size() == 0; }
  [[nodiscard]] int rows() const { return static_cast<int>(labels.size()); }
  [[nodiscard]] int features() const {
    return static_cast<int>(is_sparse() ? sparse.cols() : dense.cols());
  }
};

template <class Use>
auto with_matrix(const Rows& rows, const Use& use) {
  return rows.is_sparse() ? use(rows.sparse) : use(rows.dense);
}

struct Workload {
  Rows train;
  Rows test;
  /// 0 for a regression.
  int classes = 2;
  std::vector<int> categorical;
  int rounds = 100;
  int leaves = 31;
  /// For LightGBM: the factor on the learning rate after each round.
  double decay = 1;

  [[nodiscard]] int outputs() const { return classes > 2 ? classes : 1; }
};

/// letter, adult, diamonds, flights, fashion, dense31, dense255 and sparse.
const std::vector<std::string>& workload_names();

/// One of those or trees1000. Nothing, after saying why, if its files are not on this machine.
std::optional<Workload> load_workload(const std::string& name);

/// Normal features. With more than 2 classes, each has its own rotation of the features.
Workload generate_dense(int rows, int features, int classes = 2);

/// The same, with four more features of so many categories, each of which has its own effect.
Workload generate_categorical(int rows, int categories);

/// Each row adds 1 at 50 columns, with the low columns far likelier.
Workload generate_sparse(int rows, int features);

}  // namespace bench
