#include <spinney/core/grow/grower.hpp>
#include <vector>

#include "core/plain_grower.hpp"
#include "support/catch.hpp"
#include "support/internals.hpp"
#include "support/isas.hpp"

namespace test {
namespace {

TreeOptions random_tree_options(Random& random) {
  return {.max_leaves = random.one_of({2, 12, 70}),
          .max_depth = random.one_of({0, 0, 3}),
          .min_rows = random.one_of({1, 20}),
          .min_hessian = random.one_of({0.0, 15.0}),
          .min_rows_by_hessian = random.chance(0.2),
          .min_gain = random.one_of({0.0, 1.0}),
          .l2 = random.one_of({0.0, 1.0}),
          .l1 = random.one_of({0.0, 2.0}),
          .max_step = random.one_of({0.0, 0.8}),
          .path_smoothing = random.one_of({0.0, 0.0, 10.0}),
          .growth = random.one_of({Growth::leaf_wise, Growth::depth_wise}),
          .categorical = {.min_group_rows = random.one_of({5, 100})}};
}

detail::TreePlan plan_of_one_tree(const detail::Settings& settings) {
  return {0, {0, 1}, {}, settings.tree, 1, 1, false, false, {}, 0, true, false};
}

void check_counts(const Forest& forest, const Eigen::MatrixXd& X, std::uint64_t min_rows) {
  for (const Tree& tree : forest.trees) {
    const std::vector<std::uint64_t> counts = count_by_leaf(tree, X);
    for (std::size_t leaf = 0; leaf < counts.size(); ++leaf) {
      REQUIRE(counts[leaf] == tree.leaves[leaf].rows);
      REQUIRE(counts[leaf] >= min_rows);
    }
  }
}

}  // namespace

TEST_CASE("the grower grows the plain grower's tree, on any threads, kernels and memory",
          "[core]") {
  const std::vector<Isa> isas = supported_isas();
  std::size_t splits = 0;
  for (int seed = 0; seed < trials(300); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Table table = random_table(seed, {random.one_of({30, 700, 6000}), random.one_of({3, 10, 50}),
                                      random.one_of({0, 0, 90})});
    table.options.max_bins = random.one_of({8, 255, 600});
    const Dataset data(table.X, table.y, table.options);
    const TreeOptions options = random_tree_options(random);
    Constraints constraints;
    if (random.chance(0.4)) constraints = {.increasing = {0}, .decreasing = {1}};
    if (random.chance(0.4) && data.features() > 3) constraints.increasing.push_back(3);
    if (random.chance(0.3)) constraints.interactions = {{0, 1}, {2, 1}};

    detail::Magnitudes bound;
    auto gradients = random_gradients(random, data.rows(), bound);
    std::vector<Sums> row_sums;  // their sums are exact, in either grower
    for (int i = 0; i < table.y.size(); ++i) {
      gradients[i].gradient = static_cast<float>(table.y[i]);
      bound.gradient += std::abs(table.y[i]);
      row_sums.push_back({gradients[i].gradient, gradients[i].hessian, 1});
    }
    const PlainGrower plain(table, data, row_sums, options, constraints);

    detail::Workers workers({.threads = random.one_of({1, 2, 5}), .isa = isas[seed % isas.size()]});
    const detail::Settings settings{detail::settings_of(options),
                                    {1, 1, 0},
                                    detail::trends_of(constraints, data.schema()),
                                    detail::interactions_of(constraints, data.bins().size()),
                                    {}};
    const detail::TreePlan plan = plan_of_one_tree(settings);
    detail::Grower grower(detail::contents_of(data), settings, random.one_of({2, 5, 1000}),
                          workers);
    grower.partition().reset_to_all_rows();
    grower.start(plan, gradients.data(), bound, data.rows());
    grower.grow_alone();
    const Tree& tree = grower.tree();
    REQUIRE(tree.nodes.size() == plain.nodes.size());
    for (std::size_t i = 0; i < tree.nodes.size(); ++i, ++splits) {
      const Node& node = tree.nodes[i];
      const Split& split = plain.nodes[i].split;
      REQUIRE(static_cast<int>(node.feature) == plain.nodes[i].feature);
      REQUIRE(node.gain == split.gain);
      const Leaf& left =
          is_leaf(node.left) ? tree.leaves[~node.left] : tree.nodes[node.left].unsplit;
      REQUIRE((left == Leaf{split.left_value, split.left.hessian,
                            static_cast<std::uint64_t>(split.left.rows)}));
    }
    for (std::size_t leaf = 0; leaf < plain.leaves.size(); ++leaf) {
      REQUIRE(std::ranges::all_of(plain.leaves[leaf].rows, [&](int row) {
        return tree.leaf_of(table.X.row(row)) == static_cast<int>(leaf);
      }));
      REQUIRE(grower.partition().rows_in(leaf) == plain.leaves[leaf].rows.size());
    }
  }
  CHECK(std::cmp_greater(splits, trials(1500)));
}

TEST_CASE("several threads meet far less often than once a split", "[core]") {
  const Table table = random_table(1, {6000});
  const Dataset data(table.X, table.y, table.options);
  Random random(1);
  detail::Magnitudes bound;
  const auto gradients = random_gradients(random, data.rows(), bound);
  const detail::Settings settings{detail::settings_of({.max_leaves = 127}), {1, 1, 0}, {}, {}, {}};
  const detail::TreePlan plan = plan_of_one_tree(settings);
  detail::Workers workers({.threads = 4});
  detail::Grower grower(detail::contents_of(data), settings, 1000, workers);
  grower.partition().reset_to_all_rows();
  grower.start(plan, gradients.data(), bound, data.rows());
  int jobs = 0;
  for (; const auto job = grower.next_job(); ++jobs) grower.search().run(*job);
  CHECK(grower.tree().leaves.size() == 127);
  CHECK(jobs < 42);
}

TEST_CASE("one huge weight does not hide a split", "[core]") {
  Eigen::VectorXd x(1000);
  for (int i = 0; i < x.size(); ++i) x[i] = i % 2 == 0 ? 1 : -1;
  Eigen::VectorXd weights = Eigen::VectorXd::Ones(x.size());
  weights[0] = GENERATE(1e6, 1e12);
  const Model model = train(Dataset(x, x, {.weights = weights}), SquaredError{},
                            {.rounds = 1, .learning_rate = 1, .tree = {.l2 = 0}})
                          .model;
  REQUIRE(model.trees()[0].leaves.size() == 2);
  check_counts(model.forest(), x, 500);
  CHECK((model.predict(x) - x).cwiseAbs().maxCoeff() < 1e-6);
}

TEST_CASE("raw rows reach the leaves in the stored counts, under any weights", "[core]") {
  for (int seed = 0; seed < trials(120); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Table table = random_table(seed, {5 + random.below(300), 10, random.one_of({0, 60})});
    std::vector<double> weights(table.y.size());
    for (double& weight : weights) weight = random.one_of({1e-8, 1e-3, 1.0, 1.0, 1e4, 1e8});
    table.options.weights = weights;
    table.options.min_rows_per_bin = 1;
    const TreeOptions limits{
        .min_rows = random.one_of({1, 4}), .min_hessian = 0, .l2 = random.one_of({0.0, 1.0})};
    const Dataset data(table.X, table.classes(2), table.options);
    check_counts(forest_of(data, BinaryLogLoss{}, {.rounds = 3, .tree = limits}), table.X,
                 limits.min_rows);
  }
}

TEST_CASE("equal gains go to the lowest feature", "[core]") {
  const Table table = random_table(1, {2000, 5});
  const Eigen::MatrixXd copies = table.X.replicate(1, 9);
  const Forest forest =
      forest_of(Dataset(copies, table.y), SquaredError{}, {.rounds = 5}, {.threads = 3});
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) REQUIRE(node.feature < 5);
  }
}

TEST_CASE("infinity stays with the numbers, apart from missing values", "[core]") {
  const Eigen::VectorXd x{{0, 1, math::infinity, math::nan, math::nan}};
  const Eigen::VectorXd y{{0, 0, 0, 1, 1}};
  const Model model =
      train(Dataset(x, y, {.min_rows_per_bin = 1}), BinaryLogLoss{}, {.tree = {.min_rows = 1}})
          .model;
  CHECK((model.predict_class(x).cast<double>() == y));
  CHECK(model.trees()[0].nodes[0].threshold == math::infinity);
}

}  // namespace test
