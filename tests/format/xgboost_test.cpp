#include <Eigen/SparseCore>
#include <string>

#include "support/models.hpp"
#include "support/plain_scores.hpp"

namespace test {

TEST_CASE("DART's weights are found where XGBoost 3.3 puts them", "[format]") {
  const std::string text = read_file(peer_models + "dart-xgboost-3.4.2.json");
  auto document = detail::xgboost::parse(text);
  auto& booster = document["learner"]["gradient_booster"];
  booster["weight_drop"] = booster["model"]["weight_drop"];
  booster["model"].erase("weight_drop");
  CHECK((model_from(document.dump(2)).forest() == model_from(text).forest()));
}

TEST_CASE("an absent entry is missing to XGBoost's models and 0 to LightGBM's", "[format]") {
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

TEST_CASE("bare infinities load, and names that look like them stay text", "[format]") {
  std::string text = read_file(peer_models + "pandas-xgboost-3.4.2.json");
  text = edited(text, "\"split_conditions\":[1.2837699E-1,", "\"split_conditions\":[Infinity,");
  text = edited(text, "\"gaps\"", R"("NaN \" -Infinity")");
  const Model model = model_from("\xef\xbb\xbf\r\n" + text + "\r\n");
  CHECK(model.trees()[0].nodes[0].threshold > 3.4e38);
  CHECK(model.schema().features[1].name == "NaN \" -Infinity");
  check_model_refused(edited(text, "[Infinity,", "[NaN,"), {"tree 0", "NaN threshold"});
}

TEST_CASE("XGBoost's files are refused when cut, or past a limit", "[format]") {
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

TEST_CASE("files that only look like models are told apart", "[format]") {
  check_model_refused("booster[0]:\n0:leaf=1\n", {"dump_model"});
  check_model_refused("[\n  { \"nodeid\": 0 }]", {"dump_model"});
  check_model_refused(R"({"name": "tree", "tree_info": []})", {"LightGBM's dump_model"});
  check_model_refused(R"({"Config": {}, "Model": {}})", {"snapshots"});
  check_model_refused("binf1234", {"old binary format"});
  check_model_refused("\xff\xfet", {"UTF-16"});
  check_model_refused("{}", {"learner is missing"});
  check_error(ErrorCode::invalid_model, {"spinney/xgboost.hpp"},
              [] { return Model::load(peer_models + "dart-xgboost-3.4.2.ubj"); });
}

}  // namespace test
