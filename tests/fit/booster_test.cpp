#include <atomic>
#include <stdexcept>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// Softmax as a user would write it, with none of the optional members but its start scores.
struct BareSoftmax {
  Softmax inner{4};

  [[nodiscard]] int outputs() const { return 4; }
  [[nodiscard]] double value(std::span<const double> scores, double y) const {
    return inner.value(scores, y);
  }
  void derivatives(std::span<const double> scores, double y, std::span<Derivatives> out) const {
    inner.derivatives(scores, y, out);
  }
  [[nodiscard]] std::vector<double> start_scores(const Targets& targets) const {
    return inner.start_scores(targets);
  }
};

/// Squared error whose hessian can be spoiled from outside. At -2 it throws.
struct Spoilable {
  const std::atomic<double>* hessian;

  [[nodiscard]] double value(double score, double y) const {
    return SquaredError{}.value(score, y);
  }
  [[nodiscard]] Derivatives derivatives(double score, double y) const {
    if (*hessian == -2) throw std::domain_error("the user's own");
    return {score - y, *hessian};
  }
};

}  // namespace

TEST_CASE("the booster's scores are the model's predictions, bit for bit", "[fit]") {
  const Table table = table_of_every_storage(1, 3000);
  const double rate = GENERATE(1.0, 0.3);
  Booster booster(Dataset(table.X, table.classes(4), table.options), Softmax{4},
                  {.sampling = {.rows = rate}});
  for (int round = 0; round < 4; ++round, booster.step()) {
    CHECK(booster.rounds() == round);
    CHECK((booster.scores() == booster.model().predict(table.X, {.raw = true})));
  }
}

TEST_CASE("a user's loss grows the built-in one's trees, and is its own metric", "[fit]") {
  const Table table = random_table(2, {1500});
  const Dataset data(table.X, table.classes(4), table.options);
  const Fit own = train(data, BareSoftmax{}, {.rounds = 5}, {.validation = data});
  const Fit built_in = train(data, Softmax{4}, {.rounds = 5}, {.validation = data});
  CHECK((own.model.forest().trees == built_in.model.forest().trees));
  CHECK(own.model.link() == Link::identity);
  CHECK(own.history[0].values[4] == Approx(built_in.history[0].values[4]).epsilon(1e-12));
}

TEST_CASE("a weight of 2 counts as two rows", "[fit]") {
  const Table table = random_table(3, {300, 2});
  const Eigen::VectorXd y = table.classes(2);
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(300);
  weights.head(100).setConstant(2);
  const DatasetOptions every_value{.max_bins = 1000, .min_rows_per_bin = 1};
  DatasetOptions weighted = every_value;
  weighted.weights = weights;
  const TrainOptions options{.rounds = 5, .tree = {.max_leaves = 6, .min_rows = 1}};
  const Dataset repeated(table.X.replicate(2, 1).topRows(400), y.replicate(2, 1).topRows(400),
                         every_value);
  const Eigen::MatrixXd expected = train(repeated, BinaryLogLoss{}, options).model.predict(table.X);
  CHECK(train(Dataset(table.X, y, weighted), BinaryLogLoss{}, options)
            .model.predict(table.X)
            .isApprox(expected, 1e-9));
}

TEST_CASE("a failed step names its cause and changes nothing", "[fit]") {
  const Table table = random_table(4, {5000});
  const Dataset data(table.X, table.y, table.options);
  std::atomic<double> hessian = 1;
  Booster booster(data, Spoilable{&hessian}, {}, {.threads = 3});
  booster.step();
  const Eigen::MatrixXd before = booster.scores();
  for (const double bad : {-1.0, math::nan, math::infinity, 1e39}) {
    hessian = bad;
    check_error(ErrorCode::not_finite, {"round 1, row 0", "hessian"}, [&] { booster.step(); });
  }
  hessian = -2;
  CHECK_THROWS_AS(booster.step(), std::domain_error);
  CHECK((booster.scores() == before));
  hessian = 1;
  booster.step();
  CHECK((booster.forest() == forest_of(data, Spoilable{&hessian}, {.rounds = 2})));
}

TEST_CASE("scores that overflow are an error that names the round", "[fit]") {
  const Table table = random_table(5);
  const Dataset data(table.X, 1e6 * table.y);
  Booster booster(data, SquaredError{}, {.learning_rate = 1e308});
  const Eigen::MatrixXd before = booster.scores();
  check_error(ErrorCode::not_finite, {"round 0", "learning_rate"}, [&] { booster.step(); });
  CHECK((booster.scores() == before));
  check_error(ErrorCode::not_finite, {"round"},
              [&] { return train(data, SquaredError{}, {.learning_rate = 1e9}); });
}

}  // namespace test
