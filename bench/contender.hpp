#pragma once

#include <Eigen/Core>
#include <functional>
#include <map>
#include <spinney/base/parallel/execution.hpp>
#include <spinney/policy/options.hpp>
#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

struct Trained {
  /// The test predictions after some rounds: rows x outputs.
  std::function<Eigen::MatrixXd(int rounds)> predict;
  /// The model in its library's own format.
  std::function<std::string()> save = {};
};

/// A library in one mode. `train` goes from the matrix in memory to the model, binning included,
/// at rate 0.1, l2 = 1, 255 bins and 20 rows a leaf.
struct Contender {
  std::string name;
  std::function<Trained(const Workload&, int rounds)> train;
};

/// The workload's rounds and leaves take the place of those in `options`.
Contender spinney_contender(const std::string& name, const spinney::Execution& execution,
                            const spinney::TrainOptions& options = {});

/// `auto_train`, which chooses its own rounds.
Contender auto_contender(const spinney::Execution& execution);

/// `parameters` take the place of the common ones. Empty if the library was not found.
std::vector<Contender> lightgbm_contenders(int threads, const std::string& name = "LightGBM",
                                           const std::string& parameters = "");
std::vector<Contender> xgboost_contenders(
    int threads, const std::string& name = "XGBoost",
    const std::map<std::string, std::string>& parameters = {});

/// Log loss, or RMSE for a regression.
double test_loss(const Workload& workload, const Eigen::MatrixXd& predictions);

using RowMajorMatrixXd = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace bench
