// Forests with vector leaves and unequal rounds, through all that takes a model.

#include <spinney/model/lower.hpp>
#include <spinney/spinney.hpp>

#include "support/forests.hpp"
#include "support/heap.hpp"
#include "support/isas.hpp"
#include "support/plain_scores.hpp"
#include "support/sparse.hpp"
#include "support/stored.hpp"

namespace test {

TEST_CASE("vector leaves and unequal rounds give the plain walk's bits, in batch and by row",
          "[model]") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  // Few features favour the masks, and many the walk. Some trees are too large to sweep whole.
  const int features = seed % 2 == 0 ? 3 : 300;
  const int outputs = 2 + seed;
  const Model model(mixed_forest(seed, outputs, 9, seed < 4 ? 20 : 600, features));
  const RowsOf<double> X = probes(530, features);
  for (const int rounds : {1, 4, 9}) {
    const Eigen::MatrixXd expected = plain_scores(model.forest(), X, rounds);
    CHECK((model.first_rounds(rounds).predict(X, {.raw = true}) == expected));
    for (const Isa isa : supported_isas()) {
      const Model held = model.with_isa(isa);
      CHECK((held.predict(X, {rounds, true}) == expected));
      RowsOf<double> singly(50, outputs);
      const HeapWatch heap;
      for (int i = 0; i < 50; ++i)
        held.predict_row(std::span(&X(i, 0), X.cols()), std::span(&singly(i, 0), outputs),
                         {rounds, true});
      const auto allocations = heap.allocations();
      CHECK(allocations == 0);
      CHECK((singly == expected.topRows(50)));
    }
  }
  CHECK((model.predict(sparse_copy(X)) == model.predict(X)));
  CHECK(std::cmp_equal(model.predict_leaves(X, {4}).cols(), model.first_rounds(4).trees().size()));
}

TEST_CASE("as scalar trees, any forest keeps its scores, SHAP values and total gains", "[model]") {
  const int seed = GENERATE(range(0, 6));
  const Model model(mixed_forest(seed, 4, 5, 12));
  Forest scalar = model.forest();
  scalar.trees = detail::trees_in_turn(scalar);
  scalar.places.clear();
  const Model lowered(scalar);
  const RowsOf<double> X = probes(40);
  const Eigen::MatrixXd raw = model.predict(X, {.raw = true});
  CHECK((lowered.predict(X, {.raw = true}) == raw));
  const Eigen::MatrixXd shap = shap_values(model, X);
  CHECK(worst_error(shap, shap_values(lowered, X)) < 1e-14);
  const Importance gain = total_gain_importance(model);
  const Importance lowered_gain = total_gain_importance(lowered);
  for (int k = 0; k < 4; ++k) {
    CHECK(worst_error(shap.middleCols(6 * k, 6).rowwise().sum(), raw.col(k)) < 1e-13);
    CHECK(gain.by_output[k][1] == Approx(lowered_gain.by_output[k][1]));
  }
  CHECK(gain.overall[1] == Approx(lowered_gain.overall[1]));
}

TEST_CASE("the audit refuses vector leaves that were saved with no gains", "[model]") {
  const Model model = load_any_model(peer_models + "vector_classes-xgboost-3.1.3.json");
  check_error(ErrorCode::invalid_model, {"XGBoost before 3.2"}, [&] {
    return audit_gain(model, {Eigen::MatrixXd::Zero(1, model.features()), {0.0}});
  });
}

TEST_CASE("XGBoost's vector leaves are exported, drawn, reported on and trained further",
          "[model]") {
  const std::string name = GENERATE("vector_classes", "vector_forest", "vector_mixed");
  CAPTURE(name);
  const Model model = load_any_model(peer_models + name + "-xgboost-3.4.2.json");
  const cli::CsvFile file(peer_models + "training.csv.gz");
  const Eigen::MatrixXd X = columns_of(file, "x");
  const Eigen::MatrixXd y = columns_of(file, "class");
  CHECK(model.origin().method == TrainingMethod::vector_boosting);
  CHECK((model_from(lightgbm_text(model)).predict(X) == model.predict(X)));

  const int last = static_cast<int>(model.trees().size()) - 1;
  check_contains(tree_text(model, last), {"all outputs", "values "});
  const GainAudit audit = audit_gain(model, {X, y});
  CHECK(audit.gain_here == Approx(audit.gain).epsilon(name == "vector_forest" ? 0.5 : 1e-3));
  CHECK(audit.gain - audit.causes.sum() == Approx(audit.start_loss - audit.final_loss));
  check_contains(html_report(model, {X, y}), {"vector leaves", "SHAP summary", "moves most"});

  const Dataset data(X, y, {.start_from = model});
  Booster booster(data, Softmax{3});
  for (int round = 0; round < 4; ++round) booster.step();
  const Model longer = booster.model();
  CHECK(longer.rounds() == model.rounds() + 4);
  CHECK((longer.first_rounds(model.rounds()).predict(X) == model.predict(X)));
  CHECK((booster.scores() == longer.predict(X, {.raw = true})));
  CHECK(evaluate(LogLoss{}, longer.predict(X), y) < evaluate(LogLoss{}, model.predict(X), y));

  const TemporaryFolder folder;
  const Monitor monitor{.checkpoint = {folder / "checkpoint"}};
  (void)train(data, Softmax{3}, {.rounds = 2}, monitor);
  CHECK((train(data, Softmax{3}, {.rounds = 4}, monitor).model.to_bytes() == longer.to_bytes()));
}

TEST_CASE("vector leaves that a file does not hold are refused", "[model]") {
  const std::string text = read_file(peer_models + "vector_targets-xgboost-3.4.2.json");
  check_model_refused(edited(text, R"("size_leaf_vector":"2")", R"("size_leaf_vector":"3")"),
                      {"tree 0", "more values in a leaf"});
  check_model_refused(edited(text, "\"leaf_weights\":[", R"("leaf_weights":[],"other":[)"),
                      {"tree 0", "values are not there"});
}

}  // namespace test
