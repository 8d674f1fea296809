// What the library makes of a column, of labels and of a task.

#include <cstdint>
#include <spinney/fit/task.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace test {
namespace {

using CellTexts = std::vector<std::string>;

Feature feature_of_texts(const CellTexts& texts) {
  return Columns().add_text("c", texts).schema().features[0];
}

/// These texts, and then the numbers from 0 to 19.
CellTexts with_counted_texts(CellTexts texts) {
  for (int i = 0; i < 20; ++i) texts.push_back(std::to_string(i));
  return texts;
}

LabelTable labels_named_y(const std::vector<double>& values) {
  return {{NamedColumn("y", values)}};
}

}  // namespace

TEST_CASE("text that holds numbers is numeric, unless it holds codes", "[table]") {
  CHECK(feature_of_texts(with_counted_texts({"?", " ", "", "NA", "1.5e3", "True"})) ==
        Feature{"c"});
  CHECK(feature_of_texts({"False", "True", "?"}) == Feature{"c"});
  CHECK(feature_of_texts({"01234", "99501"}).categorical);
  CHECK(feature_of_texts({"9007199254740992", "9007199254740993"}).categories.size() == 2);
  CHECK(feature_of_texts({"NA", "EU"}).categories == CellTexts{"EU"});
  CHECK(feature_of_texts({"NA", "EU", ""}).categories == CellTexts{"EU", "NA"});
  CHECK(
      Columns().add_coded("c", {0, 1, -1}, CellTexts{"?", "EU"}).schema().features[0].categories ==
      CellTexts{"?", "EU"});
  check_error(ErrorCode::invalid_data, {R"(row 1, column "c": "n.d.")", "`missing_marks`"}, [] {
    return feature_of_texts(with_counted_texts({"1", "n.d."}));
  });
  NamedColumn declared = NamedColumn::text("c", with_counted_texts({"n.d."}));
  declared.declared.categorical = true;
  CHECK(Columns().add(declared).schema().features[0].categories.size() == 21);
}

TEST_CASE("dates in another form than ISO 8601 are refused, and codes are not", "[table]") {
  for (const CellTexts& dates :
       std::initializer_list<CellTexts>{{"1/31/2020", "2/1/2020"},
                                        {"31.01.2020", "01.02.2020"},
                                        {"2020/01/31", "2020/02/01"},
                                        {"31-01-20", "01-02-20"},
                                        {"31 Jan 2020", "01 Feb 2020"},
                                        {"Jan-21", "Feb-21"},
                                        {"January 1st, 2020", "March 2nd, 2020"},
                                        {"Mon, 6 Jan 2020", "Tue, 7 Jan 2020"},
                                        {"9:45", "10:15"},
                                        {"9:45 AM", "1:15 PM"},
                                        {"1/2020", "11/2020"},
                                        {"2020Q1", "2020Q2"},
                                        {"2020-01-31 09:45:00 UTC", "2020-01-31 09:46:00 CET"},
                                        {"01JAN2020", "02JAN2020"},
                                        {"1/31/2020 9:45", "2/1/2020 13:00"},
                                        {"1 day, 2:00:00", "2 days, 0:00:00"},
                                        {"2020-1-5", "2020-1-6"},
                                        {"1. März 2020", "2. März 2020"},
                                        {"2020年1月5日", "2020年1月6日"},
                                        {"1/5/20", "1/6/20"}}) {
    CAPTURE(dates[0]);
    check_error(ErrorCode::invalid_data, {"ISO 8601", "`categorical`"},
                [&] { return feature_of_texts(dates); });
    check_error(ErrorCode::invalid_data, {"ISO 8601"},
                [&] { return read_times(NamedColumn::text("t", dates)); });
  }
  for (const CellTexts& codes : std::initializer_list<CellTexts>{{"10-19", "20-29"},
                                                                 {"1-2-3", "1-2-4"},
                                                                 {"Jan", "Feb"},
                                                                 {"A1", "B2"},
                                                                 {"Q1", "Q2"},
                                                                 {"1st", "2nd"},
                                                                 {"555-12-3456", "555-12-3457"},
                                                                 {"v1.2.10", "v1.2.11"},
                                                                 {"3/4", "1/2"},
                                                                 {"12 Market St", "14 Market St"},
                                                                 {"chr1:10", "chr2:20"},
                                                                 {"M1", "M2"},
                                                                 {"mar1", "x2"}}) {
    CAPTURE(codes[0]);
    CHECK(feature_of_texts(codes).categorical);
  }
  CHECK(read_times(NamedColumn::text("t", {"10", "9"})) == std::vector<double>{10, 9});
}

TEST_CASE("a category keeps its identity in any type", "[table]") {
  const auto codes_of = [](NamedColumn trained, const NamedColumn& given) -> Eigen::VectorXd {
    trained.declared.categorical = true;
    return Columns().add(given).matrix(Columns().add(trained).schema());
  };
  const std::vector<std::int64_t> ids{std::int64_t{1} << 53, (std::int64_t{1} << 53) + 1};
  const NamedColumn wide("c", std::span(ids));
  CHECK(codes_of(wide, wide) == Eigen::Vector2d(0, 1));
  const std::vector<float> tenths{0.1F, 0.2F};
  const std::vector<NamedColumn> shares{NamedColumn("c", std::span(tenths)),
                                        NamedColumn("c", tenths),
                                        NamedColumn::text("c", {"0.1", "0.20"})};
  NamedColumn days("c", Numbers{0, 86400});
  days.declared.notation = Notation::date;
  const std::vector<NamedColumn> dates{
      days, NamedColumn::text("c", {"1970-01-01 00:00:00", "1970-01-02"})};
  for (const std::vector<NamedColumn>& forms : {shares, dates}) {
    for (const NamedColumn& trained : forms) {
      for (const NamedColumn& given : forms)
        CHECK(codes_of(trained, given) == Eigen::Vector2d(0, 1));
    }
  }
}

