// What each loss learns, and what may go with a loss: offsets, class weights, the caller's g and h.

#include <spinney/explain/audit.hpp>

#include <cmath>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("a leaf is refitted to the quantile of all its rows, under sampling too", "[core]") {
  Table table = table_of_every_storage(1, 2000);
  const Eigen::VectorXd weights = table.X.col(1).array() + 1;
  table.options.weights = weights;
  const double rows = GENERATE(1.0, 0.4);
  Booster booster(Dataset(table.X, table.y, table.options), Quantile{0.8},
                  {.learning_rate = 0.5, .sampling = {.rows = rows}}, {.threads = 3});
  booster.step();
  const Eigen::VectorXd residuals = table.y - booster.scores();
  booster.step();
  const Tree& tree = booster.forest().trees[1];
  REQUIRE(tree.leaves.size() > 5);
  std::vector<std::vector<detail::WeightedValue>> by_leaf(tree.leaves.size());
  for (int i = 0; i < 2000; ++i) {
    by_leaf[tree.leaf_of(table.X.row(i))].push_back({residuals[i], weights[i]});
  }
  for (std::size_t leaf = 0; leaf < by_leaf.size(); ++leaf) {
    CHECK(tree.leaves[leaf].value == 0.5 * detail::weighted_quantile(by_leaf[leaf], 0.8));
  }
  CHECK((booster.scores() == booster.model().predict(table.X)));
}

TEST_CASE("each loss finds its own centre of the labels", "[core]") {
  // For either x, the labels are 1, 2, 3, 4 and 90, times x.
  const Eigen::VectorXd x = Eigen::Vector2d{1, 2}.replicate(100, 1);
  const Eigen::VectorXd y = Eigen::VectorXd{{1, 2, 3, 4, 90}}.replicate(40, 1).cwiseProduct(x);
  const auto check = [&](const AnyLoss& loss, double at_1, double at_2) {
    CAPTURE(loss.name());
    const Model model = train(Dataset(x, y), loss, {.rounds = 300, .learning_rate = 0.5}).model;
    CHECK(model.predict(x)(0) == Approx(at_1).epsilon(1e-4));
    CHECK(model.predict(x)(1) == Approx(at_2).epsilon(1e-4));
  };
  check(AbsoluteError{}, 3, 6);
  check(Quantile{0.7}, 4, 8);
  check(Huber{8}, 4.5, 7);
  check(Poisson{}, 20, 40);
  check(Gamma{}, 20, 40);
  check(Tweedie{}, 20, 40);
  const Model soft = train(Dataset(x, y / 200), CrossEntropy{}, {.learning_rate = 0.5}).model;
  CHECK(soft.predict(x)(1) == Approx(0.2).epsilon(1e-4));
}

TEST_CASE("several targets, or classes against the rest, get the trees that each would alone",
          "[core]") {
  const Table table = random_table(2, {700});
  const Eigen::VectorXd classes = table.classes(3);
  Eigen::MatrixXd tags(700, 3);
  for (int k = 0; k < 3; ++k) tags.col(k) = (classes.array() == k).cast<double>();
  const Eigen::MatrixXd amounts = tags + table.y.replicate(1, 3);
  const auto predictions = [&](const Numbers& y, const AnyLoss& loss) {
    return train(Dataset(table.X, y, table.options), loss, {.rounds = 4}).model.predict(table.X);
  };
  CHECK((predictions(classes, OneAgainstAll{3}) ==
         predictions(tags, MultiTarget{3, BinaryLogLoss{}})));
  for (int k = 0; k < 3; ++k) {
    CHECK((predictions(classes, OneAgainstAll{3}).col(k) ==
           predictions(tags.col(k), BinaryLogLoss{})));
    for (const AnyLoss& each : std::vector<AnyLoss>{SquaredError{}, AbsoluteError{}}) {
      CHECK(
          (predictions(amounts, MultiTarget{3, each}).col(k) == predictions(amounts.col(k), each)));
    }
  }
  const Dataset data(table.X, amounts);
  const Fit fit = train(data, MultiTarget{3}, {.rounds = 2}, {.validation = data});
  CHECK(fit.history[0].values[1] == evaluate(Rmse{}, fit.model.predict(table.X), amounts));
}

