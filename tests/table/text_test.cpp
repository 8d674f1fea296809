// The rules by which text becomes a feature's values.

#include <spinney/fit/data/dataset_schema.hpp>
#include <spinney/model/sparse_indices.hpp>
#include <spinney/train.hpp>
#include <string>

#include "support/catch.hpp"

namespace test {

TEST_CASE("ISO 8601 dates and times are read as seconds, and nothing else is", "[table]") {
  constexpr double day = 1582934400;
  for (const auto& [text, seconds] : std::initializer_list<std::pair<const char*, double>>{
           {"2020-02-29", day},
           {" 2020-02 ", day - 28 * 86400},
           {"2020-02-29 01:02", day + 3720},
           {"2020-02-29T01:02:03.25Z", day + 3723.25},
           {"2020-02-29T01:00:00-02:30", day + 12600},
           {"1900-03-01", -2203891200},
           {"1969-12-31", -86400}}) {
    CAPTURE(text);
    CHECK(spelling::seconds(*spelling::iso_text(seconds, Notation::date), Notation::date)
              .value_or(0) == seconds);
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

TEST_CASE("a text finds its own label first, and then one of the same value", "[table]") {
  const Feature feature{"c", true, {"1", "1.0", "07", " NA", "False"}};
  const FeatureReader reader(feature);
  for (const auto& [text, code] : std::initializer_list<std::pair<const char*, double>>{
           {"1", 0}, {"1.0", 1}, {"07 ", 2}, {"NA", 3}, {"FALSE", 4}, {"-0", 4}}) {
    CAPTURE(text);
    CHECK(reader.read(text).value == code);
  }
  CHECK((reader.read("+1e0").kind == Reading::Kind::unreadable));
  CHECK((reader.read("7").kind == Reading::Kind::unknown));
  CHECK((reader.read("?").kind == Reading::Kind::missing));
}

TEST_CASE("a text is one value however its accents are encoded", "[table]") {
  const std::vector<std::string> composed{"Malm\u00f6", "Hu\u1ec7", "\ud55c", "\u00e9\u0316"};
  const std::vector<std::string> decomposed{"Malmo\u0308", "Hue\u0323\u0302", "\u1112\u1161\u11ab",
                                            "e\u0316\u0301"};
  for (std::size_t i = 0; i < composed.size(); ++i) {
    CHECK(LabelIndex(composed).find(decomposed[i]).value_or(9) == i);
    CHECK(LabelIndex(decomposed).find(composed[i]).value_or(9) == i);
    CHECK(distinct_labels({decomposed[i], composed[i]}) == std::vector{composed[i]});
  }
  // Other letters, marks of one class in another order, and bytes that are no UTF-8.
  CHECK(distinct_labels({"o", "\u00f6", "\u00f3", "\u01d6", "\u1e7b", "\xf6", "\xc3", "\xc3o"})
            .size() == 8);
}

TEST_CASE("texts of any length get a code each", "[table]") {
  std::vector<std::string> texts{""};
  for (std::size_t size = 1; size < 70; ++size) {
    texts.emplace_back(size, '\0');
    for (std::size_t i = 0; i < size; ++i) texts.emplace_back(size, '\0')[i] = '\xff';
  }
  TextCoder coder;
  for (const std::string& text : texts) coder.code_of(text);
  CHECK(coder.labels() == texts);
  CHECK(std::ranges::all_of(texts, [&](auto& text) { return texts[coder.code_of(text)] == text; }));
}

TEST_CASE("coded text is the column that its texts would make", "[table]") {
  const std::vector<std::string> labels{"b", "", "unused", "a", "b"};
  Columns coded, plain;
  coded.add_coded("c", {3, 0, -1, 4, 1, math::nan}, labels);
  plain.add_text("c", {"a", "b", "", "b", "", ""});
  const Schema schema = plain.schema();
  CHECK(coded.schema() == schema);
  const auto codes_of = [&](const Columns& table) -> Eigen::MatrixXd {
    return table.matrix(schema).unaryExpr([](double x) { return math::is_nan(x) ? -1 : x; });
  };
  CHECK(codes_of(coded) == codes_of(plain));
  for (const double code : {5.0, -2.0, 0.5, math::infinity}) {
    check_error(ErrorCode::invalid_data,
                {detail::concat("column \"c\" has 5 labels, but row 1 holds the code ", code)},
                [&] {
                  Columns().add_coded("c", {0, code}, labels);
                });
  }
}

TEST_CASE("a column's view follows its numbers, and is read as a copy would be", "[table]") {
  std::vector<long> numbers{7, -999, 5};
  Columns table;
  table.add_view("n", std::span<const long>(numbers)).add("x", {1, 2, 3});
  numbers[2] = 8;
  CHECK(table.matrix(table.schema()).col(0) == Eigen::Vector3d(7, -999, 8));
  const Eigen::MatrixXd X = table.matrix({{{"n", true, {"8", "7"}}}, {}, {"-999"}});
  CHECK((X(0) == 1 && math::is_nan(X(1)) && X(2) == 0));
  check_error(ErrorCode::invalid_data, {"column \"n\" must hold text, not numbers"}, [&] {
    (void)table.matrix({{{"n", true, {"a"}}}});
  });
  check_error(ErrorCode::invalid_data, {"column \"short\" has 2 rows, but the others have 3"},
              [&] { table.add_view("short", std::span<const long>(numbers).first(2)); });
}

TEST_CASE("a view stands for its matrix in training and in predicting", "[table]") {
  const Eigen::MatrixXf X = Eigen::VectorXf::LinSpaced(60, 0, 1);
  const MatrixView view(X);
  const Dataset data(view, X.col(0));
  CHECK(data.with_rows(view, X.col(0)).rows() == 60);
  const Model model = train(data, SquaredError{}, {.rounds = 2}).model;
  Eigen::MatrixXd predictions(60, 1);
  model.predict_into(view, predictions);
  CHECK(predictions == train(Dataset(X, X.col(0)), SquaredError{}, {.rounds = 2}).model.predict(X));
}

TEST_CASE("a feature is complete unless a cell is empty, marked or unknown", "[table]") {
  Columns table;
  table.add("full", {1, 2}).add("gap", {1, math::nan}).add("marked", {1, -999});
  table.add_text("words", {"a", "b"}).add_text("blank", {"a", " "});
  const auto complete = [&](DatasetOptions options) {
    return training_matrix(table, options).complete_features;
  };
  CHECK(complete({}) == std::vector<std::size_t>{0, 2, 3});
  CHECK(complete({.missing_marks = {"-999", "b"}}) == std::vector<std::size_t>{0});
}

TEST_CASE("named columns follow the rules for text, and a saved model keeps them", "[table]") {
  Columns table;
  table.add_text("flag", {"True", "false", "FALSE", "-"})
      .add_text("day", {"1970-01-02", "-", "1970-01-01", ""})
      .add_text("size", {"L", "S", "S", "L"})
      .add("x", {1, -999, 2, 3});
  const Dataset data(table, {1, 2, 3, 4},
                     {.ordered = {{2, {"S", "M", "L"}}}, .missing_marks = {"-", "-999"}});
  const Schema schema{{{"flag"},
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

TEST_CASE("a model of some sparse columns can be given them all", "[table]") {
  const Forest narrow{.schema = sparse_schema({2, 5}),
                      .start_scores = {0},
                      .trees = {{{{.feature = 1, .left = ~0, .right = ~1}}, {{1}, {2}}}}};
  const Eigen::Matrix<double, 2, 6> X{{1, 1, 1, 1, 1, 0}, {0, 0, 0, 0, 0, 1}};
  CHECK((Model(with_all_columns(narrow)).predict(X) == Eigen::Vector2d(1, 2)));
  const Model exported = Model::from_bytes(Model(narrow).to_bytes(Format::lightgbm));
  CHECK((exported.predict(X) == Eigen::Vector2d(1, 2)));
}

}  // namespace test
