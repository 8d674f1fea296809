// The rules by which text becomes a feature's values.

#include <spinney/forest/sparse_indices.hpp>
#include <spinney/train.hpp>
#include <string>

#include "support/catch.hpp"

namespace test {

TEST_CASE("ISO 8601 dates and times are read as seconds, and nothing else is", "[data]") {
  constexpr double day = 1582934400;
  for (const auto& [text, seconds] : std::initializer_list<std::pair<const char*, double>>{
           {"2020-02-29", day},
           {" 2020-02 ", day - 28 * 86400},
           {"2020-02-29 01:02", day + 3720},
           {"2020-02-29T01:02:03.25Z", day + 3723.25},
           {"2020-02-29T01:00:00-02:30", day + 12600},
           {"1969-12-31", -86400}}) {
    CAPTURE(text);
    CHECK(spelling::seconds(text, Notation::date).value_or(0) == seconds);
  }
  for (const char* text :
       {"", "2021-02-29", "1-2-3", "2020-13", "2020-01-1", "2020-01-01x", "2020-01-01T", "12:00"}) {
    CAPTURE(text);
    CHECK_FALSE(spelling::seconds(text, Notation::date).has_value());
  }
  CHECK(spelling::seconds("12:00:01", Notation::time).value_or(0) == 43201);
  CHECK_FALSE(spelling::seconds("12:5", Notation::time).has_value());
}

TEST_CASE("a text finds its own label first, and then one of the same value", "[data]") {
  const Feature feature{"c", true, {"1", "1.0", "07", " NA", "False"}};
  const FeatureReader reader(feature);
  for (const auto& [text, code] : std::initializer_list<std::pair<const char*, double>>{
           {"1", 0}, {"1.0", 1}, {"+1e0", 0}, {"07 ", 2}, {"NA", 3}, {"FALSE", 4}, {"-0", 4}}) {
    CAPTURE(text);
    CHECK(reader.read(text).value == code);
  }
  CHECK((reader.read("7").kind == Reading::Kind::unknown));
  CHECK((reader.read("?").kind == Reading::Kind::missing));
}

TEST_CASE("named columns follow the rules for text, and a saved model keeps them", "[data]") {
  Columns table;
  table.add_text("flag", {"True", "false", "FALSE", "-"})
      .add_text("day", {"1970-01-02", "-", "1970-01-01", ""})
      .add_text("size", {"L", "S", "S", "L"})
      .add("x", {1, -999, 2, 3});
  const Dataset data(table, {1, 2, 3, 4},
                     {.ordered = {{2, {"S", "M", "L"}}}, .missing_marks = {"-", "-999"}});
  const Schema schema{{{"flag", true, {"FALSE", "True"}},
                       {.name = "day", .notation = Notation::date},
                       {"size", false, {"S", "M", "L"}},
                       {"x"}},
                      {},
                      {"-", "-999"}};
  CHECK((Model::from_bytes(train(data, SquaredError{}).model.to_bytes()).schema() == schema));
  const Eigen::MatrixXd X = table.matrix(schema);
  const Eigen::Matrix4d expected{{1, 86400, 2, 1}, {0, -1, 0, -1}, {0, 0, 0, 2}, {-1, -1, 2, 3}};
  CHECK((X.unaryExpr([](double x) { return math::is_nan(x) ? -1 : x; }) == expected));
}

TEST_CASE("a model of some sparse columns can be given them all", "[data]") {
  const Forest narrow{.schema = sparse_schema({2, 5}),
                      .start_scores = {0},
                      .trees = {{{{.feature = 1, .left = ~0, .right = ~1}}, {{1}, {2}}}}};
  const Eigen::Matrix<double, 2, 6> X{{1, 1, 1, 1, 1, 0}, {0, 0, 0, 0, 0, 1}};
  CHECK((Model(with_all_columns(narrow)).predict(X) == Eigen::Vector2d(1, 2)));
  const Model exported = Model::from_bytes(Model(narrow).to_bytes(Format::lightgbm));
  CHECK((exported.predict(X) == Eigen::Vector2d(1, 2)));
}

}  // namespace test