TEST_CASE("a table is read alike on any threads", "[table]") {
  std::vector<double> places(100'000);
  for (std::size_t i = 0; i < places.size(); ++i)
    places[i] = i % 40'001 == 40'000 ? 2.0 : static_cast<double>(i % 2);
  Columns table;
  table.add_coded("c", places, CellTexts{"a", "b", "new"}).add("x", places);
  const Model model({.schema = {{{"x"}, {"c", true, {"b", "a"}}}}, .start_scores = {0}});
  const auto [X, warnings] = table.read(model.inputs(), {.threads = 3});
  std::size_t wrong = 0;
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    const double place = places[detail::to_size(i)];
    if (X(i, 0) != place || (place == 2 ? !math::is_nan(X(i, 1)) : X(i, 1) != 1 - place)) ++wrong;
  }
  CHECK(wrong == 0);
  check_contains(warnings.at(0).message, {"2 cells", "\"new\" in row 40000"});
}

TEST_CASE("the labels choose the loss and the classes", "[table]") {
  const LabelTable names{{NamedColumn::text("y", {"b", "a ", "a", "b"})}};
  const Task binary = choose_task(names);
  CHECK((binary.kind == LossKind::binary_log_loss && binary.classes == CellTexts{"a", "b"}));
  CHECK(binary.read(names) == Eigen::Vector4d(1, 0, 0, 1));
  check_error(ErrorCode::invalid_data, {"row 1", "\"c\" is not a class"}, [&] {
    return binary.read({{NamedColumn::text("y", {"a", "c"})}});
  });
  check_error(ErrorCode::invalid_data, {"row 0", "label is missing"}, [&] {
    return binary.read({{NamedColumn::text("y", {"", "a"})}});
  });

  const LabelTable counted = labels_named_y({1, 2, 3, 3, 2, 1});
  CHECK((choose_task(counted).kind == LossKind::softmax));
  CHECK((choose_task(counted, {.labels = LabelKind::amounts}).kind == LossKind::squared_error));
  CHECK((choose_task(counted, {.parameters = {.huber_delta = 2}}).kind == LossKind::huber));
  CHECK(choose_task(labels_named_y({10, 9, 1e5}), {.labels = LabelKind::classes}).classes ==
        CellTexts{"9", "10", "100000"});
  check_error(ErrorCode::invalid_option, {"`huber_delta` is for `loss` huber, not l1"}, [&] {
    return choose_task(counted, {.loss = "l1", .parameters = {.huber_delta = 2}});
  });
  check_error(ErrorCode::invalid_data, {"row 1", "poisson", "not -1"}, [&] {
    return choose_task(counted, {.loss = "poisson"}).read(labels_named_y({1, -1}));
  });
}

TEST_CASE("a row that totals the others is refused, and a great label is not", "[table]") {
  const auto read = [](const std::vector<double>& y) { return read_labels(labels_named_y(y), {}); };
  std::vector<double> labels(40);
  for (int i = 0; i < 40; ++i) labels[i] = 1.25 + i % 5;
  const double sum = 130;
  const auto with = [&](std::ptrdiff_t row, std::initializer_list<double> more) {
    std::vector<double> all = labels;
    all.insert(all.begin() + row, more);
    return all;
  };
  const auto check_is_total = [&](const std::vector<double>& y, const std::string& row) {
    check_error(ErrorCode::invalid_data, {row, "total"}, [&] { return read(y); });
  };
  check_is_total(with(40, {sum}), "row 40,");
  check_is_total(with(40, {sum + 0.01}), "row 40,");
  check_is_total(with(40, {sum, sum / 40}), "row 40,");
  check_is_total(with(0, {sum}), "row 0,");
  check_is_total(with(17, {sum}), "row 17,");
  std::vector<double> with_subtotals = with(40, {sum / 2, sum});
  with_subtotals.insert(with_subtotals.begin() + 20, sum / 2);
  check_is_total(with_subtotals, "row 42,");
  CHECK(read(with(40, {sum + 1})).size() == 41);
  CHECK(read({0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1}).size() == 12);
  CHECK(read({1, -1, 1, -1, 1, 1, -1, 1, -1, 1, -1, 1}).size() == 12);
  CHECK(read({1, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512}).size() == 11);
  CHECK_FALSE(detail::total_row(with(40, {math::infinity}), {}).has_value());  // a censored time
  CHECK(read({0, 1, 2, 3}).size() == 4);
}

TEST_CASE("an event beside a time is not taken for a bound", "[table]") {
  const NamedColumn event("event", Numbers{1, 0, 1});
  const NamedColumn time("time", Numbers{10, 100, 100});
  for (const LabelTable& labels : {LabelTable{{event, time}}, LabelTable{{time, event}}}) {
    check_error(ErrorCode::invalid_data, {"only 0 and 1", "survival_labels"},
                [&] { return read_time_bounds(labels); });
  }
  CHECK(read_time_bounds({{time}, event}) == survival_labels({10, 100, 100}, {1, 0, 1}));
  CHECK(read_time_bounds({{event, NamedColumn("high", Numbers{3, 1, math::nan})}})(2, 1) ==
        math::infinity);
  CHECK(read_time_bounds({{event, NamedColumn("high", Numbers{2, 1, 2})}}).rows() == 3);
}

}  // namespace test
