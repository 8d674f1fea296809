// What the defaults must get right, however the table is weighted, scaled or unbalanced.

#include <spinney/spinney.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {
namespace {

template <class Cell>
Eigen::MatrixXd by_formula(int rows, int columns, const Cell& cell) {
  Eigen::MatrixXd table(rows, columns);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) table(i, j) = static_cast<double>(cell(i, j));
  }
  return table;
}

double predicted_at(const Model& model, double x) {
  return model.predict(Eigen::MatrixXd::Constant(1, 1, x))(0, 0);
}

}  // namespace

TEST_CASE("an option that is given is used as it is, even at its default", "[policy]") {
  const Eigen::VectorXd x = by_formula(1000, 1, [](auto i, int) { return i % 2; });
  const auto at_one = [&](double weight, const TreeOptions& tree) {
    const Dataset data(x, x, {.weights = std::vector<double>(1000, weight)});
    return predicted_at(train(data, BinaryLogLoss{}, {.tree = tree}).model, 1);
  };
  CHECK(at_one(1e-3, {}) > 0.999);
  CHECK(at_one(1e-3, {.l2 = 1}) == Approx(0.805).margin(1e-3));
  CHECK(at_one(1e-6, {.min_hessian = 1e-3}) == 0.5);
}

TEST_CASE("validation rows get the class weights of the training rows", "[policy]") {
  const Eigen::MatrixXd X = by_formula(4000, 3, [](auto i, int j) {
    return std::array{i * i % 997, i * i * i % 991, i % 2}[j];
  });
  const Eigen::VectorXd y = by_formula(
      4000, 1, [](auto i, int) { return i * i * i * i % 983 % (i % 2 == 1 ? 10 : 50) == 0; });
  const Dataset data(X.topRows(2000), y.head(2000));
  const Fit fit =
      train(data, BinaryLogLoss{},
            {.rounds = 1000, .classes = {.balanced = true}, .early_stopping = {.patience = 20}},
            {.validation = data.with_rows(X.bottomRows(2000), y.tail(2000))});
  const double share = y.head(2000).mean();
  const Eigen::VectorXd weights =
      y.tail(2000).array() / share + (1 - y.tail(2000).array()) / (1 - share);
  const double loss =
      evaluate(LogLoss{}, fit.model.predict(X.bottomRows(2000)), y.tail(2000), weights);
  CHECK(loss == Approx(fit.history[0].values[fit.best_rounds - 1]));
  CHECK(loss < 0.7);
}

