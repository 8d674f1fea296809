#include <string>
#include <vector>

#include "support/models.hpp"

namespace test {
namespace {

/// Features a, b and c, with no split.
Model model_with_lists(const std::string& infos, const std::string& lists) {
  return model_from("tree\nnum_class=1\nmax_feature_idx=2\nfeature_names=a b c_d\nfeature_infos=" +
                    infos + "\n\nTree=0\nnum_leaves=1\nleaf_value=0\n\nend of trees\n" +
                    "pandas_categorical:" + lists + "\n");
}

/// Each feature's first label or a dot; then "!" if only codes will do, or "?" for a doubt.
std::string first_labels(const Model& model) {
  std::string labels;
  for (const Feature& feature : model.schema().features)
    labels += feature.categories.empty() ? "." : feature.categories[0];
  for (const Warning& warning : model.warnings())
    labels += warning.code == WarningCode::unusable_labels ? "!" : "?";
  return labels;
}

}  // namespace

TEST_CASE("pandas's lists go to the only features that they fit, and stay there", "[io]") {
  const auto check = [](const char* infos, const char* lists, const char* expected) {
    CAPTURE(infos, lists);
    const Model model = model_with_lists(infos, lists);
    CHECK(first_labels(model) == expected);
    CHECK(first_labels(Model::from_bytes(model.to_bytes())) == expected);
    CHECK((model_from(lightgbm_text(model)).forest() == model.forest()));
  };
  check("-1:0:1:2 [0:2] [0:3]", "[[7, 8, 9], [1, 2, 3]]", "71.");
  check("[-1:1] [0:1] [0:0.7]", R"([["S", "M", "L"]])", ".S.");
  check("-1:0:5 [0:2] [1:9]", "[[1, 2, 3]]", ".1.");  // integers that were declared categorical
  check("[0:1] -1:0:1 none", "[[false, true]]", ".False.");
  check("[0:1] -1:0:1:2 none", "[[7, 8, 9]]", ".7.");
  check("[0:2] -1:0:1:2 none", "[[7, 8, 9]]", ".7.?");
  check("[0:2] [0:1] [0:9]", "[[1, 2, 3]]", "...!");
  check("[0:2] none [0:9]", "[[1, 2, 3]]", "...!");
  check("-1:0:1 -1:0:1 [0:9]", "[[1, 2]]", "...!");
  check("[0:9] [0:9] -1:0:5", "[[1, 2]]", "...!");
  check("[0:2] [0:2] -1:0:1", R"([[0, 1, 2], ["w", "x"]])", "..w");
  check("[0:2] [0:1] none", "[]", "...");
  check_error(ErrorCode::invalid_model, {"pandas_categorical"},
              [] { return model_with_lists("none none none", "[[[1]]]"); });
}

TEST_CASE("the user names the columns of pandas's lists, or gives codes", "[io]") {
  const Model unclear = model_with_lists("[0:2] [0:2] [0:2]", "[[1, 2, 3], [4, 5, 6]]");
  CHECK(first_labels(unclear.with_category_labels({{"c d", "a"}})) == "1.4");
  CHECK(first_labels(
            unclear.with_category_labels({{"a", "b"}}).with_category_labels({.codes = true})) ==
        "...");
  const auto check = [](const Model& model, const CategoryLabelOptions& options,
                        std::string_view cause) {
    check_error(ErrorCode::invalid_option, {"category_columns", cause},
                [&] { return model.with_category_labels(options); });
  };
  check(unclear, {{"a"}}, "names 1 and the model has 2");
  check(unclear, {{"a", "z"}}, "\"z\"");
  check(unclear, {{"a", "b"}, true}, "exclude");
  check(load_any_model(peer_models + "pandas-lightgbm-4.7.0.txt"), {{"first one", "colour"}},
        "do not fit");
}

TEST_CASE("labels are exported with the types that pandas gives them", "[io]") {
  const auto check = [](const std::vector<std::string>& labels, const std::string& json,
                        std::string_view advice = "") {
    const Model model(Forest{.schema = {{{"zip", true, labels}}}, .start_scores = {0}});
    check_contains(lightgbm_text(model), {"pandas_categorical:[[" + json + "]]\n"});
    CHECK((model_from(lightgbm_text(model)).schema() == model.schema()));
    const std::vector<Warning> warnings = model.conversion_warnings(Format::lightgbm);
    REQUIRE(warnings.empty() == advice.empty());
    if (!advice.empty()) check_contains(warnings[0].message, {"(zip)", advice});
  };
  check({"10", "+20", "-3", "9007199254740993"}, "10, 20, -3, 9007199254740993");
  check({".5", "1.0", "1e5", "-inf"}, "0.5, 1, 100000, -Infinity");
  check({"FALSE", "True"}, "false, true");
  check({"1", " a", "é"}, R"("1", " a", "é")");
  check({"01234", "99999"}, R"("01234", "99999")", "dtype=str");
  check({"1", "1.0"}, R"("1", "1.0")", "dtype=str");
  check({"Brick", "None"}, R"("Brick", "None")", "keep_default_na");
}

}  // namespace test
