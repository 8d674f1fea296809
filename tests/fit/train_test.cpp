#include <memory>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// A metric that follows a script.
struct Scripted {
  static constexpr std::string_view name = "scripted";
  bool higher_is_better;
  std::vector<double> curve;
  std::shared_ptr<std::size_t> calls = std::make_shared<std::size_t>();

  [[nodiscard]] double of_all(const Predictions& /*p*/, const Targets& /*targets*/) const {
    return curve[(*calls)++];
  }
};

}  // namespace

TEST_CASE("early stopping keeps the rounds up to the first best", "[fit]") {
  const Table table = random_table(1, {200});
  const Dataset data(table.X, table.classes(3));
  const bool rises = GENERATE(false, true);
  const auto check = [&](std::vector<double> curve, int patience, int best, std::size_t ran,
                         Stop stop) {
    for (double& value : curve) value = rises ? -value : value;
    const Fit fit = train(data, Softmax{3}, {.rounds = 5, .early_stopping = {patience}},
                          {.validation = data, .metrics = {Scripted{rises, curve}, LogLoss{}}});
    CHECK(fit.best_rounds == best);
    CHECK(fit.history[0].values.size() == ran);
    CHECK(fit.stop == stop);
    CHECK((fit.model.forest() == forest_of(data, Softmax{3}, {.rounds = patience > 0 ? best : 5})));
  };
  check({1, 2, 3, 4, 5}, 2, 1, 3, Stop::early_stopping);
  check({3, 2, 4, 5, 0}, 2, 2, 4, Stop::early_stopping);
  check({5, 6, 3, 4, 1}, 2, 5, 5, Stop::finished);
  check({3, 2, 2, 2, 0}, 2, 2, 4, Stop::early_stopping);
  check({3, 2, 1, 2, 0}, 1, 3, 4, Stop::early_stopping);
  check({3, 2, 1, 2, 2}, 9, 3, 5, Stop::finished);
  check({3, 2, 1, 2, 2}, 0, 3, 5, Stop::finished);
}

TEST_CASE("the saved model gives exactly the best value that was reported", "[fit]") {
  const Table table = table_of_every_storage(2, 5400);
  const Eigen::VectorXd weights = table.classes(4).tail(5000);
  const auto check = [&](const auto& loss, const Eigen::VectorXd& y, const Metric& metric) {
    const Dataset data(table.X.topRows(400), y.head(400), table.options);
    const Fit fit = train(data, loss, {.rounds = 300, .learning_rate = 0.5, .early_stopping = {5}},
                          {.validation = data.with_rows(table.X.bottomRows(5000), y.tail(5000),
                                                        {weights.array() + 1}),
                           .metrics = {metric}});
    REQUIRE(fit.stop == Stop::early_stopping);
    CHECK(fit.history[0].name == metric.name());
    const Eigen::MatrixXd p =
        Model::from_bytes(fit.model.to_bytes()).predict(table.X.bottomRows(5000));
    CHECK(evaluate(metric, p, y.tail(5000), Eigen::VectorXd(weights.array() + 1)) ==
          fit.history[0].values[fit.best_rounds - 1]);
  };
  check(Softmax{3}, table.classes(3), LogLoss{});
  check(Softmax{3}, table.classes(3), Accuracy{});
  check(BinaryLogLoss{}, table.classes(2), Auc{});
  check(SquaredError{}, table.y, Rmse{});
}

TEST_CASE("each validation set has its curves, and early stopping follows the first", "[fit]") {
  const Table table = random_table(4, {600});
  const Dataset data(table.X.topRows(300), table.y.head(300), table.options);
  const Dataset held_out = data.with_rows(table.X.bottomRows(300), table.y.tail(300));
  const TrainOptions options{.rounds = 200, .learning_rate = 0.5, .early_stopping = {3}};
  const Fit both = train(data, SquaredError{}, options,
                         {.validation = {held_out, data}, .metrics = {Rmse{}, Mae{}}});
  const Fit one = train(data, SquaredError{}, options, {.validation = held_out});
  REQUIRE(both.history.size() == 4);
  CHECK(both.stop == Stop::early_stopping);
  CHECK(both.history[0] == one.history[0]);
  CHECK(both.history[3].set == 1);
  CHECK(both.history[3].values[both.best_rounds - 1] ==
        evaluate(Mae{}, both.model.predict(table.X.topRows(300)), table.y.head(300)));
}

TEST_CASE("an improvement must exceed min_change", "[fit]") {
  const Dataset data(Eigen::Vector2d{0, 1}, {0, 1});
  const Fit fit = train(data, SquaredError{}, {.early_stopping = {2, 1}},
                        {.validation = data, .metrics = {Scripted{false, {9, 8.5, 7.5, 7, 6.6}}}});
  CHECK(fit.best_rounds == 3);
}

TEST_CASE("the callback sees every round and can cancel", "[fit]") {
  const Table table = random_table(3);
  const Dataset data(table.X, table.y);
  std::vector<int> seen;
  const Fit fit =
      train(data, SquaredError{}, {},
            {.validation = data, .keep_going = [&](const Progress& progress) {
               CHECK(progress.rounds_wanted == 100);
               CHECK(static_cast<int>(progress.history[0].values.size()) == progress.rounds_done);
               seen.push_back(progress.rounds_done);
               return progress.rounds_done < 3;
             }});
  CHECK(seen == std::vector{1, 2, 3});
  CHECK(fit.stop == Stop::cancelled);
  CHECK(fit.model.rounds() == 3);
}

TEST_CASE("a metric that gives NaN is an error, not a best round", "[fit]") {
  const Dataset data(Eigen::Vector2d{0, 1}, {0, 1});
  check_error(ErrorCode::not_finite, {"round 1", "scripted"}, [&] {
    return train(data, SquaredError{}, {},
                 {.validation = data, .metrics = {Scripted{false, {1, math::nan}}}});
  });
}

}  // namespace test
