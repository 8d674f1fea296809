#include <spinney/policy/fast.hpp>

#include "policy/fast_bits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/internals.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("fast gives strong trees few rows and weak trees all, whatever the threads", "[policy]") {
  constexpr int rows = 60'000;
  Eigen::MatrixXf X(rows, 40);
  Random random(1);
  for (float& x : X.reshaped()) x = static_cast<float>(random.below(16));
  Eigen::VectorXd y = X.col(0).cast<double>() + X.col(1).cast<double>();
  for (double& label : y) label += random.signed_unit();
  const Dataset data(X, y);
  TrainOptions options{.rounds = 20, .learning_rate = 0.5};  // enough to converge
  const Model plain = train(data, SquaredError{}, options).model;

  options.fast = true;
  const TemporaryFolder folder;
  const Monitor saving{.checkpoint = {folder / "checkpoint"}};
  const Model fast = train(data, SquaredError{}, options, {}, {.threads = 3}).model;
  const auto share_after = [&](std::size_t trees) {
    Forest forest = fast.forest();
    forest.trees.resize(trees);
    return detail::RowBudget(detail::contents_of(data), options)
        .share(forest, 0, {rows / 2.0, rows});
  };
  CHECK(share_after(1) < 0.25);
  CHECK(share_after(20) == 1);
  CHECK_FALSE((fast.trees()[0] == plain.trees()[0]));
  CHECK(evaluate(Rmse{}, fast.predict(X), y) < 1.01 * evaluate(Rmse{}, plain.predict(X), y));

  options.rounds = 2;
  (void)train(data, SquaredError{}, options, saving, {.threads = 1});
  options.rounds = 20;
  CHECK((train(data, SquaredError{}, options, saving).model.forest() == fast.forest()));
}

TEST_CASE("fast solves a sampled tree's leaves on all the rows", "[policy]") {
  Eigen::MatrixXd X(130'000, 16);
  Random random(3);
  for (double& x : X.reshaped()) x = random.chance(0.001) ? math::nan : random.below(16);
  Eigen::VectorXd y(X.rows());
  for (int i = 0; i < y.size(); ++i) y[i] = (X(i, 0) > 5 ? 4 : 0) + random.signed_unit();
  const Dataset data(X, y);
  for (const int leaves : {31, 300}) {
    TrainOptions options{.rounds = 1, .learning_rate = 1, .tree = {.max_leaves = leaves, .l2 = 0}};
    options.fast = true;
    const Tree tree = forest_of(data, SquaredError{}, options).trees[0];
    std::vector<double> totals(tree.leaves.size());
    for (int i = 0; i < y.size(); ++i) totals[tree.leaf_of(X.row(i))] += y[i];
    const std::vector<std::uint64_t> counts = count_by_leaf(tree, X);
    for (std::size_t leaf = 0; leaf < totals.size(); ++leaf) {
      REQUIRE(tree.leaves[leaf].rows == counts[leaf]);
      REQUIRE(tree.leaves[leaf].value ==
              Approx(totals[leaf] / static_cast<double>(counts[leaf])).margin(1e-6));
    }
  }
}

TEST_CASE("on a wide table, fast tries the recent winners and the rest in turn", "[policy]") {
  Eigen::MatrixXf X(1500, 96);
  Random random(2);
  for (float& x : X.reshaped()) x = static_cast<float>(random.below(8));
  const Eigen::VectorXd y = X.col(90).cast<double>();  // its turn comes in round 1
  const Forest forest = forest_of(Dataset(X, y), SquaredError{}, {.rounds = 7, .fast = true});
  CHECK(forest.trees[0].nodes[0].feature != 90);
  for (int round = 1; round < 7; ++round) CHECK(forest.trees[round].nodes[0].feature == 90);
}

TEST_CASE("fast leaves a small table's rows alone, and lets its classes share trees", "[policy]") {
  const Table table = random_table(1);
  const Dataset amounts(table.X, table.y, table.options);
  CHECK((forest_of(amounts, SquaredError{}, {.rounds = 3, .fast = true}) ==
         forest_of(amounts, SquaredError{}, {.rounds = 3})));
  const Dataset classes(table.X, table.classes(3), table.options);
  const Forest shared = forest_of(classes, Softmax{3}, {.rounds = 3, .fast = true});
  CHECK((shared.rounds() == 3 && shared.trees.size() == 5 && shared.trees[4].width() == 3));
  const TrainOptions monotone{.rounds = 3, .constraints = {.increasing = {0}}, .fast = true};
  CHECK_FALSE(forest_of(classes, Softmax{3}, monotone).has_vector_leaves());
}

TEST_CASE("late in a run, fast shrinks the weak values of vector leaves", "[policy]") {
  const Table table = random_table(1);
  const Dataset classes(table.X, table.classes(3), table.options);
  TrainOptions options{.rounds = 13, .learning_rate = 0.5, .tree = {.vector_leaves = true}};
  const OneAgainstAll loss{3};  // whose gradients fast does not round
  const Forest plain = forest_of(classes, loss, options);
  options.fast = true;
  const Forest fast = forest_of(classes, loss, options);
  CHECK((fast.trees[11] == plain.trees[11]));
  const std::vector<double>& whole = plain.trees[12].values;
  const std::vector<double>& shrunk = fast.trees[12].values;
  REQUIRE(shrunk.size() == whole.size());
  CHECK(shrunk != whole);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    CHECK(shrunk[i] * whole[i] >= 0);
    CHECK(std::abs(shrunk[i]) <= std::abs(whole[i]));
  }
}

TEST_CASE("with many classes, fast ends at the loss of plain training", "[policy]") {
  constexpr int classes = 16;
  Random random(4);
  Eigen::MatrixXd X(5000, 6);
  for (double& x : X.reshaped()) x = random.below(8);
  Eigen::VectorXd y(X.rows());
  for (int i = 0; i < y.size(); ++i)
    y[i] =
        (static_cast<int>(X(i, 0) + X(i, 1)) / 4 + 4 * (static_cast<int>(X(i, 2)) / 2)) % classes;
  const Dataset data(X.topRows(3000), y.head(3000));
  const auto loss = [&](bool fast) {
    const Model model = train(data, Softmax{classes}, {.rounds = 20, .fast = fast}).model;
    return evaluate(LogLoss{}, model.predict(X.bottomRows(2000)), y.tail(2000));
  };
  CHECK(loss(true) < 1.05 * loss(false));
}

TEST_CASE("fast keeps its bits", "[policy]") { CHECK(fast_bits({}) == reference_fast_bits); }

}  // namespace test
