#include <array>
#include <set>
#include <spinney/explain/drawing.hpp>
#include <spinney/explain/impurity/division.hpp>
#include <spinney/spinney.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

double measure(const detail::Division& division, Criterion criterion) {
  const std::array all{division.gini_gain(), division.information_gain(), division.gain_ratio(),
                       division.newton_gain(0.5, 3)};
  return all[static_cast<std::size_t>(criterion)];
}

/// The plain twin: every threshold with each side for missing values, or every subset, on raw rows.
double best_by_rows(const Table& table, const Eigen::VectorXd& y, int feature,
                    Criterion criterion) {
  const auto column = table.X.col(feature);
  std::set<double> distinct;
  for (const double x : column) {
    if (!math::is_nan(x)) distinct.insert(x);
  }
  const std::vector<double> values(distinct.begin(), distinct.end());
  const bool categorical = std::ranges::count(table.options.categorical, feature) > 0;
  double best = 0;
  for (std::size_t way = 0; way < (categorical ? 1U << values.size() : 2 * values.size()); ++way) {
    std::array<std::array<double, 3>, 2> weights{};
    std::array<int, 2> rows{};
    for (int i = 0; i < y.size(); ++i) {
      const auto rank =
          static_cast<std::size_t>(std::ranges::find(values, column[i]) - values.begin());
      const bool yes = categorical             ? (way >> rank & 1) != 0
                       : rank == values.size() ? way % 2 == 1
                                               : rank <= way / 2;
      weights[yes ? 0 : 1][static_cast<std::size_t>(y[i])] += table.options.weights.span()[i];
      ++rows[yes ? 0 : 1];
    }
    if (std::min(rows[0], rows[1]) >= 4)
      best = std::max(best, measure({weights[0], weights[1]}, criterion));
  }
  return best;
}

}  // namespace

TEST_CASE("titanic: each feature's best question", "[explain]") {
  CHECK(gini(std::array{549.0, 342.0}) == to_decimals(0.4730, 4));
  CHECK(entropy(std::array{549.0, 342.0}) == to_decimals(0.9607, 4));
  struct Expected {
    const char* text;
    std::uint64_t rows;
    std::array<double, 2> survived;
    std::array<double, 3> gains;
  };
  const std::array<Expected, 4> expected{{
      {"Sex is female", 314, {0.742, 0.189}, {0.1396, 0.2177, 0.2325}},
      {"Pclass <= 2.5", 400, {0.558, 0.242}, {0.0491, 0.0758, 0.0764}},
      {"Fare <= 10.48125", 339, {0.198, 0.498}, {0.0426, 0.0683, 0.0713}},
      {"Age <= 6.5", 47, {0.702, 0.366}, {0.0113, 0.0167, 0.0561}},
  }};
  const Dataset data = titanic();
  const std::vector<RankedQuestion> ranked = rank_questions(data);
  REQUIRE(ranked.size() == 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const RankedQuestion& q = ranked[i];
    CHECK(q.text == expected[i].text);
    CHECK(q.stump.leaves[0].rows == expected[i].rows);
    CHECK(q.yes[1] + q.no[1] == 342);
    CHECK(q.yes[1] / (q.yes[0] + q.yes[1]) == to_decimals(expected[i].survived[0], 3));
    CHECK(q.no[1] / (q.no[0] + q.no[1]) == to_decimals(expected[i].survived[1], 3));
    CHECK(q.gini_gain == to_decimals(expected[i].gains[0], 4));
    CHECK(q.information_gain == to_decimals(expected[i].gains[1], 4));
    CHECK(q.gain_ratio == to_decimals(expected[i].gains[2], 4));
  }
  for (const Criterion criterion : {Criterion::gini, Criterion::entropy}) {
    CHECK(tree_text(grow_decision_tree(data, {criterion}), 0).starts_with("tree 0\nSex is female"));
  }
  const Model boosted = train(data, BinaryLogLoss{}, {.rounds = 1}).model;
  CHECK(rank_questions(data, {Criterion::newton, 1, 1})[0].newton_gain ==
        Approx(boosted.trees()[0].nodes[0].gain).epsilon(1e-6));

  const RankedQuestion among_men = rank_questions(data, {}, {{ranked[0], false}})[0];
  CHECK(among_men.text == "Age <= 6.5");
  CHECK(among_men.stump.nodes[0].unsplit.rows == 891 - 314);
}

