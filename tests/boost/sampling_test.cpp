#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("the sampling threshold gives the wanted number of rows", "[boost]") {
  Random random(1);
  std::vector<double> importances(2000);
  for (double& s : importances) s = random.unit() * random.one_of({0.01, 1.0, 100.0});
  for (const double wanted : {10.0, 500.0, 1900.0}) {
    const double threshold = detail::sampling_threshold(importances, wanted);
    double expected_rows = 0;
    for (const double s : importances) expected_rows += std::min(1.0, s / threshold);
    CHECK(expected_rows == Approx(wanted).epsilon(0.01));
  }
}

TEST_CASE("sampling draws about its share, stands for all rows and learns as well", "[boost]") {
  const Table table = random_table(1, {40'000, 20});
  const Eigen::VectorXd y = table.classes(2);
  const Dataset data(table.X.topRows(30'000), y.head(30'000), table.options);
  const Monitor monitor{.validation = data.with_rows(table.X.bottomRows(10'000), y.tail(10'000))};
  const Fit whole = train(data, BinaryLogLoss{}, {.rounds = 40}, monitor);
  const Fit sampled =
      train(data, BinaryLogLoss{}, {.rounds = 40, .sampling = {.rows = 0.2}}, monitor);
  for (const Tree& tree : sampled.model.trees()) {
    CHECK(static_cast<double>(tree.nodes[0].unsplit.rows) == Approx(6000).epsilon(0.1));
  }
  CHECK(sampled.model.trees()[0].nodes[0].unsplit.hessian ==
        Approx(whole.model.trees()[0].nodes[0].unsplit.hessian).epsilon(0.05));
  CHECK(sampled.history[0].values.back() < 1.02 * whole.history[0].values.back());
}

TEST_CASE("the seed matters only with sampling on", "[boost]") {
  const Table table = random_table(2);
  const auto forest_with = [&](const SamplingOptions& sampling) {
    return forest_of(Dataset(table.X, table.y), SquaredError{},
                     {.rounds = 2, .sampling = sampling});
  };
  CHECK((forest_with({1, 1}) == forest_with({1, 2})));
  CHECK((forest_with({0.5, 1}) != forest_with({0.5, 2})));
}

TEST_CASE("an unlucky sample, even an empty one, does not end training", "[boost]") {
  const Eigen::VectorXd x = Eigen::Vector2d{0, 1}.replicate(10, 1);
  const Model model = train(Dataset(x, x), SquaredError{},
                            {.rounds = 400, .tree = {.min_rows = 1}, .sampling = {.rows = 0.1}})
                          .model;
  CHECK(std::ranges::any_of(model.trees(),
                            [](const Tree& tree) { return tree.leaves[0].rows == 0; }));
  CHECK(evaluate(Rmse{}, model.predict(x), x) < 0.01);
}

}  // namespace test
