#include <spinney/model.hpp>
#include <spinney/model/compact.hpp>

#include "support/catch.hpp"
#include "support/forests.hpp"

namespace test {
namespace {

Eigen::MatrixXd rows_to_round(int features) {
  Random random(5);
  Eigen::MatrixXd X(200, features);
  for (double& x : X.reshaped()) x = random.chance(0.05) ? math::nan : random.below(8) - 2.0;
  return X;
}

Eigen::MatrixXd raw_scores_of_forest(const Forest& forest, const Eigen::MatrixXd& X) {
  return Model(forest).predict(X, {.raw = true}, {.threads = 1});
}

}  // namespace

TEST_CASE("keep_bits rounds to the nearest, and never to infinity", "[model]") {
  CHECK(detail::keep_bits(1000, 4) == 1024);
  CHECK(detail::keep_bits(-0.3, 2) == -0.25);
  CHECK(detail::keep_bits(13, 4) == 13);
  CHECK(detail::keep_bits(0, 4) == 0);
  CHECK(detail::keep_bits(1.79e308, 4) == 1.79e308);
}

TEST_CASE("a compact forest is far smaller, and its scores are within the error", "[model]") {
  const Forest whole = GENERATE(random_forest(1, 2, 150, 20), mixed_forest(2, 3, 100, 20));
  const double error = GENERATE(0.01, 3.0);
  Forest small = whole;
  detail::compact(small, error);
  const Eigen::MatrixXd X = rows_to_round(5);
  const Eigen::ArrayXXd change = raw_scores_of_forest(small, X) - raw_scores_of_forest(whole, X);
  CHECK(std::sqrt(change.square().mean()) < 1.2 * error);
  CHECK(std::sqrt(change.square().mean()) > 0.3 * error);
  const auto bytes = Model(small).to_bytes();
  CHECK(bytes.size() < Model(whole).to_bytes().size() / 2);
  CHECK((Model::from_bytes(bytes).forest() == small));
}

TEST_CASE("steps that are too small for the grid add up, and keep their direction", "[model]") {
  Forest forest = random_forest(1, 1, 0, 0, 1);
  const Tree rising{.nodes = {{.left = ~0, .right = ~1}}, .leaves = {{-1e-4, 1, 1}, {2e-4, 1, 1}}};
  forest.trees.assign(3000, rising);
  detail::compact(forest, 0.03);
  int stumps = 0;
  for (const Tree& tree : forest.trees)
    stumps += tree.leaves.front().value < tree.leaves.back().value ? 1 : 0;
  CHECK(std::ranges::count_if(forest.trees, [](const Tree& t) { return !t.nodes.empty(); }) ==
        stumps);
  CHECK(stumps < 1000);
  const Eigen::MatrixXd scores = raw_scores_of_forest(forest, Eigen::Vector2d(-1, 1));
  CHECK(std::abs(scores(0) + 0.3) < 0.01);
  CHECK(std::abs(scores(1) - 0.6) < 0.01);
}

TEST_CASE("pruning and shorter lookups move no score at all", "[model]") {
  Random random(3);
  Forest whole = mixed_forest(3, 3, 30, 20, 8);
  whole.schema.features.resize(5);
  for (std::uint32_t j = 0; j < 2; ++j) {
    whole.derived.push_back({"mean", Derivation::lookup, {j}, {}, {0, 1, 2, 3, 4}});
    for (int i = 0; i < 6; ++i) whole.derived.back().numbers.push_back(3 * random.signed_unit());
  }
  whole.derived.push_back({"ratio", Derivation::ratio, {6, 2}});
  for (Tree& tree : whole.trees) {
    detail::change_values(tree, [](double value) { return value > 0.7 ? 1.0 : 0.0; });
    for (Node& node : tree.nodes) {
      if (node.feature != 5) continue;
      node = {
          5, node.left, node.right, false, Missing::nan, false, false, 3 * random.signed_unit()};
    }
  }
  Forest small = whole;
  detail::compact(small, 0);
  const Eigen::MatrixXd X = rows_to_round(5);
  CHECK((raw_scores_of_forest(small, X) == raw_scores_of_forest(whole, X)));
  CHECK(small.derived[0].numbers != whole.derived[0].numbers);
  CHECK(small.derived[1].numbers == whole.derived[1].numbers);
  std::size_t dropped = 0;
  for (std::size_t t = 0; t < whole.trees.size(); ++t)
    dropped += whole.trees[t].nodes.size() - small.trees[t].nodes.size();
  CHECK(dropped > 20);
}

}  // namespace test
