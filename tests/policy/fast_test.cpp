#include "policy/fast_bits.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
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
  CHECK(fast.trees()[1].nodes[0].unsplit.rows < rows / 4);
  CHECK(evaluate(Rmse{}, fast.predict(X), y) < 1.01 * evaluate(Rmse{}, plain.predict(X), y));

  options.rounds = 2;
  (void)train(data, SquaredError{}, options, saving, {.threads = 1});
  options.rounds = 20;
  CHECK((train(data, SquaredError{}, options, saving).model.forest() == fast.forest()));

  for (double& label : y) label = random.signed_unit();
  options.rounds = 4;
  CHECK(forest_of(data.with_rows(X, y), SquaredError{}, options).trees[3].nodes[0].unsplit.rows ==
        rows);
}

TEST_CASE("on a long table, fast draws a fifth of the rows for the leaves' values", "[policy]") {
  Eigen::MatrixXf X(150'000, 16);
  Random random(3);
  for (float& x : X.reshaped()) x = static_cast<float>(random.below(16));
  const Eigen::VectorXd y = X.col(0).cast<double>() + X.col(1).cast<double>();
  const Forest forest = forest_of(Dataset(X, y), SquaredError{}, {.rounds = 2, .fast = true});
  CHECK(forest.trees[1].nodes[0].unsplit.rows > 28'000);
  CHECK(forest.trees[1].nodes[0].unsplit.rows < 32'000);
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
  const Forest plain = forest_of(classes, Softmax{3}, options);
  options.fast = true;
  const Forest fast = forest_of(classes, Softmax{3}, options);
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
