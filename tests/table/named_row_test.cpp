// Input by name: `FeatureNames`, `NamedRow` and `Columns::read`.

#include <spinney/model.hpp>
#include <spinney/table/columns.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/heap.hpp"

namespace test {
namespace {

/// Its one split shows that "age" had no missing values.
Model shop_model(const std::string& imported_from = "") {
  Forest forest{.schema = {.features = {{"age"},
                                        {"home_city", true, {"Lima", "Oslo"}},
                                        {"zip", true, {"7", "100000"}},
                                        {.name = "since", .notation = Notation::date}},
                           .missing_marks = {"-999"}},
                .start_scores = {0},
                .trees = {{{{.left = ~0, .right = ~1}}, {{1}, {2}}}}};
  if (!imported_from.empty()) set_origin(forest, {Library::lightgbm, imported_from});
  return Model(forest);
}

std::string listed(std::span<const double> values) {
  std::string text;
  for (const double x : values) text += math::is_nan(x) ? "- " : detail::concat(x, " ");
  return text;
}

}  // namespace

TEST_CASE("a feature takes the column whose name is nearest its own", "[table]") {
  const auto columns = [](const std::vector<Feature>& features, bool imported,
                          const std::vector<std::string>& header) {
    std::string places;
    for (const auto place : FeatureNames(features, imported).columns_in(header))
      places += place ? std::to_string(*place) : "-";
    return places;
  };
  CHECK(columns({{"a_b"}, {"c d"}, {" e"}, {"G"}}, false, {"a b", "c_d", "e", "g"}) == "0-2-");
  CHECK(columns({{"a_b"}, {"c"}}, false, {"a b", "a_b", " c "}) == "12");
  CHECK(columns({{"_a_b"}}, false, {"a b"}) == "-");
  CHECK(columns({{"_a_b"}, {"_c"}, {"c"}}, true, {"a b", "c"}) == "0-1");
  CHECK(columns({{}, {}}, false, {"f1", "Column_1", "Column_0", "Column_2"}) == "21");
  CHECK(columns({{}, {}}, false, {"f01", "f0", "Column_1"}) == "1-");
}

TEST_CASE("a row is set by name or by handle, with no allocation", "[table]") {
  NamedRow row(shop_model().inputs());
  const NamedRow::Handle zip = row.handle("zip");
  const NamedRow::Handle stray = row.handle("a name too long for a string to hold by itself");
  CHECK((zip && !stray));
  const HeapWatch heap;
  row.set("age", " 41.5").set("home city", "Oslo").set(zip, 1e5).set("since", "1970-01-02");
  row.set(stray, 1).set("Age", "x").set("zip", "a category too long for a string to hold");
  const std::size_t unknown_categories = row.unknown_categories();
  row.set(zip, 1e5);
  const auto allocations = heap.allocations();
  CHECK(allocations == 0);
  CHECK(listed(row.values()) == "41.5 1 1 86400 ");
  CHECK((row.unknown_names() == 2 && unknown_categories == 1 && row.unknown_categories() == 0));

  row.set("age", -999).set("home city", nullptr).set(zip, "7.0").set("since", "");
  CHECK(listed(row.values()) == "- - 0 - ");
  row.clear().set("home_city", "Lima").set("home city", "Oslo").set("age", true);
  CHECK(listed(row.values()) == "1 0 - - ");
  CHECK(row.warnings().empty());

  const std::vector<Warning> warnings = row.clear().set("id", 3).set("zip", "007").warnings();
  REQUIRE(warnings.size() == 3);
  check_contains(warnings[0].message, {"\"zip\"", "does not know", "\"007\""});
  check_contains(warnings[1].message, {"\"age\"", "had none in training"});
  check_contains(warnings[2].message, {"no feature", "\"id\""});
  CHECK(NamedRow(shop_model("regression").inputs()).set("zip", "007").values()[2] == 0);
}

TEST_CASE("a row refuses what it cannot read, and what it is told to", "[table]") {
  constexpr auto code = ErrorCode::invalid_data;
  NamedRow row(shop_model().inputs(),
               {.names = OnUnknown::refuse, .categories = OnUnknown::refuse});
  row.set("age", 3).set("zip", 7);
  check_error(code, {"\"age\"", "\"old\" is not a plain number"}, [&] { row.set("age", "old"); });
  check_error(code, {"\"since\"", "ISO 8601"}, [&] { row.set("since", "1.2.2020"); });
  check_error(code, {R"("zip" has no category "8")"}, [&] { row.set("zip", 8); });
  check_error(code, {"no feature \"id\""}, [&] { row.set("id", 1); });
  check_error(code, {"no feature \"id\""}, [&] { return row.handle("id"); });
  check_error(ErrorCode::invalid_option, {"handle", "\"age\""},
              [&] { row.set(NamedRow(shop_model().inputs()).handle("age"), 1); });
  CHECK(listed(row.values()) == "3 - 0 - ");

  const std::string seeds = SPINNEY_TEST_FOLDER "/fuzz/seeds/";
  check_error(ErrorCode::invalid_model, {"category_columns"},
              [&] { return NamedRow(Model::load(seeds + "unclear_lists-lightgbm.txt").inputs()); });
  NamedRow guessed(Model::load(seeds + "declared_integers-lightgbm.txt").inputs());
  check_error(code, {"\"shop\" does not fit"}, [&] { guessed.set("shop", 0); });
  check_error(ErrorCode::invalid_model, {"two", "\"a\""}, [&] {
    return NamedRow(Model({.schema = {{{"a"}, {"a"}}}, .start_scores = {0}}).inputs());
  });
}

TEST_CASE("an unknown name beside an unset feature is taken for a misspelling", "[table]") {
  NamedRow row(shop_model().inputs());
  row.set("aeg", 60).set("home_city", "Oslo").set("zip", 7).set("since", nullptr);
  check_error(ErrorCode::invalid_data, {"\"aeg\"", "\"age\" is not set"},
              [&] { return row.values(); });
  CHECK(listed(row.set("age", nullptr).values()) == "- 1 0 - ");
  CHECK(listed(row.clear().set("age", 60).values()) == "60 - - - ");
  NamedRow lenient(shop_model().inputs(), {.names = OnUnknown::count});
  CHECK(listed(lenient.set("aeg", 60).values()) == "- - - - ");
}

TEST_CASE("a feature that the model has dropped is not asked for", "[table]") {
  const Model model({.schema = {{{""}, {"x"}, {""}}}, .start_scores = {0}});
  const auto [X, warnings] = Columns().add("u", {5}).add("x", {1}).read(model.inputs());
  CHECK((listed({X.data(), 3}) == "- 1 - " && warnings.empty()));
  CHECK(listed(NamedRow(model.inputs()).set("u", 5).set("x", 1).values()) == "- 1 - ");
}

TEST_CASE("columns are read as a row is, with the program's warnings", "[table]") {
  Columns table;
  table.add("zip", {7, 8}).add_text("home city", {"Oslo", "Agra"}).add("age", {-999, 2});
  table.add_text("since", {"1970-01-02", "NA"});
  const auto [X, warnings] = table.read(shop_model().inputs());
  CHECK(listed({X.data(), 8}) == "- 2 1 - 0 - 86400 - ");
  REQUIRE(warnings.size() == 3);
  check_contains(warnings[0].message, {"\"home_city\" has 1 cell", "\"Agra\" in row 1"});
  check_contains(warnings[1].message, {"\"zip\"", "\"8\""});
  check_contains(warnings[2].message, {"\"age\" has 1 missing value"});

  const Schema unnamed{std::vector<Feature>(2)};
  CHECK(Columns().add("f1", {1}).add("f0", {2}).matrix(unnamed)(0, 0) == 2);
  CHECK(Columns().add("a", {1}).add("b", {2}).matrix(unnamed)(0, 0) == 1);
  check_error(ErrorCode::invalid_data, {"in order", "4"}, [&] { return table.matrix(unnamed); });
}

}  // namespace test
