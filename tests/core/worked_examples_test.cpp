// Figures that can be checked by hand. LightGBM 4.7 gives the same for iris.

#include <array>
#include <vector>

#include "support/catch.hpp"
#include "support/examples.hpp"

namespace test {

TEST_CASE("iris: the start scores and the six trees", "[core]") {
  struct Stump {
    const char* feature;
    double threshold;
    double gain;
    std::array<std::uint64_t, 2> rows;
    std::array<double, 2> hessians;
    std::array<double, 2> values;
  };
  const std::array<Stump, 6> expected{{
      {"petal_length", 1.8, 56.875, {26, 64}, {8.19, 20.16}, {1.018249, -2.106751}},
      {"petal_length", 1.8, 12.8072, {26, 64}, {8.806296, 21.677036}, {-2.082772, -0.652687}},
      {"petal_width", 1.55, 46.4503, {57, 33}, {19.591112, 11.342223}, {-1.966469, 0.576428}},
      {"petal_width", 0.55, 6.6186, {26, 64}, {3.182519, 8.389750}, {0.950524, -0.743160}},
      {"petal_length", 5.15, 8.24673, {68, 22}, {14.589927, 5.649735}, {0.506141, -0.916849}},
      {"petal_length", 4.85, 9.17648, {57, 33}, {8.835330, 9.358023}, {-0.675653, 0.745337}},
  }};
  const Forest forest = Iris().fit().model.forest();
  CHECK(forest.start_scores[0] == to_decimals(-1.20397, 5));
  CHECK(forest.start_scores[1] == to_decimals(-1.06582, 5));
  CHECK(forest.start_scores[2] == to_decimals(-1.03407, 5));
  REQUIRE(forest.trees.size() == expected.size());
  for (std::size_t t = 0; t < expected.size(); ++t) {
    CAPTURE(t);
    const Tree& tree = forest.trees[t];
    REQUIRE(tree.nodes.size() == 1);
    CHECK(forest.schema.features[tree.nodes[0].feature].name == expected[t].feature);
    CHECK(tree.nodes[0].threshold == to_decimals(expected[t].threshold, 12));
    CHECK(tree.nodes[0].gain == to_decimals(expected[t].gain, t < 4 ? 4 : 5));
    for (std::size_t side = 0; side < 2; ++side) {
      CHECK(tree.leaves[side].rows == expected[t].rows[side]);
      CHECK(tree.leaves[side].hessian == to_decimals(expected[t].hessians[side], 6));
      CHECK(tree.leaves[side].value == to_decimals(expected[t].values[side], 6));
    }
  }
}

TEST_CASE("iris: the test scores", "[core]") {
  const Iris iris;
  const Fit fit = iris.fit();
  CHECK(fit.history[0].values[0] == to_decimals(0.347051, 6));
  CHECK(fit.history[0].values[1] == to_decimals(0.157009, 6));
  CHECK(fit.history[1].values[1] == 56.0 / 60);

  std::array<double, 3> first{};
  fit.model.predict_row(std::array{6.1, 2.8, 4.7, 1.2}, first);
  const Confusion confusion(3, iris.held_out.labels, fit.model.predict_class(iris.held_out.X));
  for (int k = 0; k < 3; ++k) {
    CHECK(first[k] == to_decimals(std::array{0.058272, 0.869997, 0.071730}[k], 6));
    CHECK(confusion.precision(k) == to_decimals(std::array{1.0, 0.894737, 0.894737}[k], 6));
    CHECK(confusion.recall(k) == to_decimals(std::array{0.956522, 0.894737, 0.944444}[k], 6));
  }
  CHECK(confusion.macro_f1() == to_decimals(0.930478, 6));
  CHECK(confusion.weighted_f1() == to_decimals(0.933824, 6));
}

TEST_CASE("iris: with one row a bin", "[core]") {
  const Fit fit = Iris().fit(1);
  CHECK(fit.model.trees()[0].nodes[0].threshold == to_decimals(2.45, 12));
  CHECK(fit.model.trees()[0].nodes[0].gain == to_decimals(60, 5));
  CHECK(fit.history[0].values[1] == to_decimals(0.136092, 6));
}

TEST_CASE("dogs and cats", "[core]") {
  const Eigen::VectorXd ears_up{{1, 1, 1, 1, 1, 0, 0, 0, 0, 0}};
  const Eigen::VectorXd is_dog{{1, 1, 1, 1, 0, 1, 0, 0, 0, 0}};
  const Model model = train(Dataset(ears_up, is_dog), BinaryLogLoss{},
                            {.rounds = 2, .tree = {.min_rows = 1, .l2 = 0}})
                          .model;
  CHECK(model.forest().start_scores[0] == 0);
  const Tree& first = model.trees()[0];
  CHECK((first.nodes[0].unsplit == Leaf{0, 2.5, 10}));
  CHECK(first.nodes[0].gain == to_decimals(3.6, 12));

  const Eigen::Vector2d down_and_up{0, 1};
  for (const int side : {0, 1}) {
    const double sign = side == 1 ? 1 : -1;
    CHECK(first.leaves[side].hessian == 1.25);
    CHECK(first.leaves[side].value / 0.1 == to_decimals(sign * 1.2, 12));
    CHECK(model.predict(down_and_up, {.rounds = 1, .raw = true})(side) ==
          to_decimals(sign * 0.12, 12));
    CHECK(model.predict(down_and_up, {.rounds = 1})(side) == to_decimals(0.5 + sign * 0.030, 3));
    const Leaf& second = model.trees()[1].leaves[side];
    CHECK(-second.value / 0.1 * second.hessian == to_decimals(-sign * 1.35, 3));  // G = -w H
  }
  CHECK(BinaryLogLoss{}.derivatives(0.12, 1).gradient == to_decimals(-0.470, 3));
  CHECK(BinaryLogLoss{}.derivatives(0.12, 0).gradient == to_decimals(0.530, 3));
}

TEST_CASE("XOR: no first split gains, so every tree stays one leaf", "[core]") {
  const Eigen::MatrixXd X = Eigen::MatrixXd{{0, 0}, {0, 1}, {1, 0}, {1, 1}}.replicate(50, 1);
  const Dataset data(X, Eigen::Vector4d{0, 1, 1, 0}.replicate(50, 1));
  const Model model = train(data, BinaryLogLoss{}, {.rounds = 5}).model;
  for (const Tree& tree : model.trees()) CHECK(tree.leaves.size() == 1);
  CHECK((model.predict(X).array() == 0.5).all());
}

}  // namespace test
