#include <functional>
#include <set>
#include <vector>

#include "core/plain_grower.hpp"
#include "support/catch.hpp"

namespace test {
namespace {

/// The greatest move against `direction` as one feature passes each of the model's thresholds.
double worst_reversal(const Model& model, Eigen::MatrixXd rows, int feature, double direction) {
  std::vector<double> values{-math::infinity, math::infinity};
  for (const Tree& tree : model.trees()) {
    for (const Node& node : tree.nodes) {
      if (std::cmp_equal(node.feature, feature)) values.push_back(node.threshold);
    }
  }
  std::ranges::sort(values);
  double worst = 0;
  Eigen::MatrixXd before;
  for (const double value : values) {
    rows.col(feature).setConstant(value);
    const Eigen::MatrixXd now = direction * model.predict(rows, {.raw = true});
    if (before.size() > 0) worst = std::max(worst, (before - now).maxCoeff());
    before = now;
  }
  return worst;
}

}  // namespace

TEST_CASE("monotone constraints hold exactly, with every loss and option", "[core]") {
  const std::vector<AnyLoss> losses{SquaredError{}, AbsoluteError{}, Quantile{0.9},
                                    Poisson{},      Softmax{6},      LambdaMart{}};
  int broken_without = 0;
  for (int seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Table table = random_table(seed, {400});
    table.options.group_sizes = std::vector<int>(40, 10);
    const Dataset data(table.X, table.classes(6), table.options);
    TrainOptions options{.rounds = 6,
                         .learning_rate = random.one_of({0.3, 1.5}),
                         .tree = {.min_rows = 3,
                                  .l1 = random.one_of({0.0, 0.1}),
                                  .max_step = random.one_of({0.0, 0.5}),
                                  .path_smoothing = random.one_of({0.0, 5.0}),
                                  .growth = random.one_of({Growth::leaf_wise, Growth::depth_wise}),
                                  .categorical = {.min_group_rows = 5}},
                         .sampling = {.rows = random.one_of({1.0, 0.6}),
                                      .features_per_node = random.one_of({1.0, 0.6})}};
    const AnyLoss& loss = losses[seed % losses.size()];
    const Eigen::MatrixXd rows = table.X.topRows(60);
    broken_without += worst_reversal(train(data, loss, options).model, rows, 0, 1) > 0 ? 1 : 0;
    options.constraints = {.increasing = {0, 7}, .decreasing = {3, 5}};
    const Model model = train(data, loss, options).model;
    for (const int j : {0, 7}) REQUIRE(worst_reversal(model, rows, j, 1) == 0);
    for (const int j : {3, 5}) REQUIRE(worst_reversal(model, rows, j, -1) == 0);
  }
  CHECK(broken_without > 40);
}

TEST_CASE("a constraint leaves a true trend, and the missing values, free to be learned",
          "[core]") {
  const Eigen::VectorXd x = Eigen::Vector4d{1, 2, 3, math::nan}.replicate(30, 1);
  const Eigen::VectorXd y = Eigen::Vector4d{1, 5, 3, -7}.replicate(30, 1);
  const Model model = train(Dataset(x, y), SquaredError{},
                            {.learning_rate = 0.5, .constraints = {.increasing = {0}}})
                          .model;
  CHECK(model.predict(x.head(4)).isApprox(Eigen::Vector4d{1, 4, 4, -7}, 1e-4));
}

TEST_CASE("no path mixes features that may not interact", "[core]") {
  const Table table = random_table(1, {3000, 20});
  const Constraints constraints{.interactions = {{0, 1, 2}, {2, 3, 7}, {10}}};
  const Forest forest =
      forest_of(Dataset(table.X, table.y, table.options), SquaredError{},
                {.rounds = 60, .sampling = {.features_per_tree = 0.7}, .constraints = constraints});
  std::set<int> used;
  for (const Tree& tree : forest.trees) {
    std::vector<std::vector<int>> paths(2 * tree.nodes.size() + 1);
    for (std::size_t i = 0; i < tree.nodes.size(); ++i) {
      const Node& node = tree.nodes[i];
      used.insert(paths[i].emplace_back(node.feature));
      REQUIRE(may_interact(constraints, paths[i]));
      paths[detail::slot_of(tree, node.left)] = paths[detail::slot_of(tree, node.right)] = paths[i];
    }
  }
  CHECK(used.size() > 12);
}

TEST_CASE("path smoothing draws a side towards its parent, by its rows", "[core]") {
  const Eigen::Vector4d x{0, 0, 0, 1};
  const Forest forest = forest_of(
      Dataset(x, {0, 0, 0, 8}, {.offsets = 0 * x}), SquaredError{},
      {.rounds = 1, .learning_rate = 1, .tree = {.min_rows = 1, .l2 = 0, .path_smoothing = 1}});
  const Tree& tree = forest.trees[0];
  REQUIRE(tree.leaves.size() == 2);
  CHECK(tree.leaves[0].value == 0.25 * 2);
  CHECK(tree.leaves[1].value == 0.5 * 8 + 0.5 * 2);
  // The gain is the true fall in the sum of squares.
  CHECK(tree.nodes[0].gain == (3 * 4 + 36) - (3 * 0.25 + 9));
}

TEST_CASE("depth-wise growth fills a level before the next", "[core]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(4000, 0, 12);
  const Dataset data(x, (x.array() > 6).select(1000 * x, x));
  const auto deepest = [&](Growth growth) {
    const Tree tree = forest_of(data, SquaredError{},
                                {.rounds = 1, .tree = {.max_leaves = 8, .l2 = 0, .growth = growth}})
                          .trees[0];
    const std::function<int(int)> depth = [&](int at) {
      return is_leaf(at) ? 0
                         : 1 + std::max(depth(tree.nodes[at].left), depth(tree.nodes[at].right));
    };
    return depth(0);
  };
  CHECK(deepest(Growth::depth_wise) == 3);
  CHECK(deepest(Growth::leaf_wise) > 3);
}

}  // namespace test
