// The report's figures, against values that can be worked by hand.

#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "spinney/explain/report/axes.hpp"
#include "support/catch.hpp"

namespace test {
namespace {

/// A tree that gives `values[i]` to the number i.
Tree staircase(const std::vector<double>& values) {
  Tree tree;
  for (int i = 0; const double value : values) {
    tree.leaves.push_back({value, 1, 10});
    const int right = i + 2 < std::ssize(values) ? i + 1 : ~(i + 1);
    if (i + 1 < std::ssize(values))
      tree.nodes.push_back({.left = ~i, .right = right, .threshold = i + 0.5});
    ++i;
  }
  return tree;
}

/// The page's words, with a bar for each run of tags.
std::string words_in(const std::string& page) {
  std::string words;
  bool in_tag = false;
  for (const char c : page.substr(page.find("<body>"))) {
    if (c == '<' && !words.ends_with('|')) words += '|';
    if (!in_tag && c != '<') words += c;
    in_tag = c == '<' || (in_tag && c != '>');
  }
  return words;
}

void check_in_order(const std::string& text, std::initializer_list<const char*> parts) {
  for (std::size_t at = 0; const char* part : parts) {
    INFO(part);
    at = text.find(part, at);
    REQUIRE(at != std::string::npos);
  }
}

}  // namespace

TEST_CASE("a classifier's report leads with its areas, calibration and thresholds", "[explain]") {
  // Probabilities of 0.25 and 0.75. By weight the first has 10 positives in 50, and the second 30.
  const Model model({{{{"x"}}}, Link::sigmoid, {0}, {staircase({-std::log(3), std::log(3)})}});
  const Eigen::VectorXd x = Eigen::Vector4d(0, 0, 1, 1).replicate(20, 1);
  const Eigen::VectorXd y = Eigen::Vector4d(0, 1, 0, 1).replicate(20, 1);
  const Eigen::VectorXd weights = Eigen::Vector4d(4, 1, 2, 3).replicate(20, 1);
  const std::string page = html_report(model, {x, y, weights});
  check_in_order(page, {"id=quality", "id=importances", "id=audit", "id=training", "id=trees"});
  check_contains(words_in(page), {"|0.7083|AUC|0.55|average precision|", "mean gap 0.1|",
                                  "|0.7 (best F1 here)|50.0%|60.0%|75.0%|33.3%|66.7%|70.0%|",
                                  "|0.2|100.0%|40.0%|100.0%|100.0%|57.1%|40.0%|"});
  check_contains(html_report(model, {x, 0 * y}), {"None of these rows are of class 1"});
}

TEST_CASE("a report does not lose sight of a rare class", "[explain]") {
  constexpr int rows = 40'000;
  const Eigen::VectorXd a =
      Eigen::VectorXd::NullaryExpr(rows, [](auto i) { return i % 4000 == 7; });
  const Link link = GENERATE(Link::sigmoid, Link::identity);
  Forest forest{{{{"a"}}}, link, {0}, {staircase({link == Link::sigmoid ? -9.0 : 0.0, 1})}};
  set_origin(forest, {.own_loss = link == Link::sigmoid ? "binary" : "l1"});
  const Model model(forest);
  const std::string words = words_in(html_report(model, {a, a}));
  const std::size_t cell = words.rfind('|', words.find(" ± ", words.find("shuffled: "))) + 1;
  const double on_all = permutation_importance(model, {a, a}).overall[0].mean;
  CHECK(std::stod(words.substr(cell)) == Approx(on_all).epsilon(0.1));
  if (link == Link::sigmoid) check_contains(words, {"|0.025% of these rows"});
}

TEST_CASE("accuracy has its baseline, and a confusion table its threshold", "[explain]") {
  const Eigen::VectorXd x = Eigen::VectorXd::NullaryExpr(100, [](auto i) { return i % 2; });
  const Eigen::VectorXd y = Eigen::VectorXd::NullaryExpr(100, [](auto i) { return i % 20 == 1; });
  Forest forest{{{{"x"}}}, Link::sigmoid, {0}, {staircase({-9, -2})}};
  check_in_order(
      words_in(html_report(Model(forest), {x, y})),
      {"|0.95|accuracy|0.95|accuracy of the commonest class|", "above a probability of 0.5",
       "|0.0%|0.0%|0.0%|", "from a probability of 0.1 up", "|10.0%|100.0%|18.2%|"});
  forest.class_threshold = 0.05;
  check_contains(words_in(html_report(Model(forest), {x, y})),
                 {"|0.55|accuracy|", "above a probability of 0.05", "|10.0%|100.0%|18.2%|"});
}

TEST_CASE("a regression's report has its errors, and the coverage that it claims", "[explain]") {
  const Eigen::VectorXd x = Eigen::VectorXd::Zero(100);
  const Eigen::VectorXd y = Eigen::VectorXd::LinSpaced(100, 1, 100);
  Forest forest{{{{"x"}}}, Link::identity, {0}, {staircase({0, 1})}};
  check_contains(words_in(html_report(Model(forest), {x, y})),
                 {"|50.5|MAE|", "Predicted against actual", "|± 50.5|± 80.5|± 90.5|"});
  check_contains(html_report(Model(forest), {x, x}), {"R2 is left out"});

  forest = {{{{"x"}}},
            Link::sorted,
            {0, 0, 0},
            {staircase({20, 1}), staircase({40, 2}), staircase({80, 3})}};
  set_origin(forest, {.own_loss = "quantile 0.1 0.5 0.9"});
  check_contains(words_in(html_report(Model(forest), {x, y})),
                 {"outer quantiles|80.0%|61.0%|± 8.0%|", "quantile 0.5|50.0%|40.0%|± 10.0%|"});
  forest.interval = {0.8, 5};
  check_contains(words_in(html_report(Model(forest), {x, y})),
                 {"|0.71|coverage|70|width|", "the interval|80.0%|71.0%|", "margin of 5",
                  "There is none: ", "calibrated interval", "|tree 0: quantile 0.5|"});
  forest.trees[0].nodes[0].gain = 34449543234767;
  check_contains(words_in(html_report(Model(forest), {x})), {"|3.44e+13|", "|gain 3.445e+13|"});
}

TEST_CASE("a report says how the model was trained", "[explain]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(60, 0, 59);
  const Eigen::VectorXd classes = (x / 20).array().floor();
  const TrainOptions options{.rounds = 3, .tree = {.max_leaves = 3, .vector_leaves = true}};
  const Model model = train(Dataset(x, classes), Softmax{3}, options).model;
  double mean_area = 0;
  for (int k = 0; k < 3; ++k) {
    mean_area +=
        evaluate(Auc{}, model.predict(x).col(k), (classes.array() == k).cast<double>()) / 3;
  }
  check_contains(
      words_in(html_report(model, {x, classes},
                           {.train_options = options, .warnings = {{{}, "`l2` is <large>"}}})),
      {"|" + detail::number_text(mean_area) + "|mean AUC|", "True fall in loss",
       "with vector leaves|", "|most rows in a tree|60|",
       "|Options|rounds|3|tree.max_leaves|3|tree.vector_leaves|true|all others|default|",
       "l2 is &#60;large&#62;."});

  const Eigen::MatrixXd bounds = survival_labels(x.array() + 1, classes.cwiseMin(1));
  const Model cox = train(Dataset(x, bounds), Cox{}, {.rounds = 2}).model;
  const double index = evaluate(Concordance(SurvivalScore::hazard), cox.predict(x), bounds);
  check_contains(words_in(html_report(cox, {x, bounds})),
                 {"|" + detail::number_text(index) + "|concordance|", "shuffled", "two bounds",
                  "The mean relative hazard"});
}

TEST_CASE("dependence shows categories by their effect, and ordered labels in order", "[explain]") {
  const Eigen::Vector3d x(0, 1, 2);
  const auto dependence = [&](const Feature& feature) {
    const std::string page =
        html_report(Model({{{feature}}, Link::identity, {0}, {staircase({2, 1, 3})}}), {x});
    return words_in("<body>" + page.substr(page.find("id=dependence")));
  };
  const std::string name = "a name that is too long to stand on one line";
  check_contains(dependence({"c", true, {"first", "second", name}}),
                 {"|a name that is too long to |stand on one line|first|second|"});
  check_contains(dependence({"c", false, {"S", "M", "L"}}), {"|S|M|L|"});
  check_contains(dependence({.name = "at", .notation = Notation::time}), {"|00:00:01|"});
}

TEST_CASE("an axis has many ticks, each with room for its label", "[explain]") {
  using namespace detail::report;
  for (int i = 0; i < 100; ++i) {
    const double size = std::pow(1.3, i - 40);
    const Scale x({-size, 2 * size}, 190, 885);
    const std::vector<Tick> ticks = x.ticks();
    REQUIRE(ticks.size() >= (size > 1e-3 && size < 1e4 ? 5 : 3));
    CHECK(x(ticks[1].value) - x(ticks[0].value) > widest(ticks));
  }
  const auto labels = [](double days) {
    std::string all;
    for (const Tick& tick : Scale({0, days * 86400}, 0, 300).ticks({Notation::date}))
      all += tick.text + " ";
    return all;
  };
  CHECK(labels(20) == "1970-01-01 1970-01-08 1970-01-15 ");
  CHECK(labels(300) == "1970-01 1970-04 1970-07 1970-10 ");
  CHECK(labels(1500) == "1970 1971 1972 1973 1974 ");
}

}  // namespace test
