#include <Eigen/SparseCore>
#include <array>
#include <string>

#include "support/heap.hpp"
#include "support/models.hpp"
#include "support/plain_scores.hpp"

namespace test {

TEST_CASE("DART's weights are found where XGBoost 3.3 puts them", "[io]") {
  const std::string text = read_file(peer_models + "dart-xgboost-3.4.2.json");
  auto document = detail::xgboost::parse(text);
  auto& booster = document["learner"]["gradient_booster"];
  booster["weight_drop"] = booster["model"]["weight_drop"];
  booster["model"].erase("weight_drop");
  CHECK((model_from(document.dump(2)).forest() == model_from(text).forest()));
}

TEST_CASE("an absent entry is missing to XGBoost's models and 0 to LightGBM's", "[io]") {
  const Eigen::SparseMatrix<double> empty(1, 5);
  const Eigen::MatrixXd zeros = Eigen::MatrixXd::Zero(1, 5);
  const Eigen::MatrixXd gaps = Eigen::MatrixXd::Constant(1, 5, math::nan);
  const Model xgboost = load_any_model(peer_models + "reg_squarederror-xgboost-3.4.2.json");
  const Model lightgbm = load_any_model(peer_models + "regression-lightgbm-4.7.0.txt");
  for (const Model& model : {xgboost, lightgbm})
    REQUIRE(model.predict(zeros)(0) != model.predict(gaps)(0));
  CHECK(Model::from_bytes(xgboost.to_bytes()).predict(empty)(0) == xgboost.predict(gaps)(0));
  CHECK(lightgbm.predict(empty)(0) == lightgbm.predict(zeros)(0));
}

TEST_CASE("bare infinities load, and names that look like them stay text", "[io]") {
  std::string text = read_file(peer_models + "pandas-xgboost-3.4.2.json");
  text = edited(text, "\"split_conditions\":[1.2837699E-1,", "\"split_conditions\":[Infinity,");
  text = edited(text, "\"gaps\"", R"("NaN \" -Infinity")");
  const Model model = model_from("\xef\xbb\xbf\r\n" + text + "\r\n");
  CHECK(model.trees()[0].nodes[0].threshold > 3.4e38);
  CHECK(model.schema().features[1].name == "NaN \" -Infinity");
  check_model_refused(edited(text, "[Infinity,", "[NaN,"), {"tree 0", "NaN threshold"});
}

TEST_CASE("a backslash before a u is itself, unless it starts an escape", "[io]") {
  const std::string text = edited(read_file(peer_models + "pandas-xgboost-3.4.2.json"), "gaps",
                                  R"(C:\users\\\u\udead \u00e9\ud83d\ude00)");
  CHECK(model_from(text).schema().features[1].name == R"(C:\users\\u\udead é😀)");
}

TEST_CASE("XGBoost's labels are read truly, or known to be lost", "[io]") {
  const auto original =
      detail::xgboost::parse(read_file(peer_models + "pandas-xgboost-3.4.2.json"));
  auto document = original;
  auto& model = document["learner"]["gradient_booster"]["model"];
  const auto loaded = [&] { return model_from(document.dump()); };
  const auto label_of = [&](int type) {
    model["cats"]["enc"][3] = {{"type", type}, {"values", {-25536}}};
    return loaded().schema().features[3].categories.at(0);
  };
  CHECK(label_of(11) == "-25536");
  CHECK(label_of(12) == "40000");
  CHECK(label_of(14) == "4294941760");
  CHECK(loaded().warnings().empty());

  model["cats"]["enc"][3] = {{"offsets", {0, 1, 2}}, {"values", {'1', '2'}}};
  CHECK(detail::lightgbm::write_label_lists(loaded().forest()).starts_with(R"([["1", "2"], )"));

  document["version"] = {3, 3, 0};
  const Model cut = loaded();
  CHECK(cut.schema().features[4].categories.empty());
  CHECK(cut.warnings().at(0).code == WarningCode::unusable_labels);
  check_contains(cut.warnings()[0].message, {"lost the labels of column 4 (colour),"});
  CHECK(cut.with_category_labels({.codes = true}).warnings().empty());

  model["cats"]["enc"].clear();  // as when a later release saves an early file again
  for (int turn = 0; turn < 2; ++turn, model.erase("cats")) {
    check_error(ErrorCode::invalid_model, {"saves no labels", "(size)", "(colour)"},
                [&] { return NamedRow(loaded().inputs()); });
    CHECK(loaded().with_category_labels({.codes = true}).warnings().empty());
  }
}

TEST_CASE("a file from XGBoost's scikit-learn classes stops at its best round", "[io]") {
  auto document = detail::xgboost::parse(read_file(peer_models + "pandas-xgboost-3.4.2.json"));
  document["learner"]["attributes"]["best_iteration"] = "1";
  const Model all = model_from(document.dump());
  check_contains(all.warnings().at(0).message, {"best_iteration is 1", "`rounds` to 2"});
  document["learner"]["attributes"]["scikit_learn"] = "{}";
  const Model best = model_from(document.dump()).with_category_labels({.codes = true});
  const RowsOf<double> X = probes(40);
  CHECK((best.rounds() == 2 && best.warnings().empty()));
  CHECK((best.predict(X) == all.predict(X, {.rounds = 2})));
  CHECK((best.predict_leaves(X) == all.predict_leaves(X, {.rounds = 2})));
  CHECK((Model::from_bytes(best.to_bytes()).predict(X) == best.predict(X)));
  CHECK((best.predict(X, {.rounds = all.rounds()}) == all.predict(X)));
  CHECK((best.first_rounds(all.rounds()).predict(X) == all.predict(X)));
  CHECK(best.first_rounds(all.rounds()).warnings().empty());
}

TEST_CASE("memory follows the columns in use, and rows keep the table's width", "[io]") {
  const std::string text = read_file(peer_models + "multiclass-xgboost-3.4.2.json");
  const Model narrow = model_from(text);
  constexpr int width = 1 << 24;
  const std::array columns{3, 70, 9000, 123'456, width - 2};
  auto document = detail::xgboost::parse(text);
  document["learner"]["learner_model_param"]["num_feature"] = std::to_string(width);
  for (auto& tree : document["learner"]["gradient_booster"]["model"]["trees"]) {
    for (auto& feature : tree["split_indices"]) feature = columns.at(feature.get<std::size_t>());
  }
  const HeapWatch heap;
  const Model wide = model_from(document.dump());
  CHECK(heap.peak_bytes() < 1 << 20);

  const RowsOf<double> X = probes(40);
  Eigen::SparseMatrix<double, Eigen::RowMajor> sparse(X.rows(), width);
  for (int i = 0; i < X.rows(); ++i) {
    sparse.startVec(i);
    sparse.insertBack(i, 0) = 1;
    for (int j = 0; j < X.cols(); ++j) {
      if (!math::is_nan(X(i, j))) sparse.insertBack(i, columns.at(j)) = X(i, j);
    }
  }
  sparse.finalize();
  CHECK((wide.predict(sparse) == narrow.predict(X)));
  CHECK((wide.predict_leaves(sparse) == narrow.predict_leaves(X)));
  Eigen::RowVector3d out;
  wide.predict_row(SparseRow<double>{columns, {X.data(), 5}}, {out.data(), 3});
  CHECK((out == narrow.predict(X).row(0)));
}

TEST_CASE("XGBoost's files are refused when cut, or past a limit", "[io]") {
  const std::string text = read_file(peer_models + "dart-xgboost-3.4.2.json");
  for (const std::string& whole : {text, read_file(peer_models + "dart-xgboost-3.4.2.ubj")}) {
    for (std::size_t size = 1; size < whole.size(); size += 7)
      check_model_refused(whole.substr(0, size), {"cut short"});
  }
  check_model_refused("{\"a\":" + std::string(1 << 20, '['), {"over 32 deep"});
  check_model_refused("{U\1a" + std::string(1 << 20, '['), {"over 32 deep"});
  check_model_refused("{U\1a[$Z#l\x7f\x7f\x7f\x7f}", {"more items than"});
  check_model_refused(edited(text, R"("num_class":"0")", R"("num_class":"2000000000")"),
                      {"131072 outputs"});
  check_model_refused(edited(text, R"("num_feature":"5","num_target")",
                             R"("num_feature":"2000000000","num_target")"),
                      {"16777216 features"});
  check_model_refused(edited(text, "\"left_children\":[1,", "\"left_children\":[0,"),
                      {"tree 0", "shared"});
  check_model_refused(edited(text, "\"iteration_indptr\":[0,1,", "\"iteration_indptr\":[0,9,"),
                      {"iteration_indptr"});
  check_model_refused(edited(text, "\"tree_info\":[0,", "\"tree_info\":[1,"), {"tree_info"});
}

TEST_CASE("files that only look like models are told apart", "[io]") {
  check_model_refused("booster[0]:\n0:leaf=1\n", {"dump_model"});
  check_model_refused("[\n  { \"nodeid\": 0 }]", {"dump_model"});
  check_model_refused(R"({"name": "tree", "tree_info": []})", {"LightGBM's dump_model"});
  check_model_refused(R"({"Config": {}, "Model": {}})", {"snapshots"});
  check_model_refused("binf1234", {"old binary format"});
  for (const char first : {'\0', '{', '\x80'}) {  // of the base score
    check_model_refused(first + std::string("\0\0\x3f\5", 4) + std::string(131, '\0'),
                        {"old binary format", "save as JSON"});
  }
  check_model_refused("\xff\xfet", {"UTF-16"});
  check_model_refused("{}", {"learner is missing"});
  check_error(ErrorCode::invalid_model, {"XGBoost", "spinney/any_model.hpp"},
              [] { return Model::load(peer_models + "dart-xgboost-3.4.2.ubj"); });
}

}  // namespace test
