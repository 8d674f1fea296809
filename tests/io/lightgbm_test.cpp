#include <locale>
#include <sstream>
#include <string>

#include "support/child.hpp"
#include "support/forests.hpp"
#include "support/locales.hpp"
#include "support/models.hpp"
#include "support/plain_scores.hpp"

namespace test {
namespace {

/// Left is 1 and right is 2.
std::string stump(int decision_type, const std::string& threshold) {
  return "tree\nnum_class=1\nlabel_index=0\nmax_feature_idx=0\nfeature_names=x\nfeature_infos="
         "none\n"
         "\nTree=0\nnum_leaves=2\nnum_cat=1\nsplit_feature=0\nthreshold=" +
         threshold + "\ndecision_type=" + std::to_string(decision_type) +
         "\nleft_child=-1\nright_child=-2\nleaf_value=1  2\ncat_boundaries=0 3\n"
         "cat_threshold=2147483649 2147483649 1\n\nend of trees\n";
}

std::string sides(const std::string& text, std::initializer_list<double> values) {
  const Model model = model_from(text);
  std::string taken;
  for (const double x : values)
    taken += model.predict(Eigen::Vector<double, 1>(x))(0) == 1 ? 'L' : 'R';
  return taken;
}

Forest exportable_forest(int outputs) {
  Forest forest = random_forest(outputs, outputs, 4, 20);
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) {
      node.threshold += 1.0 / 3;
      node.missing_left = node.missing_left && !node.categorical;
      node.float_codes = false;
    }
  }
  return forest;
}

}  // namespace

TEST_CASE("every decision type routes the special values as LightGBM does", "[io]") {
  const auto special = {math::nan, 0.0, -0.0, 1e-36, -1e-36, math::infinity, -math::infinity};
  CHECK(sides(stump(0, "1"), special) == "LLLLLRL");
  CHECK(sides(stump(2, "-1"), special) == "RRRRRRL");
  CHECK(sides(stump(4, "1"), special) == "RRRRRRL");
  CHECK(sides(stump(6, "-1"), special) == "LLLLLRL");
  CHECK(sides(stump(8, "1"), special) == "RLLLLRL");
  CHECK(sides(stump(10, "-1"), special) == "LRRRRRL");
  CHECK(sides(stump(8, "inf"), special) == "RLLLLLL");
  CHECK(sides(stump(8, "0"), special) == "RLLLLRL");
  CHECK(sides(stump(8, "-1.0000000180025095e-35"), {-zero_limit, -2e-35}) == "RL");
  for (const int type : {1, 3, 5, 9, 11}) {
    CHECK(sides(stump(type, "0"), special) == "RLLLLRR");
    CHECK(sides(stump(type, "0"), {31, 32.9, 63, 64, -0.5, 1, 65, 96, -1, 3e9}) == "LLLLLRRRRR");
  }
}

TEST_CASE("a model survives LightGBM's format, whatever its names and the locale", "[io]") {
  Forest forest = exportable_forest(GENERATE(1, 3));
  forest.schema.features = {{"a b=c:d"},
                            {"line\r\nbreak", true, {"", "é%", "\xff\"\\", std::string(1, '\0')}},
                            {""},
                            {"a_b=c_d", true},
                            {"花\xff"}};
  forest.schema.class_labels = {"1,5", " ", "="};
  forest.schema.class_labels.resize(forest.classes());
  const Model model(forest);
  std::stringstream stream;
  stream.imbue(std::locale(stream.getloc(), new GermanNumbers));
  model.save(stream, Format::lightgbm);
  const std::string text = stream.str();
  const Model loaded = Model::load(stream);
  CHECK((loaded.schema() == forest.schema));
  CHECK(loaded.forest().start_scores == forest.start_scores);
  CHECK((loaded.predict(probes(300)) == model.predict(probes(300))));
  CHECK(lightgbm_text(loaded) == text);
  CHECK(detail::is_utf8(text));

  const std::string xgboost = read_file(peer_models + "dart-xgboost-3.4.2.json");
  const Model from_json = model_from(xgboost);
  CHECK(holds_in_child([&] {
    return use_decimal_comma_locale() && lightgbm_text(model_from(text)) == text &&
           model_from(xgboost).forest() == from_json.forest();
  }));
}

