#include <bit>
#include <cmath>
#include <spinney/explain/shap/quadrature.hpp>
#include <spinney/spinney.hpp>
#include <vector>

#include "spinney/explain/shap.hpp"
#include "support/catch.hpp"
#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

double rows_below(const Tree& tree, std::int32_t at) {
  if (is_leaf(at)) return static_cast<double>(tree.leaves[~at].rows);
  return rows_below(tree, tree.nodes[at].left) + rows_below(tree, tree.nodes[at].right);
}

/// The tree's mean value, given only the features in the set `known`.
double worth(const Tree& tree, std::int32_t at, const Eigen::VectorXd& row, unsigned known) {
  if (is_leaf(at)) return tree.leaves[~at].value;
  const Node& node = tree.nodes[at];
  if ((known >> node.feature & 1) != 0) {
    return worth(tree, tree.goes_left(node, row[node.feature]) ? node.left : node.right, row,
                 known);
  }
  const double rows = rows_below(tree, at);
  const double share = rows > 0 ? rows_below(tree, node.left) / rows : 0.5;
  return share * worth(tree, node.left, row, known) +
         (1 - share) * worth(tree, node.right, row, known);
}

/// From the definitions. The diagonal has the SHAP values, and last the base value.
Eigen::MatrixXd by_subsets(const Forest& forest, std::size_t output, const Eigen::VectorXd& row) {
  const auto n = static_cast<int>(row.size());
  std::vector<double> v(1U << n);
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    for (unsigned set = 0; set < v.size() && forest.output_of(t) == output; ++set) {
      v[set] += worth(forest.trees[t], forest.trees[t].root(), row, set);
    }
  }
  const auto factorial = [](int k) { return std::tgamma(k + 1); };
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(n + 1, n + 1);
  result(n, n) = v[0];
  for (unsigned set = 0; set < v.size(); ++set) {
    const int size = std::popcount(set);
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) {
        const unsigned a = 1U << i;
        const unsigned b = 1U << j;
        if ((set & (a | b)) != 0) continue;
        result(i, j) +=
            i == j
                ? factorial(size) * factorial(n - size - 1) / factorial(n) * (v[set | a] - v[set])
                : factorial(size) * factorial(n - size - 2) / (2 * factorial(n - 1)) *
                      (v[set | a | b] - v[set | a] - v[set | b] + v[set]);
      }
    }
  }
  return result;
}

Forest with_random_covers(Forest forest, Random random) {
  for (Tree& tree : forest.trees) {
    for (Leaf& leaf : tree.leaves) leaf.rows = random.chance(0.25) ? 0 : 1 + random.below(50);
    tree.leaves[0].rows += 1;
  }
  return forest;
}

/// Each node has a leaf on the left, and asks about the next feature.
Forest chain(int depth, int features) {
  Random random(depth);
  Forest forest{.schema = {std::vector<Feature>(features)}, .start_scores = {0}, .trees = {{}}};
  Tree& tree = forest.trees[0];
  for (int n = 0; n <= depth; ++n) {
    tree.leaves.push_back(
        {random.signed_unit(), 1, 1 + static_cast<std::uint64_t>(random.below(1000))});
    if (n == depth) break;
    tree.nodes.push_back({.feature = static_cast<std::uint32_t>(n % features),
                          .left = ~n,
                          .right = n + 1 < depth ? n + 1 : ~depth,
                          .threshold = 0.002 * n - 2});
  }
  return forest;
}

void check_by_subsets(const Forest& forest, const Eigen::MatrixXd& X) {
  const Model model(forest);
  const Eigen::MatrixXd values = shap_values(model, X);
  const Eigen::MatrixXd pairs = shap_interactions(model, X);
  const int side = model.features() + 1;
  for (int i = 0; i < X.rows(); ++i) {
    for (int k = 0; k < model.outputs(); ++k) {
      Eigen::MatrixXd plain = by_subsets(forest, k, X.row(i));
      CHECK((values.row(i).segment(k * side, side).transpose() - plain.diagonal()).norm() < 1e-12);
      plain.diagonal() = (2 * plain.diagonal() - plain.rowwise().sum()).eval();
      CHECK((pairs.row(i).segment(k * side * side, side * side).transpose() - plain.reshaped())
                .norm() < 1e-12);
    }
  }
}

}  // namespace

TEST_CASE("quadrature integrates every power up to its degree", "[explain]") {
  const int count = GENERATE(1, 2, 3, 8, 75, 400);
  const auto rule = detail::quadrature(count);
  for (const int power : {0, 1, count, 2 * count - 1}) {
    double integral = 0;
    for (int i = 0; i < count; ++i) integral += rule.weights[i] * std::pow(rule.t[i], power);
    CHECK(integral == Approx(1.0 / (power + 1)).epsilon(1e-12));
  }
}