TEST_CASE("the best questions are those of an exhaustive search", "[explain]") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  Table table = random_table(seed, {120, 10, seed < 4 ? 0 : 40});
  table.X.col(2) = table.X.col(2).unaryExpr([](double x) { return x > 15 ? 0 : x; });
  Random random(seed);
  std::vector<double> weights(120);
  for (double& weight : weights) weight = 0.25 * (1 + random.below(8));
  table.options.weights = weights;
  table.options.min_rows_per_bin = 1;
  const Eigen::VectorXd y = table.classes(3);
  table.options.class_labels = {"a", "b", "c"};
  const auto criterion = static_cast<Criterion>(seed % 4);
  std::vector<double> found(table.X.cols());
  double last = math::infinity;
  for (const RankedQuestion& q :
       rank_questions(Dataset(table.X, y, table.options), {criterion, 4, 0.5})) {
    found[q.feature] = measure({q.yes, q.no}, criterion);
    CHECK(found[q.feature] <= std::exchange(last, found[q.feature]) + 1e-12);
    CHECK(count_by_leaf(q.stump, table.X)[0] == q.stump.leaves[0].rows);
  }
  for (int j = 0; j < table.X.cols(); ++j) {
    CAPTURE(j);
    CHECK(found[j] == to_decimals(best_by_rows(table, y, j, criterion), 12));
  }
}

TEST_CASE("of many categories, the best subset for two classes is found", "[explain]") {
  Eigen::VectorXd code(300);
  for (int i = 0; i < 300; ++i) code[i] = i % 30;
  const Eigen::VectorXd y =
      code.unaryExpr([](double c) { return std::fmod(c, 7) < 3 ? 1.0 : 0.0; });
  const RankedQuestion best = rank_questions(Dataset(code, y, {.categorical = {0}}))[0];
  CHECK(gini(best.yes) + gini(best.no) == 0);
}

TEST_CASE("a decision tree is a model of its leaves' class shares, within its limits",
          "[explain]") {
  const int classes = GENERATE(2, 4);
  const auto criterion = static_cast<Criterion>(GENERATE(range(0, 4)));
  const Table table = table_of_every_storage(classes, 3000);
  const Eigen::VectorXd y = table.classes(classes);
  const Dataset data(table.X, y, table.options);
  const DecisionTreeOptions options{criterion, 5, 15, 1e-3};
  const Model model = grow_decision_tree(data, options, {.threads = 3});
  CHECK((model.to_bytes() == grow_decision_tree(data, options, {1, Isa::portable}).to_bytes()));
  CHECK((Model::from_bytes(model.to_bytes()).forest() == model.forest()));

  const Tree& tree = model.trees()[0];
  REQUIRE(tree.nodes.size() > 2);
  for (const detail::Drawn& drawn : detail::drawing_order(tree, 0)) CHECK(drawn.depth <= 5);
  std::vector weights(tree.leaves.size() + 1, std::vector<double>(classes));
  for (int i = 0; i < y.size(); ++i) {
    ++weights[tree.leaf_of(table.X.row(i))][static_cast<std::size_t>(y[i])];
    ++weights.back()[static_cast<std::size_t>(y[i])];
  }
  const Eigen::MatrixXd p = model.predict(table.X);
  for (int i = 0; i < 100; ++i) {
    const std::int32_t leaf = tree.leaf_of(table.X.row(i));
    CHECK(p(i, p.cols() - 1) == to_decimals(weights[leaf].back() / tree.leaves[leaf].hessian, 13));
  }
  const auto impurity = detail::is_in_bits(criterion) ? entropy : gini;
  double decrease = 3000 * impurity(weights.back());
  for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf) {
    CHECK(tree.leaves[leaf].rows >= 15);
    decrease -= tree.leaves[leaf].hessian * impurity(weights[leaf]);
  }
  for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
    double gain = 0;
    for (const Tree& each : model.trees()) gain += each.nodes[n].gain;
    CHECK(gain > 1e-3 * 3000);
    decrease -= gain;
  }
  CHECK(decrease == to_decimals(0, 9));
}

TEST_CASE("decision trees on XOR, on pure data and on bad input", "[explain]") {
  const Eigen::MatrixXd X = Eigen::MatrixXd{{0, 0}, {0, 1}, {1, 0}, {1, 1}}.replicate(5, 1);
  const auto data = [&](const Eigen::Vector4d& y) { return Dataset(X, y.replicate(5, 1)); };
  CHECK(grow_decision_tree(data({0, 1, 1, 0})).trees()[0].nodes.empty());
  CHECK(rank_questions(data({0, 1, 1, 0})).empty());
  CHECK(grow_decision_tree(data({0, 0, 0, 0})).predict(X).maxCoeff() < 1e-14);
  CHECK((grow_decision_tree(data({0, 1, 3, 3})).predict_class(X.topRows(4)) ==
         Eigen::Vector4i{0, 1, 3, 3}));
  check_error(ErrorCode::invalid_data, {"row 2", "1.5"}, [&] {
    return grow_decision_tree(data({0, 1, 1.5, 0}));
  });
  check_error(ErrorCode::invalid_option, {"min_rows"}, [&] {
    return rank_questions(data({0, 1, 1, 1}), {.min_rows = 0});
  });
  check_error(ErrorCode::invalid_option, {"this dataset"}, [&] {
    return rank_questions(data({0, 1, 1, 1}), {}, {{rank_questions(titanic())[0]}});
  });
}

}  // namespace test