TEST_CASE("parallel trees, and a model with no trees, are written as LightGBM's rounds", "[io]") {
  Forest forest = exportable_forest(3);
  forest.parallel_trees = 2;
  forest.trees.resize(GENERATE(0, 12));
  const Model model(forest);
  CHECK((model_from(lightgbm_text(model)).predict(probes(50)) == model.predict(probes(50))));
}

TEST_CASE("a threshold that LightGBM would take for zero is not written", "[io]") {
  Forest forest = model_from(stump(8, "1")).forest();
  for (const double tiny : {1e-40, 1.5e-49, -1e-300, 5e-324, -double{zero_limit}}) {
    forest.trees[0].nodes[0].threshold = tiny;
    check_error(ErrorCode::invalid_model, {"tree 0", "(x)", detail::concat(tiny)},
                [&] { return lightgbm_text(Model(forest)); });
  }
  for (const double plain : {0.0, 1.5e-30, detail::greatest_rounding_below(0)}) {
    forest.trees[0].nodes[0].threshold = plain;
    const Eigen::Vector4d X(-1e-30, 0, 1e-30, 2e-30);
    CHECK((model_from(lightgbm_text(Model(forest))).predict(X) == Model(forest).predict(X)));
  }
}

TEST_CASE("an export keeps how the model was trained, and names its loss for refit", "[io]") {
  Forest forest = model_from(stump(8, "1")).forest();
  const auto check = [&](const char* loss, Link link, std::string_view parameters) {
    forest.link = link;
    set_origin(forest, {.own_loss = loss,
                        .learning_rate = 0.25,
                        .has_offsets = true,
                        .offset_columns = {"a=b c"}});
    const std::string text = lightgbm_text(Model(forest));
    check_contains(text, {parameters});
    CHECK(model_from(text).forest().attributes == forest.attributes);
  };
  check("binary_log_loss", Link::sigmoid, "[objective: binary]");
  check("quantile 0.75", Link::identity, "[objective: quantile]\n[alpha: 0.75]");
  check("tweedie 1.25", Link::exp, "[objective: tweedie]\n[tweedie_variance_power: 1.25]");
  check("the user's", Link::identity, "[objective: custom]");
  check_contains(Model(forest).conversion_warnings(Format::lightgbm).at(0).message,
                 {"not add the offsets", "a=b c"});
  CHECK(Model(forest).conversion_warnings(Format::spinney).empty());
  check_contains(lightgbm_text(load_any_model(peer_models + "quantile-lightgbm-4.7.0.txt")),
                 {"objective=quantile\n", "[alpha: 0.9]"});
  check_contains(lightgbm_text(load_any_model(peer_models + "reg_tweedie-xgboost-3.4.2.json")),
                 {"objective=tweedie\n", "[tweedie_variance_power: 1.5]"});
}

TEST_CASE("early files go from the last tree straight to the importances", "[io]") {
  const std::string early = edited(stump(0, "1"), "end of trees", "\nfeature importances:\nx=1");
  CHECK(sides(early, {1, 2}) == "LR");
  check_model_refused(early.substr(0, early.find("importances")), {"cut short"});
  check_model_refused(edited(early, "num_cat=1", "leaf_parent=0 0"), {"first releases"});
}

