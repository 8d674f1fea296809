#include <set>
#include <spinney/core/grow/feature_choice.hpp>
#include <spinney/core/round/sampling.hpp>
#include <spinney/fit/data/contents.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {

TEST_CASE("the sampling threshold gives the wanted number of rows", "[core]") {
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

TEST_CASE("sampling draws about its share, stands for all rows and learns as well", "[core]") {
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

TEST_CASE("the seed matters only with sampling on", "[core]") {
  const Table table = random_table(2);
  const auto forest_with = [&](const SamplingOptions& sampling) {
    return forest_of(Dataset(table.X, table.y), SquaredError{},
                     {.rounds = 2, .sampling = sampling});
  };
  CHECK((forest_with({.seed = 1}) == forest_with({.seed = 2})));
  for (SamplingOptions sampling : {SamplingOptions{.rows = 0.5},
                                   {.rows = 0.5, .method = RowSampling::uniform},
                                   {.features_per_tree = 0.5},
                                   {.features_per_node = 0.5}}) {
    const Forest first = forest_with(sampling);
    sampling.seed = 1;
    CHECK((forest_with(sampling) != first));
  }
}

TEST_CASE("bagging draws its share of the rows, and weighs each as before", "[core]") {
  const Table table = random_table(3, {20'000});
  const Forest forest = forest_of(Dataset(table.X, table.y), SquaredError{},
                                  {.rounds = 5, .sampling = {0.3, RowSampling::uniform}});
  for (const Tree& tree : forest.trees) {
    const Leaf& root = tree.nodes[0].unsplit;
    CHECK(static_cast<double>(root.rows) == Approx(6000).margin(250));
    CHECK(root.hessian == static_cast<double>(root.rows));
  }
}

TEST_CASE("a tree on a sample of the features is the tree of a table with only those", "[core]") {
  const Table table = table_of_every_storage(4, 3000);
  const Dataset data(table.X, table.y, table.options);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const double share = seed % 2 == 0 ? 0.3 : 0.8;
    detail::FeatureChoice choice(detail::contents_of(data).layout(),
                                 {{}, {share, 1, seed}, {}, {}, {}});
    const auto drawn = choice.start_tree(0);
    const auto& slots = detail::contents_of(data).store.layout().slots;
    CHECK(std::ranges::count(drawn, 1) == std::lround(share * static_cast<double>(slots.size())));
    Eigen::MatrixXd only = table.X;
    for (std::size_t s = 0; s < slots.size(); ++s) {
      if (drawn[s] == 0) only.col(slots[s].feature).setZero();
    }
    const TrainOptions sampled{.rounds = 1, .sampling = {.features_per_tree = share, .seed = seed}};
    CHECK((forest_of(data, SquaredError{}, sampled, {.threads = 3}) ==
           forest_of(Dataset(only, table.y, table.options), SquaredError{}, {.rounds = 1})));
  }
}

TEST_CASE("each node draws its own features, from its tree's", "[core]") {
  const Table table = random_table(5, {3000, 2});
  const Eigen::MatrixXd copies = table.X.col(0).replicate(1, 10);  // the lowest one drawn wins
  const Forest forest =
      forest_of(Dataset(copies, table.y), SquaredError{},
                {.rounds = 30, .sampling = {.features_per_tree = 0.4, .features_per_node = 0.25}});
  std::set<int> in_forest;
  for (const Tree& tree : forest.trees) {
    std::set<int> in_tree;
    for (const Node& node : tree.nodes) in_tree.insert(node.feature);
    CHECK((in_tree.size() == 3 || in_tree.size() == 4));
    in_forest.merge(in_tree);
  }
  CHECK(in_forest.size() == 10);
}

TEST_CASE("an unlucky sample, even an empty one, does not end training", "[core]") {
  const Eigen::VectorXd x = Eigen::Vector2d{0, 1}.replicate(10, 1);
  const Model model = train(Dataset(x, x), SquaredError{},
                            {.rounds = 400, .tree = {.min_rows = 1}, .sampling = {.rows = 0.1}})
                          .model;
  CHECK(std::ranges::any_of(model.trees(),
                            [](const Tree& tree) { return tree.leaves[0].rows == 0; }));
  CHECK(evaluate(Rmse{}, model.predict(x), x) < 0.01);
}

}  // namespace test