TEST_CASE("SHAP values and interactions are those of subset enumeration", "[explain]") {
  const int seed = GENERATE(range(0, 10));
  CAPTURE(seed);
  const int features = 1 + seed;  // so features repeat on a path; some leaves have no cover
  Forest forest =
      with_random_covers(random_forest(seed, 1 + seed % 2, 2, 20, features), Random(seed));
  forest.trees[0] = {.leaves = {{0.25}}};
  forest.averaged = seed % 3 == 0;
  if (seed % 4 == 1) forest.parallel_trees = 2;
  check_by_subsets(forest, probes(9, features));
}

TEST_CASE("deep chains keep their precision", "[explain]") {
  const int depth = GENERATE(30, 70, 150, 600);
  CAPTURE(depth);
  const Model model(chain(depth, depth));
  Eigen::MatrixXd X = Eigen::MatrixXd::Ones(4, depth);
  X(1, depth / 2) = X(2, depth - 1) = -5;
  X.row(3).setConstant(-5);
  const Eigen::MatrixXd values = shap_values(model, X);
  CHECK((values.rowwise().sum() - model.predict(X, {.raw = true})).norm() < 1e-12);
  CHECK(values.cwiseAbs().maxCoeff() < 1);  // the leaves span less than 1
  if (depth > 150) return;
  CHECK((shap_interactions(model, X).rowwise().sum() - values.rowwise().sum()).norm() < 1e-11);
  check_by_subsets(chain(depth, 6), probes(3, 6));
}

TEST_CASE("SHAP gives the same bits on any threads and kernels, and for sparse rows", "[explain]") {
  const Model model(with_random_covers(random_forest(1, 3, 4, 30), Random(1)));
  const Eigen::MatrixXd X = probes(203);
  const Eigen::MatrixXd values = shap_values(model, X, {.threads = 1, .isa = Isa::portable});
  const Eigen::MatrixXd pairs = shap_interactions(model, X, {.threads = 1, .isa = Isa::portable});
  for (const Isa isa : supported_isas()) {
    CHECK((shap_values(model, X, {.threads = 3, .isa = isa}) == values));
    CHECK((shap_interactions(model, X, {.threads = 3, .isa = isa}) == pairs));
  }
  CHECK((shap_values(model, sparse_copy(X)) == values));
  CHECK((shap_values(model, X.row(77)) == values.row(77)));
  CHECK((shap_values(model, X * 1.0) == values));
}

TEST_CASE("an explainer gives the bits of a batch, and does not allocate", "[explain]") {
  const auto check = [](const Forest& forest, const Eigen::MatrixXd& X) {
    const Model model(forest);
    const Eigen::MatrixXd columns = X.transpose();
    const Eigen::MatrixXd expected = shap_values(model, X).transpose();
    for (const Isa isa : supported_isas()) {
      Explainer explainer(model.first_rounds(0));
      explainer = Explainer(model.with_isa(isa));
      Eigen::MatrixXd found(expected.rows(), expected.cols());
      const HeapWatch heap;
      for (Eigen::Index i = 0; i < X.rows(); ++i) {
        const std::span row(columns.col(i).data(), X.cols());
        std::ranges::copy(explainer.shap_values(row), found.col(i).data());
      }
      const auto allocations = heap.allocations();
      CHECK(allocations == 0);
      CHECK((found == expected));
    }
  };
  for (int seed = 0; seed < 8; ++seed) {
    const int features = 1 + 4 * seed;
    const int values = seed % 2 == 0 ? 8 : 70;
    check(with_random_covers(mixed_forest(seed, 3, 3, 60, features, values), Random(seed)),
          probes(20, features, values));
  }
  check(chain(40, 21), probes(5, 21));  // more points than one pass takes
  Forest large = chain(60, 16);         // its arrays are longer than the kernels look ahead
  large.trees.resize(300, large.trees[0]);
  check(large, probes(2, 16));

  const Model model(chain(3, 2));
  Explainer explainer(model);
  CHECK(explainer.shap_values(std::array{1.0F, -3.0F})[1] ==
        shap_values(model, Eigen::RowVector2d(1, -3))(1));
  check_error(ErrorCode::invalid_data, {"2 features", "3"}, [&] {
    return explainer.shap_values(std::array{1.0, 2.0, 3.0});
  });
}

TEST_CASE("SHAP of no rounds, of no rows, and of a model with no covers", "[explain]") {
  Forest forest = chain(3, 2);
  forest.start_scores = {4};
  CHECK((shap_values(Model(forest).first_rounds(0), probes(1, 2)) == Eigen::RowVector3d{0, 0, 4}));
  CHECK(shap_values(Model(forest), Eigen::MatrixXd(0, 2)).cols() == 3);
  check_error(ErrorCode::invalid_data, {"2 features", "5"},
              [&] { return shap_values(Model(forest), probes(1)); });
  for (Leaf& leaf : forest.trees[0].leaves) leaf = {leaf.value};
  check_error(ErrorCode::invalid_model, {"tree 0", "row counts"},
              [&] { return shap_values(Model(forest), probes(1, 2)); });
}

}  // namespace test
