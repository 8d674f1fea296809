// Models that LightGBM, XGBoost and CatBoost wrote, against their own predictions: see
// make_models.py and make_catboost.py.

#include <algorithm>
#include <string>
#include <vector>

#include "support/isas.hpp"
#include "support/plain_scores.hpp"
#include "support/stored.hpp"

namespace test {
namespace {

void check_engines_agree(const Model& model, const RowsOf<double>& X,
                         const Eigen::MatrixXd& leaves) {
  const Eigen::MatrixXd raw = plain_scores(model.forest(), X, model.rounds());
  for (const Isa isa : supported_isas()) {
    CHECK((model.with_isa(isa).predict_leaves(X).cast<double>() == leaves));
    CHECK((model.with_isa(isa).predict(X, {.raw = true}) == raw));
  }
  RowsOf<double> singly(X.rows(), model.outputs());
  for (int i = 0; i < X.rows(); ++i) {
    model.predict_row(std::span(&X(i, 0), X.cols()), std::span(&singly(i, 0), raw.cols()),
                      {.raw = true});
  }
  CHECK((singly == raw));
  CHECK((Model::from_bytes(model.to_bytes()).forest() == model.forest()));
}

}  // namespace

TEST_CASE("LightGBM's models give its leaves and the very bits of its raw scores", "[peers]") {
  const std::string name = GENERATE(from_range(stored_models(".txt")));
  CAPTURE(name);
  const Model model = Model::load(peer_models + name);
  const cli::CsvFile theirs(peer_models + name + ".csv.gz");
  const RowsOf<double> X = columns_of(theirs, "x");
  check_engines_agree(model, X, columns_of(theirs, "leaf"));
  CHECK((model.predict(X, {.raw = true}) == columns_of(theirs, "raw")));
  CHECK(worst_error(model.predict(X), columns_of(theirs, "output")) < 1e-15);  // another exp
  CHECK(worst_error(model.predict(X, {std::min(2, model.rounds())}), columns_of(theirs, "early")) <
        1e-15);
  CHECK((model_from(lightgbm_text(model)).forest() == model.forest()));
}

TEST_CASE("XGBoost's models give its leaves, and its scores within float rounding", "[peers]") {
  const std::string name = GENERATE(from_range(stored_models(".json")));
  CAPTURE(name);
  const Model model = load_any_model(peer_models + name);
  const cli::CsvFile theirs(peer_models + name + ".csv.gz");
  const RowsOf<double> X = columns_of(theirs, "x");
  check_engines_agree(model, X, columns_of(theirs, "leaf"));
  CHECK((model.predict_leaves(X.cast<float>()) == model.predict_leaves(X)));
  constexpr double rounding = 1e-6;
  CHECK(worst_error(model.predict(X, {.raw = true}), columns_of(theirs, "raw")) < rounding);
  const auto outputs = [&](int rounds) -> Eigen::MatrixXd {
    if (name.starts_with("multi_softmax")) return model.predict_class(X, {rounds}).cast<double>();
    return model.predict(X, {rounds});
  };
  CHECK(worst_error(outputs(model.rounds()), columns_of(theirs, "output")) < rounding);
  if (std::ranges::count(theirs.header(), "early0") > 0) {
    CHECK(worst_error(outputs(2), columns_of(theirs, "early")) < rounding);
  }
}

TEST_CASE("CatBoost's models give its leaves, and its scores within 1e-12", "[peers]") {
  const std::string name = GENERATE(from_range(stored_models(".json", catboost_models)));
  CAPTURE(name);
  const Model model = load_any_model(catboost_models + name);
  const cli::CsvFile theirs(catboost_models + name + ".csv.gz");
  const RowsOf<double> X = catboost_rows(model, theirs);
  check_engines_agree(model, X, columns_of(theirs, "leaf"));
  CHECK((model.predict_leaves(X.cast<float>()) == model.predict_leaves(X)));
  CHECK(worst_error(model.predict(X, {.raw = true}), columns_of(theirs, "raw")) < 1e-12);
  CHECK(worst_error(model.predict(X), columns_of(theirs, "output")) < 1e-12);
  Eigen::RowVectorXd first(model.outputs());
  model.predict_row(std::span(X.data(), X.cols()), std::span(first.data(), first.size()));
  CHECK((first == model.predict(X).row(0)));
}

TEST_CASE("UBJSON gives the model that JSON does", "[peers]") {
  const std::string name = GENERATE(from_range(stored_models(".ubj")));
  CAPTURE(name);
  const Model twin = load_any_model(peer_models + edited(name, ".ubj", ".json"));
  CHECK((load_any_model(peer_models + name).forest() == twin.forest()));
}

TEST_CASE("the labels of a data frame's categories come with the model", "[peers]") {
  for (const char* name : {"pandas-lightgbm-4.7.0.txt", "pandas-xgboost-3.4.2.json"}) {
    const Schema schema = load_any_model(peer_models + name).schema();
    CHECK(schema.features[3].categories[4] == "31");
    CHECK((schema.features[4] ==
           Feature{"colour", true, {"red", "grün", "a \"b\"", "x=y", "日本", "😀"}}));
  }
}

TEST_CASE("what cannot be represented is refused by name", "[peers]") {
  const auto stored = [](const std::string& name) { return read_file(peer_models + name); };
  check_model_refused(stored("refused_linear-lightgbm-4.7.0.txt"), {"linear trees"});
  check_model_refused(stored("refused_linear-xgboost-3.4.2.json"), {"gblinear"});

  check_model_refused(edited(stored("fair-lightgbm-4.7.0.txt"), "=fair", "=unfair"),
                      {"objective \"unfair\""});
  check_model_refused(edited(stored("rank_map-xgboost-3.4.2.json"), "rank:map", "rank:new"),
                      {"\"rank:new\""});
  const auto check_export = [&](const std::string& name, std::string_view cause) {
    check_error(ErrorCode::invalid_model, {"LightGBM", cause},
                [&] { return lightgbm_text(model_from(stored(name))); });
  };
  check_export("binary_hinge-xgboost-3.4.2.json", "step link");
  check_export("quantiles-xgboost-3.4.2.json", "sorted link");
  check_export("categories-xgboost-3.4.2.json", "missing values with its listed categories");
}

}  // namespace test
