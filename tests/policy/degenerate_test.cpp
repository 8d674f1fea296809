// Legal data at the edge: nothing to learn, or so much that leaf values could explode.

#include <cmath>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("a hundred small classes stay finite, and by default beat the constant model",
          "[policy]") {
  Random random(1);
  Eigen::MatrixXd X(1600, 8);
  Eigen::VectorXd y(1600);
  Eigen::MatrixXd centres(100, 8);
  for (double& x : centres.reshaped()) x = random.signed_unit();
  for (int i = 0; i < X.rows(); ++i) {
    y[i] = i % 100;
    for (int j = 0; j < X.cols(); ++j) X(i, j) = centres(i % 100, j) + random.signed_unit();
  }
  const double l2 = GENERATE(1.0, 0.0);
  const double rate = GENERATE(0.1, 1.0);
  CAPTURE(l2, rate);
  const TrainOptions options{
      .rounds = trials(30), .learning_rate = rate, .tree = {.min_rows = 5, .l2 = l2}};
  CHECK(train(Dataset(X, y), OneAgainstAll{100}, options)
            .model.predict(X, {.raw = true})
            .allFinite());
  const Eigen::MatrixXd p = train(Dataset(X, y), Softmax{100}, options).model.predict(X);
  REQUIRE(p.allFinite());
  CHECK((p.rowwise().sum().array() - 1).abs().maxCoeff() < 1e-12);
  CHECK(evaluate(LogLoss{}, p, y) < (l2 == 1 ? std::log(100) : math::infinity));
}

TEST_CASE("separable data stays finite for 2,000 rounds", "[policy]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(120, -1, 1);
  const Eigen::VectorXd y = (x.array() > 0).cast<double>();
  const TreeOptions tree = GENERATE(TreeOptions{}, TreeOptions{.min_hessian = 0, .l2 = 0});
  const Model model =
      train(Dataset(x, y), BinaryLogLoss{}, {.rounds = 2000, .learning_rate = 1, .tree = tree})
          .model;
  CHECK(model.predict(x, {.raw = true}).allFinite());
  CHECK(evaluate(LogLoss{}, model.predict(x), y) < 1e-3);
}

TEST_CASE("labels from 0 to 1e9 stay finite, and by default beat the constant model", "[policy]") {
  Random random(1);
  Eigen::MatrixXd X(20'000, 2);
  Eigen::VectorXd y(X.rows());
  const bool few_are_huge = GENERATE(false, true);
  for (int i = 0; i < X.rows(); ++i) {
    X.row(i) << random.unit(), random.unit();
    y[i] = few_are_huge ? (X(i, 0) > 0.999 ? 1e9 : random.below(3))
                        : std::floor(std::pow(1e9, X(i, 0))) - 1;
  }
  for (const AnyLoss& loss : std::vector<AnyLoss>{Poisson{}, Tweedie{}, Gamma{}}) {
    if (loss.name() == "gamma") y.array() += 1e-3;
    const Dataset data(X, y);
    const double constant =
        evaluate(loss.metric(), Eigen::VectorXd::Constant(y.size(), y.mean()), y);
    for (const TrainOptions& options :
         {TrainOptions{}, {.learning_rate = 1, .tree = {.min_rows_by_hessian = false, .l2 = 0}}}) {
      CAPTURE(few_are_huge, loss.name(), options.learning_rate);
      const Eigen::MatrixXd means = train(data, loss, options).model.predict(X);
      REQUIRE(means.allFinite());
      CHECK(evaluate(loss.metric(), means, y) < constant);
    }
  }
}

TEST_CASE("a class that training lacks still has an output and a finite loss", "[policy]") {
  const Table table = random_table(1);
  const Eigen::VectorXd y = table.classes(3).unaryExpr([](double k) { return k == 2 ? 3 : k; });
  const Dataset data(table.X, y);
  const Fit fit = train(data, Softmax{4}, {.rounds = 10},
                        {.validation = data.with_rows(table.X.topRows(3), {0, 2, 3})});
  const Eigen::MatrixXd p = fit.model.predict(table.X);
  REQUIRE(p.cols() == 4);
  CHECK(p.col(2).maxCoeff() < 1e-9);
  CHECK(math::is_finite(fit.history[0].values.back()));
}

TEST_CASE("with nothing to split, the model is the weighted mean or prior", "[policy]") {
  Eigen::MatrixXd X(90, 3);
  X << Eigen::VectorXd::Constant(90, 7), Eigen::MatrixXd::Constant(90, 2, math::nan);
  const Dataset data(X, Eigen::Vector3d{0, 1, 1}.replicate(30, 1),
                     {.categorical = {2}, .weights = Eigen::Vector3d{1, 2, 1}.replicate(30, 1)});
  for (const Model& model : {train(data, SquaredError{}).model, train(data, BinaryLogLoss{}).model,
                             train(data, Softmax{2}).model}) {
    const Model loaded = Model::from_bytes(model.to_bytes());
    CHECK(loaded.predict(X)(0, loaded.outputs() - 1) == Approx(0.75).epsilon(1e-14));
  }
}

TEST_CASE("one row, a constant label and no rounds are all legal", "[policy]") {
  const Eigen::MatrixXd one{{1, 2}};
  CHECK(train(Dataset(one, {5}), SquaredError{}).model.predict(one)(0) == 5);
  CHECK(train(Dataset(one, {1}), BinaryLogLoss{}).model.predict(one)(0) == Approx(1));

  const Table table = random_table(1);
  const Dataset constant(table.X, Eigen::VectorXd::Constant(500, 0.1));
  const Model flat = train(constant, SquaredError{}, {.rounds = 3}).model;
  for (const Tree& tree : flat.trees()) CHECK(tree.leaves.size() == 1);
  CHECK(flat.predict(table.X)(0) == Approx(0.1).epsilon(1e-12));
  CHECK(train(Dataset(table.X, table.y), SquaredError{}, {.rounds = 0}).model.predict(table.X)(0) ==
        Approx(table.y.mean()));
}

TEST_CASE("a column of 0 and NaN is learned, among constant ones", "[policy]") {
  Eigen::MatrixXd X = Eigen::MatrixXd::Ones(200, 21);
  X.col(13) = Eigen::Vector2d{0, math::nan}.replicate(100, 1);
  const Eigen::VectorXd y = Eigen::Vector2d{0, 1}.replicate(100, 1);
  const double share = GENERATE(1.0, 0.1);
  const TrainOptions options{.sampling = {.features_per_tree = share, .features_per_node = share}};
  CHECK(
      (train(Dataset(X, y), BinaryLogLoss{}, options).model.predict_class(X).cast<double>() == y));
}

}  // namespace test
