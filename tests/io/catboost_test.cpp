#include <string>
#include <vector>

#include "support/models.hpp"

namespace test {
namespace {

using detail::json::Json;

Json catboost_document(const std::string& name) {
  return detail::json::parse(read_file(catboost_models + name + ".json"), {.max_depth = 32});
}

Model catboost_model(const std::string& name) {
  return load_any_model(catboost_models + name + ".json");
}

}  // namespace

TEST_CASE("a CatBoost model brings its names, labels and loss", "[io]") {
  using Labels = std::vector<std::string>;
  const Model model = catboost_model("statistics");
  CHECK((model.schema().features[4] ==
         Feature{"colour", true, {"a \"b\"", "grün", "red", "x=y", "日本", "😀"}}));
  CHECK((model.origin().library == Library::catboost));
  CHECK((model.origin().loss().kind == LossKind::binary_log_loss));
  CHECK((model.schema().class_labels == Labels{"0", "1"}));
  CHECK((catboost_model("logloss").schema().class_labels == Labels{"False", "True"}));
  CHECK((catboost_model("multiclass").schema().class_labels == Labels{"high", "low", "mid"}));
  CHECK((catboost_model("absent_classes").schema().class_labels == Labels{"0", "2", "4"}));
  CHECK(catboost_model("tweedie").origin().loss().parameter == 1.3);
  const std::string relative =
      edited(catboost_document("rmse").dump(), R"("loss_function":{"params":{},"type":"RMSE")",
             R"("loss_function":{"type":"RMSPE")");
  CHECK(model_from(relative).link() == Link::identity);
  CHECK(catboost_model("unnamed").schema().features[0].name.empty());
  CHECK(catboost_model("rmse").trees()[0].nodes[0].unsplit.rows == 400);
  CHECK(catboost_model("weighted").trees()[0].nodes[0].unsplit.hessian == Approx(500));
}

TEST_CASE("a feature that CatBoost has dropped keeps its column", "[io]") {
  Json document = catboost_document("unnamed");
  document["features_info"]["float_features"][2]["flat_feature_index"] = 3;
  const Eigen::Matrix<double, 2, 4> X{{1, 2, 9, 0}, {-1, 0, -9, 1}};
  CHECK((model_from(document.dump()).predict(X) ==
         catboost_model("unnamed").predict(Eigen::MatrixXd(X(Eigen::indexing::all, {0, 1, 3})))));
}

TEST_CASE("a CatBoost classifier keeps its threshold", "[io]") {
  Json document = catboost_document("logloss");
  document["model_info"]["binclass_probability_threshold"] = "0.2";
  CHECK(model_from(document.dump()).forest().class_threshold == 0.2);
}

TEST_CASE("a CatBoost file that has lost a table of statistics is refused", "[io]") {
  Json document = catboost_document("statistics_classes");
  document["model_info"]["params"]["loss_function"]["type"] = "MultiRMSE";
  check_model_refused(document.dump(), {"all but one of the model's targets", "one_hot_max_size"});
  document = catboost_document("statistics");
  Json& statistics = document["features_info"]["ctrs"];
  statistics.push_back(statistics[0]);
  check_model_refused(document.dump(), {"only one of several tables"});
}

TEST_CASE("what CatBoost's reader cannot take is refused, with the way out", "[io]") {
  check_model_refused("CBM1" + std::string(40, '\1'), {"binary format", "format=\"json\""});
  check_model_refused(read_file(catboost_models + "refused_no_labels.json"),
                      {"no labels", "pool=training_pool"});
  check_model_refused(read_file(catboost_models + "refused_few_labels.json"),
                      {"lacks some labels", "all the training rows"});
  check_error(ErrorCode::invalid_model, {"CatBoost", "spinney/any_model.hpp"},
              [] { return Model::load(catboost_models + "rmse.json"); });
  check_error(ErrorCode::invalid_model, {"LightGBM", "mean_and_variance link"},
              [] { return lightgbm_text(catboost_model("uncertainty")); });

  const std::string text = catboost_document("statistics_combined").dump();
  const auto check = [&](const std::string& old, const std::string& with, std::string_view cause) {
    check_model_refused(edited(text, old, with), {cause});
  };
  check(R"("loss_function":{"params":{},"type":"RMSE")", R"("loss_function":{"type":"New")",
        "objective \"New\"");
  check(R"("float_features":)", R"("text_features":[{}],"float_features":)", "text_features");
  check("OnlineCtr", "EstimatedFeature", "split_type \"EstimatedFeature\"");
  check(R"("ctr_type":"Borders")", R"("ctr_type":"Median")", "type \"Median\"");
  check("AsIs", "AsZero", "\"AsZero\"");
  check(R"("leaf_values":[)", R"("leaf_values":[1,)", "tree 0: leaf_values");
  check(R"("hash_stride":3)", R"("hash_stride":0)", "hash_stride");
  check(R"("flat_feature_index":0)", R"("flat_feature_index":1)", "shared");
  check(R"("flat_feature_index":0)", R"("flat_feature_index":2000000)", "out of range");
  check(R"("target_border_idx":0)", R"("target_border_idx":9)", "target_border_idx");
  check(R"("scale_and_bias":[1,)", R"("scale_and_bias":[)", "scale_and_bias");
  for (std::size_t size = 1; size < text.size(); size += 997)
    check_model_refused(text.substr(0, size), {"cut short"});
  check_model_refused("{\"trees\":" + std::string(1 << 20, '['), {"over 128 deep"});
}

TEST_CASE("CatBoost's combinations are refused at once past a limit", "[io]") {
  Json document = catboost_document("statistics");
  Json& statistics = document["features_info"]["ctrs"];
  const Json first = statistics[0];
  statistics.push_back(first);
  statistics.back()["elements"] = Json::array_t(30, first["elements"][0]);
  check_model_refused(document.dump(), {"too many labels", "max_ctr_complexity"});
  statistics.back() = first;
  statistics.get_ref<Json::array_t&>().resize(4096, first);
  check_model_refused(document.dump(), {"over 4096 columns", "max_ctr_complexity"});
}

}  // namespace test