TEST_CASE("shared trees find a rare class", "[policy]") {
  const Eigen::MatrixXd X = by_formula(40'000, 6, [](auto i, int j) {
    return i * std::array{37, 53, 71, 19, 43, 29}[j] % std::array{101, 103, 107, 109, 113, 127}[j];
  });
  const Eigen::VectorXd y = by_formula(40'000, 1, [&](auto i, int) {
    if (X(i, 1) < 5 && X(i, 2) < 5) return std::int64_t{10};
    return i % 3 == 0 ? i * i % 1009 % 10 : 10 * static_cast<std::int64_t>(X(i, 0)) / 101;
  });
  const Dataset data(X.topRows(10'000), y.head(10'000));
  const Model model = train(data, Softmax{11}, {.rounds = 60, .fast = true}).model;
  const Eigen::ArrayXi found = model.predict_class(X.bottomRows(30'000));
  const auto is_rare = y.tail(30'000).array() == 10;
  CHECK((is_rare && found == 10).count() >= is_rare.count() * 9 / 10);
}

TEST_CASE("the units of one target do not decide how well another is learned", "[policy]") {
  const Eigen::MatrixXd X =
      by_formula(2000, 2, [](auto i, int j) { return j == 0 ? i % 50 : i / 50; });
  Random random(GENERATE(1, 2));
  Eigen::MatrixXd y = X.array().sin();
  y.col(0) *= std::pow(10, 3 + random.below(9));
  y.col(1) *= std::pow(10, -random.below(9));
  for (const TrainOptions& options :
       {TrainOptions{.fast = true}, TrainOptions{.tree = {.vector_leaves = true}}}) {
    const Eigen::MatrixXd errors =
        train(Dataset(X, y), MultiTarget{2}, options).model.predict(X) - y;
    for (int k = 0; k < 2; ++k) CHECK(errors.col(k).norm() < 0.05 * y.col(k).norm());
  }
}

TEST_CASE("an outer quantile does not land on one wild label", "[policy]") {
  const double sign = GENERATE(1, -1);
  const double level = GENERATE(0.95, 0.99);
  const Eigen::VectorXd x = by_formula(1000, 1, [](auto i, int) { return i; });
  const Eigen::VectorXd y = by_formula(
      1000, 1, [&](auto i, int) { return sign * (i == 500 ? 1e6 : static_cast<int>(i % 11)); });
  const Model model = train(Dataset(x, y), Quantile{sign > 0 ? level : 1 - level}).model;
  CHECK((sign * model.predict(x)).maxCoeff() < 20);
}

TEST_CASE("the size of one wild label changes no median", "[policy]") {
  const Eigen::VectorXd x = by_formula(1000, 1, [](auto i, int) { return i % 50; });
  Eigen::VectorXd y = by_formula(1000, 1, [](auto i, int) { return i % 50 / 5 * 10 + i % 3; });
  const auto predictions = [&](double wild) {
    y[500] = wild;
    return train(Dataset(x, y), AbsoluteError{}, {.rounds = 30}).model.predict(x);
  };
  CHECK((predictions(1e7) - predictions(1e12)).cwiseAbs().maxCoeff() < 1e-3);
}

TEST_CASE("no quantile is negative unless a label is", "[policy]") {
  const Eigen::VectorXd x = by_formula(1000, 1, [](auto i, int) { return i; });
  Eigen::VectorXd y = by_formula(1000, 1, [](auto i, int) { return i * i % 11 * (i / 100); });
  const Model model = train(Dataset(x, y), Quantile{0.05}).model;
  CHECK((model.forest().floor == 0 && model.predict(x).minCoeff() == 0));
  y.array() -= 1;
  CHECK(train(Dataset(x, y, {.start_from = model}), Quantile{0.05}).model.predict(x).minCoeff() <
        0);
}

TEST_CASE("a missing value that training never met goes with most of the weight", "[policy]") {
  const double shift = GENERATE(0, -100);
  const Eigen::VectorXd x =
      by_formula(1000, 1, [&](auto i, int) { return shift + 20 + static_cast<int>(i % 50); });
  const Eigen::VectorXd y = 10 * (x.array() < shift + 25).cast<double>();
  const Dataset data(x, y);
  CHECK(predicted_at(train(data, SquaredError{}).model, math::nan) == Approx(0).margin(1e-3));
  const TrainOptions sampled{.sampling = {.rows = 0.3}};
  CHECK(predicted_at(train(data, SquaredError{}, sampled).model, math::nan) ==
        Approx(0).margin(0.05));
  const Dataset weighted(x, y, {.weights = 1 + 10 * y.array()});
  CHECK(predicted_at(train(weighted, SquaredError{}).model, math::nan) == Approx(10).margin(1e-3));
  CHECK(predicted_at(grow_decision_tree(Dataset(x, y / 10)), math::nan) < 0.01);

  // Validation sends it the same way.
  const Eigen::VectorXd missing = Eigen::VectorXd::Constant(1, math::nan);
  const Monitor monitor{.validation = data.with_rows(missing, Eigen::VectorXd::Zero(1))};
  CHECK(train(data, SquaredError{}, {}, monitor).history[0].values.back() < 1e-3);
}

TEST_CASE("a missing or unknown category goes with most of the weight", "[policy]") {
  const int common = GENERATE(0, 1, 2);
  const Eigen::VectorXd x =
      by_formula(900, 1, [&](auto i, int) { return i % 9 < 3 ? i % 3 : common; });
  const Eigen::VectorXd y = 10 * x;
  const Model model = train(Dataset(x, y, {.categorical = {0}}), SquaredError{}).model;
  CHECK((model.predict(x) - y).cwiseAbs().maxCoeff() < 0.01);
  for (const double other : {math::nan, 7.0})
    CHECK(predicted_at(model, other) == Approx(10 * common).margin(0.01));
}

TEST_CASE("missing values get a bin even if the sample for the bins lacks them", "[policy]") {
  Eigen::VectorXd x = by_formula(2'000'000, 1, [](auto i, int) { return i % 2; });
  x[777'777] = math::nan;
  CHECK(Dataset(x, Eigen::VectorXd::Zero(x.size())).bins()[0].has_missing);
}

TEST_CASE("by default, every category that could be learned gets a bin", "[policy]") {
  const Eigen::VectorXd x =
      by_formula(100'000, 1, [](auto i, int) { return i < 6000 ? 1 + i % 300 : 0; });
  CHECK(Dataset(x, x, {.categorical = {0}}).bins()[0].codes.size() == 301);
}

}  // namespace test