TEST_CASE("LightGBM's text loads as editors save it, and not when a tree is cut", "[io]") {
  const std::string text = read_file(peer_models + "pandas-lightgbm-4.7.0.txt");
  const Forest whole = model_from(text).forest();
  std::string windows = "\xef\xbb\xbf";
  for (const char c : text.substr(0, text.size() - 1))
    windows += c == '\n' ? "\r\n" : std::string{c};
  std::istringstream stream(windows);
  CHECK((Model::load(stream).forest() == whole));

  const std::string without_sizes = edited(text, "tree_sizes=", "other=");
  const std::size_t last_tree_ends = text.find('\n', text.rfind("shrinkage=")) + 1;
  for (std::size_t size = 4; size < last_tree_ends; ++size) {
    CAPTURE(size);
    check_model_refused(text.substr(0, size), {"cut short"});
    check_model_refused(without_sizes.substr(0, size), {"cut short"});
  }
  CHECK((model_from(text.substr(0, last_tree_ends)).forest().trees == whole.trees));
}

TEST_CASE("a damaged LightGBM model is refused, with the tree and the line", "[io]") {
  const auto check = [](const std::string& old, const std::string& with,
                        std::initializer_list<std::string_view> cause) {
    check_model_refused(edited(stump(1, "0"), old, with), cause);
  };
  check("1  2", "1,5 2", {"tree 0", "leaf_value", "\"1,5\""});
  check("1  2", "1 2 3", {"leaf_value has 3 numbers"});
  check("num_leaves=2", "num_leaves=2000000000", {"num_leaves"});
  check("left_child=-1\n", "", {"left_child is missing"});
  check("left_child=-1", "left_child=0", {"tree 0", "child"});
  check("split_feature=0", "split_feature=1", {"unknown feature"});
  check("\nthreshold=0", "\nthreshold=1", {"set 1"});
  check("0 3", "0 4", {"cat_boundaries"});
  check("num_class=1", "num_class=2000000000", {"131072 outputs"});
  check("idx=0", "idx=2000000000", {"16777216 features"});
  check("names=x", "names=x y", {"feature_names has 2"});
  check("label_index=0", "objective=binary", {"sigmoid"});
}

TEST_CASE("whatever loads from edited text is safe to predict with and to write", "[io]") {
  const std::string text =
      read_file(peer_models + GENERATE("pandas-lightgbm-4.7.0.txt", "pandas-xgboost-3.4.2.json",
                                       "pandas-xgboost-3.4.2.ubj"));
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string changed = text;
    changed[random.below(static_cast<int>(text.size()))] =
        random.one_of({'0', '9', '-', ' ', '\n', '[', '\x7f'});
    try {
      const Model model = model_from(changed);
      REQUIRE(model.predict(probes(20, model.features())).rows() == 20);
      lightgbm_text(model);
    } catch (const Error& error) {
      REQUIRE(error.code() == ErrorCode::invalid_model);
      ++refused;
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a damaged closing line is refused, since the labels follow it", "[io]") {
  const std::string text = read_file(peer_models + "pandas-lightgbm-4.7.0.txt");
  check_model_refused(edited(text, "end of trees", "end of tress"), {"end of trees"});
}

TEST_CASE("what would not load again is not written", "[io]") {
  const auto check = [](const Forest& forest, std::string_view cause) {
    check_error(ErrorCode::invalid_model, {cause}, [&] { return lightgbm_text(Model(forest)); });
  };
  for (const std::string key : {"pandas_categorical", "lightgbm_objective"}) {
    Forest forest = random_forest(1, 1, 1, 0);
    forest.attributes[key] = "[[";
    check(forest, key.substr(key.find('_') + 1));
  }
  Forest forest = random_forest(1, 1, 0, 0);
  forest.attributes["l2"] = "[[";
  CHECK(!model_from(lightgbm_text(Model(forest))).origin().l2);
  const Node node{.left = ~0, .right = ~1, .categorical = true, .category_count = 1};
  forest.trees.assign(20, {{node}, {{}, {}}, {2'000'000'000}});
  check(forest, "limit of 2 GiB");
}

TEST_CASE("a file past the limit is refused before it is read", "[io]") {
  const TemporaryFolder folder;
  folder.write("huge", stump(0, "1"));
  std::filesystem::resize_file(folder / "huge", (std::uintmax_t{2} << 30) + 1);
  check_error(ErrorCode::invalid_model, {"2 GiB"}, [&] { return Model::load(folder / "huge"); });
}

}  // namespace test
