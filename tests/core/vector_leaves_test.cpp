#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("a vector leaf is each output's Newton step on all its rows", "[core]") {
  const Table table = table_of_every_storage(1, 1500);
  const Eigen::VectorXd y = table.classes(5);
  const Dataset data(table.X, y, table.options);
  const TrainOptions options{.learning_rate = 0.5,
                             .tree = {.l2 = 2, .vector_leaves = true},
                             .sampling = {.rows = GENERATE(1.0, 0.5)}};
  Booster booster(data, Softmax{5}, options, {.threads = 3});
  booster.watch(data);
  booster.step();
  const Eigen::MatrixXd p = booster.model().predict(table.X);
  booster.step();
  REQUIRE(booster.forest().trees.size() == 2);
  const Tree& tree = booster.forest().trees[1];
  REQUIRE(tree.leaves.size() > 5);

  const auto leaves = std::ssize(tree.leaves);
  Eigen::ArrayXXd G = Eigen::ArrayXXd::Zero(leaves, 5);
  Eigen::ArrayXXd H = G;
  for (int i = 0; i < y.size(); ++i) {
    const int leaf = tree.leaf_of(table.X.row(i));
    G.row(leaf) += p.row(i).array();
    G(leaf, static_cast<int>(y[i])) -= 1;
    H.row(leaf) += 1.25 * p.row(i).array() * (1 - p.row(i).array());
  }
  for (int leaf = 0; leaf < leaves; ++leaf) {
    CHECK(tree.leaves[leaf].hessian == Approx(H.row(leaf).sum()));
    for (int k = 0; k < 5; ++k) {
      CHECK(tree.values_at(~leaf)[k] == Approx(-0.5 * G(leaf, k) / (H(leaf, k) + 2)).margin(1e-7));
    }
  }
  const Model model = booster.model();
  CHECK((booster.scores() == model.predict(table.X, {.raw = true})));
  CHECK(booster.evaluate()[0] == evaluate(LogLoss{}, model.predict(table.X), y));
}

TEST_CASE("vector leaves learn every output, and keep it monotone when asked", "[core]") {
  Eigen::MatrixXd X(600, 2);
  Random random(1);
  for (double& x : X.reshaped()) x = random.below(10);
  const Eigen::MatrixXd Y = X * Eigen::Matrix<double, 2, 3>{{1, 0, -1}, {0, 1, 1}};
  TrainOptions options{.learning_rate = 0.3, .tree = {.vector_leaves = true}};
  CHECK(evaluate(Rmse{}, train(Dataset(X, Y), MultiTarget{3}, options).model.predict(X), Y) < 0.05);

  options.constraints.increasing = {0};
  const Model model = train(Dataset(X, Y), MultiTarget{3}, options).model;
  const Eigen::MatrixXd rise =
      model.predict(Eigen::MatrixXd(X.rowwise() + Eigen::RowVector2d{3, 0})) - model.predict(X);
  CHECK(rise.minCoeff() >= 0);
  CHECK(rise.col(0).mean() > 2);
}

TEST_CASE("rounds of vector leaves resume, and follow or precede ordinary rounds", "[core]") {
  Table table = random_table(2);
  const Eigen::VectorXd y = table.classes(3);
  const Dataset data(table.X, y, table.options);
  const auto rounds = [](int count) {
    return TrainOptions{.rounds = count, .tree = {.vector_leaves = true}};
  };
  const Forest whole = forest_of(data, Softmax{3}, rounds(5));
  const TemporaryFolder folder;
  const Monitor saving{.checkpoint = {folder / "checkpoint"}};
  table.options.start_from = train(data, Softmax{3}, rounds(2), saving).model;
  CHECK((train(data, Softmax{3}, rounds(5), saving).model.forest() == whole));
  CHECK((forest_of(Dataset(table.X, y, table.options), Softmax{3}, rounds(3)) == whole));

  table.options.start_from = train(data, Softmax{3}, {.rounds = 2}).model;
  table.options.start_from = train(Dataset(table.X, y, table.options), Softmax{3}, rounds(2)).model;
  Booster last(Dataset(table.X, y, table.options), Softmax{3});
  last.step();
  CHECK(last.rounds() == 5);
  CHECK(last.forest().trees.size() == 11);
  CHECK((last.scores() == last.model().predict(table.X, {.raw = true})));

  // With one output there is nothing to share.
  const Dataset amounts(table.X, table.y);
  CHECK((forest_of(amounts, SquaredError{}, rounds(2)) ==
         forest_of(amounts, SquaredError{}, {.rounds = 2})));
}

}  // namespace test
