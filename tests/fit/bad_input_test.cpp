#include <Eigen/SparseCore>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("rows of weight 0 leave no trace, even in the bins", "[fit]") {
  Table table = random_table(1, {100, 10});
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(100);
  std::vector<int> kept;
  for (int i = 0; i < 100; ++i) {
    if (i % 10 != 3) {
      kept.push_back(i);
    } else {
      weights[i] = 0;
      table.X.row(i).setConstant(50'000);
    }
  }
  const Dataset without(Eigen::MatrixXd(table.X(kept, Eigen::indexing::all)), table.y(kept),
                        table.options);
  table.options.weights = weights;
  const Dataset with(table.X, table.y, table.options);
  CHECK(std::ranges::equal(with.bins(), without.bins()));
  CHECK((forest_of(with, SquaredError{}, {.tree = {.min_rows = 5}}) ==
         forest_of(without, SquaredError{}, {.tree = {.min_rows = 5}})));
}

TEST_CASE("bad labels and weights are refused with their row, in training and validation",
          "[fit]") {
  const Eigen::Vector3d x{1, 2, 3};
  const Dataset good(x, {0, 1, 2});
  const auto check = [&](const Numbers& y, const Numbers& weights,
                         std::initializer_list<std::string_view> parts) {
    check_error(ErrorCode::invalid_data, parts,
                [&] { return train(Dataset(x, y, {.weights = weights}), Softmax{3}); });
    check_error(ErrorCode::invalid_data, parts, [&] {
      return train(good, Softmax{3}, {}, {.validation = good.with_rows(x, y, {weights})});
    });
  };
  check({0, math::nan, 2}, {}, {"row 1", "label nan"});
  check({0, 1, math::infinity}, {}, {"row 2", "label inf"});
  check({0, 1.5, 2}, {}, {"row 1", "whole number from 0 to 2", "1.5"});
  check({0, 1, 3}, {0, 1, 1}, {"row 2", "not 3"});
  check({-1, 1, 2}, {}, {"row 0", "not -1"});
  check({0, 1, 2}, {1, -2, 1}, {"row 1", "negative"});
  check({0, 1, 2}, {1, 1, math::nan}, {"row 2", "weight nan"});
  check({0, 1, 2}, {0, 0, 0}, {"all weights are 0"});
  check({0, 1}, {}, {"3 rows but 2 labels"});
  check({0, 1, 2}, {1}, {"3 rows but 1 weights"});
  check_error(ErrorCode::invalid_data, {"row 2", "0 or 1"},
              [&] { return train(good, BinaryLogLoss{}); });
}

TEST_CASE("data of an unusable shape is refused", "[fit]") {
  constexpr auto code = ErrorCode::invalid_data;
  const Eigen::MatrixXd X = Eigen::MatrixXd::Ones(2, 2);
  check_error(code, {"no rows"}, [] { return Dataset(Eigen::MatrixXd(0, 2), {}); });
  check_error(code, {"no features"}, [] { return Dataset(Eigen::MatrixXd(2, 0), {1, 2}); });
  check_error(code, {"weights", "2 x 2"}, [&] { return Dataset(X, {1, 2}, {.weights = X}); });
  check_error(code, {"2 labels each", "MultiTarget"},
              [&] { return train(Dataset(X, X), SquaredError{}); });
  check_error(code, {"2 features", "have 1"}, [&] {
    return Dataset(X, {1, 2}).with_rows(Eigen::MatrixXd(2, 1), {1, 2});
  });
  check_error(code, {"with_rows"}, [&] {
    return train(Dataset(X, {1, 2}), SquaredError{}, {}, {.validation = Dataset(X, {1, 2})});
  });
  check_error(code, {"2000000000 features", "limit"}, [] {
    return Dataset(Eigen::SparseMatrix<float, Eigen::RowMajor>(1, 2'000'000'000), {1});
  });
}

TEST_CASE("a bad option is refused by name", "[fit]") {
  const Eigen::MatrixXd X = Eigen::MatrixXd::Ones(2, 2);
  const auto check = [&](std::string_view name, const TrainOptions& options,
                         const DatasetOptions& of_data = {}) {
    check_error(ErrorCode::invalid_option, {name}, [&] {
      return train(Dataset(X, {0, 1}, of_data), BinaryLogLoss{}, options);
    });
  };
  check("rounds", {.rounds = -1});
  check("learning_rate", {.learning_rate = 0});
  check("learning_rate", {.learning_rate = math::nan});
  check("tree.max_leaves", {.tree = {.max_leaves = 1}});
  check("tree.max_depth", {.tree = {.max_depth = -1}});
  check("tree.min_rows", {.tree = {.min_rows = 0}});
  check("tree.min_hessian", {.tree = {.min_hessian = -1}});
  check("tree.min_gain", {.tree = {.min_gain = math::infinity}});
  check("tree.l2", {.tree = {.l2 = -1}});
  check("tree.l1", {.tree = {.l1 = math::nan}});
  check("tree.max_step", {.tree = {.max_step = -1}});
  check("tree.categorical.smoothing", {.tree = {.categorical = {.smoothing = -1}}});
  check("sampling.rows", {.sampling = {.rows = 0}});
  check("sampling.rows", {.sampling = {.rows = 1.5}});
  check("sampling.features_per_tree", {.sampling = {.features_per_tree = 0}});
  check("sampling.features_per_node", {.sampling = {.features_per_node = 2}});
  check("tree.path_smoothing", {.tree = {.path_smoothing = -1}});
  check("schedule, in round 2,", {.schedule = [](int round) { return 2 - round; }});
  check("increasing names column 2", {.constraints = {.increasing = {2}}});
  check("also increasing", {.constraints = {.increasing = {1}, .decreasing = {1}}});
  check("categorical and so", {.constraints = {.decreasing = {1}}}, {.categorical = {1}});
  check("interactions names column -1", {.constraints = {.interactions = {{0, -1}}}});
  check("classes.weights has 3", {.classes = {.weights = {1, 2, 3}}});
  check("classes.weights must", {.classes = {.weights = {1, 0}}});
  check("min_change", {.early_stopping = {.min_change = -1}});
  check("early_stopping needs a validation set", {.early_stopping = {.patience = 3}});
  check("max_bins", {}, {.max_bins = 1});
  check("max_bins", {}, {.max_bins = 65536});
  check("min_rows_per_bin", {}, {.min_rows_per_bin = 0});
  check("categorical names column 2", {}, {.categorical = {2}});
  check("categorical names column -1", {}, {.categorical = {-1}});
  check("feature_names has 1 names", {}, {.feature_names = {"a"}});
  check("\"a\" twice", {}, {.feature_names = {"a", "a"}});
  check("class_labels has 3", {}, {.class_labels = {"a", "b", "c"}});
}

}  // namespace test
