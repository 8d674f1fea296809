#include <string>

#include "support/catch.hpp"
#include "support/sparse.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("continuing on the same data gives the bytes of an unbroken run", "[fit]") {
  Table table = table_of_every_storage(1, 1500);
  table.options.weights = table.X.col(1);
  const Eigen::VectorXd y = table.classes(3);
  const auto trained = [&](int rounds) {
    return train(Dataset(table.X, y, table.options), Softmax{3},
                 {.rounds = rounds,
                  .schedule = exponential_decay(0.9),
                  .sampling = {.rows = 0.7, .features_per_tree = 0.8}})
        .model;
  };
  const Model unbroken = trained(7);
  const int first = GENERATE(0, 3);
  table.options.start_from = Model::from_bytes(trained(first).to_bytes());
  CHECK((trained(7 - first).to_bytes() == unbroken.to_bytes()));
}

TEST_CASE("early stopping on new data keeps the old rounds and the best new ones", "[fit]") {
  Table table = random_table(2, {1200});
  const auto part = [&](int index) { return table.X.middleRows(400 * index, 400); };
  const auto labels = [&](int index) { return table.y.segment(400 * index, 400); };
  const Model old =
      train(Dataset(part(0), labels(0), table.options), SquaredError{}, {.rounds = 5}).model;
  const Dataset data(part(1), labels(1), {.start_from = old});
  CHECK(data.schema() == old.schema());
  const Fit fit = train(data, SquaredError{}, {.rounds = 500, .early_stopping = {5}},
                        {.validation = data.with_rows(part(2), labels(2))});
  REQUIRE(fit.stop == Stop::early_stopping);
  CHECK((fit.model.first_rounds(5).forest() == old.forest()));
  CHECK((fit.model.forest() == forest_of(data, SquaredError{}, {.rounds = fit.best_rounds})));
  CHECK(evaluate(Rmse{}, fit.model.predict(part(2)), labels(2)) ==
        fit.history[0].values[fit.best_rounds - 1]);
}

TEST_CASE("a forest, a scaled link and absent entries that are missing all carry over", "[fit]") {
  const Table table = random_table(3, {600, 10, 40});
  const Eigen::VectorXd y = table.classes(2);
  Forest odd = forest_of(Dataset(table.X, y, table.options), Softmax{2}, {.rounds = 6});
  odd.parallel_trees = GENERATE(1, 3);
  odd.averaged = GENERATE(false, true);
  odd.link_scale = 0.7;
  odd.absent_is_missing = true;
  const Model old(odd);
  const auto X = sparse_copy(table.X);
  Booster booster(Dataset(X, y, {.start_from = old}), Softmax{2});
  CHECK(booster.model().predict(X).isApprox(old.predict(X), 1e-14));
  for (int round = 0; round < 5; ++round) booster.step();
  CHECK((booster.scores() == booster.model().predict(X, {.raw = true})));
  CHECK(evaluate(LogLoss{}, booster.model().predict(X), y) <
        evaluate(LogLoss{}, old.predict(X), y));
}

TEST_CASE("a model that does not fit the data or the loss is refused", "[fit]") {
  const Eigen::Matrix2d X = Eigen::Matrix2d::Identity();
  const DatasetOptions named{
      .feature_names = {"a", "b"}, .categories = {{1, {"x", "y"}}}, .class_labels = {"no", "yes"}};
  const Model old = train(Dataset(X, {0, 1}, named), BinaryLogLoss{}, {.rounds = 1}).model;
  const auto check = [&](DatasetOptions options, const AnyLoss& loss, std::string_view cause) {
    options.start_from = old;
    check_error(ErrorCode::invalid_option, {"start_from", cause}, [&] {
      return train(Dataset(X, {0, 1}, options), loss);
    });
  };
  check({}, SquaredError{}, "sigmoid link");
  check({.feature_names = {"b", "a"}}, BinaryLogLoss{}, "\"a\" where the data has column 0 (b)");
  check({.categories = {{1, {"y", "x"}}}}, BinaryLogLoss{}, "other codes");
  check({.class_labels = {"yes", "no"}}, BinaryLogLoss{}, "class labels");
  check({.absent_is_missing = true}, BinaryLogLoss{}, "absent");
  check_error(ErrorCode::invalid_option, {"2 features", "has 1"}, [&] {
    return Dataset(X.col(0), {0, 1}, {.start_from = old});
  });
}

}  // namespace test
