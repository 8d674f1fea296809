#include <spinney/explain/describe.hpp>
#include <spinney/spinney.hpp>
#include <string>

#include "support/catch.hpp"
#include "support/examples.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// A stump on a category, in which every name is `name`.
Model named_model(const std::string& name) {
  const Tree stump{{{.left = ~0,
                     .right = ~1,
                     .categorical = true,
                     .category_count = 1,
                     .gain = 2,
                     .unsplit = {0, 2, 8}}},
                   {{-1, 1, 3}, {1, 1, 5}},
                   {0}};
  return Model({{{{name, true, {name, "other"}}}, {name, "b", "c"}},
                Link::softmax,
                {0, 0, 0},
                {stump, stump, stump}});
}

}  // namespace

TEST_CASE("a tree as text and as DOT", "[explain]") {
  const Model model = Iris().fit().model;
  CHECK(tree_text(model, 4) ==
        "tree 4: versicolor\n"
        "petal_length <= 5.15 or missing  (gain 8.247, 90 rows)\n"
        "  yes: value 0.506141  (68 rows)\n"
        "  no:  value -0.916849  (22 rows)\n");
  check_contains(tree_dot(model, 0),
                 {"n0 [label=\"petal_length <= 1.8\\ngain 56.8", "n0 -> n2 [label=no]"});
  check_error(ErrorCode::invalid_option, {"no tree 6"}, [&] { return tree_dot(model, 6); });
  const std::string cut = tree_text(grow_decision_tree(titanic()), 0, {.max_depth = 1});
  CHECK(std::ranges::count(cut, '\n') == 4);
  check_contains(cut, {"split further"});
}

TEST_CASE("a question says where its missing values and its threshold lie", "[explain]") {
  const auto text = [](const Node& node) {
    return detail::node_text({{{{"", true, {"a", "b"}}}}}, {{node}, {}, {0, 1, 7}}, node);
  };
  CHECK(text({.threshold = 1700000000000.5}) == "f0 <= 1700000000000.5");
  CHECK(text({.missing = Missing::nan, .missing_left = true, .threshold = -0.25}) ==
        "f0 <= -0.25 or missing");
  CHECK(text({.missing = Missing::nan, .threshold = math::infinity}) == "f0 is not missing");
  CHECK(text({.missing = Missing::zero, .threshold = 3}) == "f0 <= 3 but not 0");
  CHECK(text({.categorical = true, .category_count = 3}) == "f0 in {a, b, 7}");
}

TEST_CASE("a threshold is shown as its feature is written", "[explain]") {
  const auto text = [](const Feature& feature, double threshold) {
    return detail::node_text({.schema = {{feature}}}, {}, {.threshold = threshold});
  };
  const Feature size{"size", false, {"S", "M", "L"}};
  CHECK(text(size, 1.5) == "size <= M");
  CHECK(text(size, -0.5) == "size <= -0.5");
  const Feature day{.name = "day", .notation = Notation::date};
  for (const std::string date : {"2020-02-29", "1969-12-31 12:00", "0987-01-02 03:04:05.250"}) {
    CHECK(text(day, spelling::seconds(date, Notation::date).value_or(0)) == "day <= " + date);
  }
  CHECK(text(day, 1e200) == "day <= 1e+200");
  CHECK(text({.name = "at", .notation = Notation::time}, 34230) == "at <= 09:30:30");
}

TEST_CASE("users' names stay text in DOT and in HTML", "[explain]") {
  const std::string name = "<x>'\"\\N&lt;\n\xff";
  const Model model = named_model(name);
  check_contains(tree_dot(model, 0), {"[label=\"<x>'\\\"\\\\N&amp;lt; \ufffd is <x>"});
  const Eigen::VectorXd X{{0, 1, 0, 1}};
  const std::string page = html_report(model, {X, {0, 1, 2, 0}}, {.title = name});
  check_contains(page, {"<title>&#60;x&#62;&#39;&#34;\\N&#38;lt; \ufffd</title>"});
  CHECK(detail::is_utf8(page));
  for (const char* raw : {"<x", "x>", "'\"\\", "&lt;"}) CHECK(!has(page, raw));
  CHECK(tree_dot(named_model(std::string(100'000, 'x')), 0).size() < 1000);
}

TEST_CASE("the report has every section, with the library's figures, and loads nothing",
          "[explain]") {
  const Iris iris;
  const Model model = iris.fit().model;
  const LabelledRows training{iris.training.X, iris.training.labels};
  check_contains(html_report(model, training),
                 {"gains sum to 140.2", "from 98.64 to 17.88", "<td>80.76</td>"});
  const auto held_out = [&](int threads) {
    return html_report(model, {iris.held_out.X, iris.held_out.labels}, {.training = training},
                       {threads});
  };
  const std::string page = held_out(1);
  CHECK((page == held_out(3)));
  check_contains(
      page, {"id=curves", "id=confusion", "id=audit", "id=importances", "id=shap", "id=dependence",
             "id=trees", "<b>0.157</b>log loss", "macro F1 0.9305", "training rows", "<svg"});
  for (const char* outside : {"<script", "src=", "url(", "://"}) CHECK(!has(page, outside));
  CHECK(!has(html_report(model, {iris.held_out.X}), "id=audit"));
}

TEST_CASE("degenerate models are explained too", "[explain]") {
  const Eigen::MatrixXd X{{1, math::nan}};
  const Model model = train(Dataset(X, {3.0}), SquaredError{}, {.rounds = 2}).model;
  CHECK((shap_values(model, X) == Eigen::RowVector3d{0, 0, 3}));
  CHECK(realised_importance(audit_gain(model, {X, {5.0}})).no_feature == 0);
  CHECK(tree_text(model, 0) == "tree 0\nvalue 3  (1 row)\n");
  for (const Model& each : {model, model.first_rounds(0), grow_decision_tree(Dataset(X, {1.0}))}) {
    const std::string page = html_report(each, {X, {1.0}});
    check_contains(page, {"id=importances", "</html>"});
    CHECK(!has(page, "nan<"));
  }
}

}  // namespace test
