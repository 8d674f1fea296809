// Explanations of the models that other libraries wrote: see make_models.py and make_catboost.py.

#include <spinney/spinney.hpp>
#include <string>

#include "spinney/explain/audit.hpp"
#include "spinney/explain/shap.hpp"
#include "support/stored.hpp"

namespace test {

TEST_CASE("SHAP values are LightGBM's and XGBoost's", "[peers]") {
  const std::string ending = ".shap.csv.gz";
  const std::string name = GENERATE_COPY(from_range(stored_models(ending)));
  CAPTURE(name);
  const Model model = load_any_model(peer_models + edited(name, ending, ""));
  const cli::CsvFile theirs(peer_models + name);
  const Eigen::MatrixXd X = columns_of(theirs, "x");
  const bool in_floats = name.find("xgboost") != std::string::npos;
  CHECK(worst_error(shap_values(model, X), columns_of(theirs, "shap")) <
        (in_floats ? 2e-6 : 1e-13));
  if (in_floats) CHECK(worst_error(shap_interactions(model, X), columns_of(theirs, "pair")) < 2e-6);
}

TEST_CASE("SHAP values are CatBoost's", "[peers]") {
  const std::string ending = ".shap.csv.gz";
  const std::string name = GENERATE_COPY(from_range(stored_models(ending, catboost_models)));
  CAPTURE(name);
  const Model model = load_any_model(catboost_models + edited(name, ending, ""));
  const cli::CsvFile theirs(catboost_models + name);
  const Eigen::MatrixXd X = catboost_rows(model, theirs);
  CHECK(worst_error(shap_values(model, X), columns_of(theirs, "shap")) < 1e-12);
  check_error(ErrorCode::invalid_model, {"CatBoost saves neither"}, [&] {
    return audit_gain(model, {X, Eigen::VectorXd::Zero(X.rows())});
  });
}

TEST_CASE("the audit finds the peers' own gains and rate on their training rows", "[peers]") {
  const auto [name, label] = GENERATE(table<std::string, std::string>({
      {"regression-lightgbm-4.7.0.txt", "real"},
      {"binary-lightgbm-4.7.0.txt", "binary"},
      {"sigmoid_scale-lightgbm-4.7.0.txt", "binary"},
      {"cross_entropy-lightgbm-4.7.0.txt", "share"},
      {"multiclass-lightgbm-4.7.0.txt", "class"},
      {"reg_squarederror-xgboost-3.4.2.json", "real"},
      {"binary_logistic-xgboost-3.4.2.json", "binary"},
      {"multiclass-xgboost-3.4.2.json", "class"},
  }));
  INFO(std::string(name));
  const Model model = load_any_model(peer_models + name);
  const cli::CsvFile rows(peer_models + "training.csv.gz");
  const Eigen::MatrixXd X = columns_of(rows, "x");
  const GainAudit audit = audit_gain(model, {X, columns_of(rows, label)});
  for (std::size_t t = 0; t < audit.trees.size(); ++t) {
    const Tree& tree = model.trees()[t];
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      if (tree.nodes[n].categorical) continue;  // its sides have a further penalty
      CHECK(audit.trees[t].splits[n].gain_here == Approx(tree.nodes[n].gain).epsilon(1e-4));
    }
    CHECK(audit.trees[t].learning_rate == Approx(0.4).epsilon(0.05));
  }
  CHECK(std::abs(audit.causes.data_size) < 1e-5 * audit.gain);
  CHECK(std::abs(audit.causes.other_rows) < 0.01 * audit.gain);
  CHECK(audit.gain - audit.causes.sum() ==
        Approx(audit.start_loss - audit.final_loss).epsilon(1e-12));
}

}  // namespace test