TEST_CASE("class weights are weights on the rows", "[core]") {
  Table table = random_table(3);
  const Eigen::VectorXd y = table.classes(3);
  const Dataset plain(table.X, y, table.options);
  table.options.weights = y.array() + 1;
  const Fit fit =
      train(plain, Softmax{3}, {.rounds = 3, .classes = {{1, 2, 3}}}, {.validation = plain});
  CHECK((fit.model.forest() ==
         forest_of(Dataset(table.X, y, table.options), Softmax{3}, {.rounds = 3})));
  CHECK(fit.history[0].values[2] ==
        evaluate(LogLoss{}, fit.model.predict(table.X), y, table.options.weights));

  const Forest balanced = forest_of(Dataset(table.X, y, table.options), Softmax{4},
                                    {.rounds = 0, .classes = {.balanced = true}});
  for (int k = 0; k < 3; ++k) CHECK(balanced.start_scores[k] == Approx(-std::log(3)));
  check_error(ErrorCode::invalid_option, {"a loss with classes"},
              [&] { return train(plain, SquaredError{}, {.classes = {.balanced = true}}); });
}

TEST_CASE("offsets count in training and validation, and stay out of the model", "[core]") {
  const Eigen::VectorXd x = Eigen::Vector2d{0, 1}.replicate(150, 1);
  const Eigen::VectorXd years = Eigen::Vector3d{1, 2, 10}.replicate(100, 1);
  const Eigen::VectorXd claims = years.array() * (3 + 4 * x.array());
  const Eigen::VectorXd offsets = years.array().log();
  const Dataset data(x, claims, {.offsets = offsets});
  const Fit fit = train(data, Poisson{}, {.learning_rate = 0.5},
                        {.validation = data.with_rows(x, claims, {.offsets = offsets})});
  CHECK(fit.model.predict(x, {.offsets = 0})(0) == Approx(3));
  CHECK(fit.model.predict(x, {.offsets = 0})(1) == Approx(7));
  CHECK(fit.history[0].values.back() < 1e-9);
  CHECK(fit.model.apply_link(fit.model.predict(x, {.raw = true}) + offsets).isApprox(claims, 1e-6));

  const Eigen::MatrixXd by_class = years * Eigen::RowVector2d{1, -1};
  Booster classes(Dataset(x, x, {.offsets = by_class}), Softmax{2});
  const Eigen::RowVector2d start(classes.forest().start_scores.data());
  CHECK((classes.scores() == by_class.rowwise() + start));
  constexpr auto code = ErrorCode::invalid_data;
  check_error(code, {"2 offsets each", "3 outputs"},
              [&] { return Booster(Dataset(x, x, {.offsets = by_class}), Softmax{3}); });
  check_error(code, {"300 rows but 2 offsets"}, [&] { return Dataset(x, x, {.offsets = {1, 2}}); });
  check_error(code, {"row 0", "offset -inf"},
              [&] { return Dataset(x, x, {.offsets = x.array().log()}); });
  check_error(code, {"validation rows need offsets"}, [&] {
    return train(data, Poisson{}, {}, {.validation = data.with_rows(x, claims)});
  });
  check_error(ErrorCode::invalid_model, {"offsets"}, [&] {
    return audit_gain(fit.model, {x, claims});
  });
}

TEST_CASE("a step from the caller's gradients is the loss's own step", "[core]") {
  const Table table = random_table(4);
  Eigen::MatrixXd Y(500, 2);
  Y << table.y, table.classes(5);
  const Dataset data(table.X, table.y, table.options);
  struct FromZero {
    [[nodiscard]] double value(double score, double y) const {
      return (score - y) * (score - y) / 2;
    }
    [[nodiscard]] Derivatives derivatives(double score, double y) const { return {score - y, 1}; }
  };
  Booster own(data, OwnGradients{2});
  Booster built_in(data.with_rows(table.X, Y), MultiTarget{2, FromZero{}});
  const Eigen::MatrixXd ones = Eigen::MatrixXd::Ones(500, 2);
  for (int round = 0; round < 3; ++round) {
    own.step(own.scores() - Y, ones);
    built_in.step();
  }
  check_error(ErrorCode::invalid_data, {"500 rows", "2 outputs", "2 x 500"},
              [&] { own.step(ones.transpose(), ones); });
  check_error(ErrorCode::not_finite, {"round 3, row 0"}, [&] { own.step(ones, -ones); });
  check_error(ErrorCode::invalid_option, {"step(gradients, hessians)"}, [&] { own.step(); });
  CHECK((own.forest().trees == built_in.forest().trees));
}

TEST_CASE("a schedule scales each round's learning rate", "[core]") {
  const Eigen::VectorXd x = Eigen::Vector2d{-1, 1}.replicate(30, 1);
  const Model model = train(Dataset(x, x), SquaredError{},
                            {.rounds = 3,
                             .learning_rate = 0.5,
                             .schedule = exponential_decay(0.5, 0.3),
                             .tree = {.l2 = 0}})
                          .model;
  CHECK(model.predict(x)(1) == Approx(1 - 0.5 * 0.75 * 0.85));
  CHECK(audit_gain(model, {x, x}).trees[1].learning_rate == Approx(0.25));
}

}  // namespace test
