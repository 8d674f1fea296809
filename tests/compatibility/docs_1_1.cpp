// Each block of C++ in the README and the docs of release 1.1, which must go on compiling.

#include <spinney/model.hpp>
#include <spinney/onnx.hpp>
#include <spinney/spinney.hpp>
#include "docs/givens.hpp"

namespace release_1_1 {

void block1() {
  // link the CMake target spinney::compiled

  spinney::Dataset data(X, y, {.categorical = {2, 5}});  // X: any Eigen matrix, dense or sparse
  spinney::Softmax loss{3};
  auto fit = spinney::train(data, loss, {.rounds = 200});  // the textbook algorithm
  auto soon = spinney::train(data, loss, {.fast = true});  // for large tables
  auto best =
      spinney::auto_train(X, y, loss, {.categorical = {2, 5}});  // the best model, no tuning
  Eigen::MatrixXd p = best.model.predict(X_test);                // rows x classes
  best.model.save("model.spinney");

  auto model = spinney::Model::load("model.spinney");  // or a LightGBM text model
  model.predict_row(row, out);                         // no lock, allocation or thread
}

void block2() {
  spinney::AutoFit best =
      spinney::auto_train(X, y, spinney::BinaryLogLoss{}, {.categorical = {2, 5}});
  best.model.save("model.spinney");
  std::cout << best.metric << " out of fold: " << best.loss << '\n';
}

void block3() {
  spinney::Dataset wide = spinney::with_derived_columns(
      X, y, spinney::SquaredError{}, {.categorical = {2}}, {.projections = false});
  auto plain = spinney::train(wide, spinney::SquaredError{}, {},
                              {.validation = wide.with_rows(X_test, y_test)});
}

void block4() {
  spinney::LabelledRows rows{X, y};  // or {X, y, weights, offsets, group_sizes}
  spinney::PermutationImportance shuffled = spinney::permutation_importance(model, rows);
}

void block5() {
  Eigen::MatrixXd values = spinney::shap_values(model, X);       // rows x outputs (features + 1)
  Eigen::MatrixXd pairs = spinney::shap_interactions(model, X);  // rows x outputs (features + 1)^2
}

void block6() {
  auto ranked = spinney::rank_questions(data, {spinney::Criterion::entropy});  // at the root
  auto next = spinney::rank_questions(data, {}, {{ranked[0], true}});          // on its "yes" side
  spinney::Model tree = spinney::grow_decision_tree(data, {.max_depth = 3, .min_rows = 10});
}

void block7() {
  std::string page = spinney::html_report(fit.model, {X_test, y_test}, {.warnings = fit.warnings});
}

void block8() {
  spinney::save_onnx(model, "model.onnx");  // or onnx_bytes(model)
}

void block9() {
  spinney::GainAudit audit = spinney::audit_gain(model, {X, y});  // or {X, y, weights, offsets}
  double fall = audit.trees[0].splits[0].fall_alone;
  double overlap = audit.rounds[1].causes.overlap;
}

void block10() {
  spinney::Dataset data(X, y, {.categorical = {2, 5}, .weights = w, .max_bins = 1023});
  spinney::Dataset held_out = data.with_rows(X_test, y_test);  // on the same bins
}

void block11() {
  spinney::Columns table;
  table.add("age", ages).add_text("city", cities);  // an empty string is missing
  spinney::Dataset data(table, y);
  spinney::Model model = spinney::train(data, spinney::SquaredError{}).model;
  spinney::InputMatrix input = table.read(model.inputs());  // finds columns by name
  Eigen::MatrixXd p = model.predict(input.X);
}

void block12() {
  spinney::Batches parts = [&](spinney::BatchSink& sink) {
    for (const std::string& file : files) sink.add(read_matrix(file));
  };
  spinney::Dataset data(parts, y);
}

void block13() {
  spinney::Fit fit = spinney::train(
      data, spinney::BinaryLogLoss{},
      {.rounds = 1000, .learning_rate = 0.05, .early_stopping = {.patience = 20}},
      {.validation = {held_out, data}, .metrics = {spinney::LogLoss{}, spinney::Auc{}}},
      {.threads = 8});
}

void block14() {
  spinney::Booster booster(data, spinney::Softmax{3}, {.learning_rate = 0.2});
  booster.step();  // one tree for each class, all from the same scores
  spinney::Model model = booster.model();
}

void block15() {
  spinney::CrossValidation cv = spinney::cross_validate(
      data, spinney::BinaryLogLoss{}, {.rounds = 1000, .early_stopping = {.patience = 20}},
      spinney::stratified_folds(data, 5));
  double best = cv.history[0].mean[cv.best_rounds - 1];
}

void block16() {
  spinney::Fold fold = spinney::stratified_holdout(data, 0.2);
  spinney::Fit stopped = spinney::train(data.subset(fold.training), spinney::BinaryLogLoss{},
                                        {.rounds = 5000, .early_stopping = {.patience = 50}},
                                        {.validation = data.subset(fold.held_out)});
}

void block17() {
  spinney::Dataset data(X, y, {.start_from = spinney::Model::load("model.spinney")});
  spinney::Fit fit = spinney::train(data, spinney::BinaryLogLoss{}, {.rounds = 50});  // 50 more
}

void block18() {
  spinney::Fit fit = spinney::train(data, spinney::BinaryLogLoss{}, {.rounds = 5000},
                                    {.checkpoint = {.path = "run.checkpoint", .every = 100}});
}

void block19() {
  for (const spinney::Warning& warning : fit.warnings) std::cerr << warning.message << '\n';
}

void block20() {
  spinney::Model priced = spinney::train_interval(data, {.level = 0.9}, {.rounds = 1000}).model;
  Eigen::MatrixXd p = priced.predict(X_test);  // the median, the lower bound and the upper bound
  double covered = spinney::evaluate(spinney::Coverage{}, p, y_test);
}

void block21() {
  spinney::Model quantiles = spinney::train(data, spinney::interval_loss(0.9)).model;
  spinney::Model calibrated = spinney::calibrate_interval(quantiles, {X_test, y_test}, 0.9);
}

void block22() {
  spinney::Dataset lives(X, spinney::survival_labels(years, /*1 where seen*/ y));
  auto fit = spinney::train(lives, spinney::Aft{spinney::AftDistribution::extreme, 0.8});
}

void block23() {
  spinney::Dataset data(X, relevance, {.group_sizes = spinney::group_sizes(query_ids)});
  auto fit = spinney::train(data, spinney::LambdaMart{.top = 20});
}

void block24() {
  spinney::Dataset data(X, claims, {.offsets = years.array().log()});
  spinney::Model model = spinney::train(data, spinney::Poisson{}).model;
  Eigen::MatrixXd per_year = model.predict(X);
  Eigen::MatrixXd expected =
      model.apply_link(model.predict(X, {.raw = true}) + years.array().log().matrix());
}

void block25() {
  struct LogCosh {
    double value(double score, double y) const { return std::log(std::cosh(score - y)); }
    spinney::Derivatives derivatives(double score, double y) const {
      return {std::tanh(score - y), 1};
    }
  };
}

void block26() {
  spinney::Booster booster(data, spinney::OwnGradients{});
  booster.step(booster.scores() - y, Eigen::VectorXd::Ones(y.size()));
}

void block27() {
  struct WithinOne {
    std::string name = "within one";
    bool higher_is_better = true;
    double of_row(std::span<const double> p, double y) const { return std::abs(p[0] - y) <= 1; }
    double finish(double mean) const { return mean; }
  };
}

void block28() {
  spinney::TrainOptions options;
  spinney::set_option(options, "tree.max_leaves", "63");
  spinney::set_option(options, "constraints.interactions", "0,1;2,3");
}

void block29() {
  const auto model = spinney::Model::load("model.txt");  // spinney's or LightGBM's
  std::vector<double> out(model.outputs());
  model.predict_row(row, out);  // row: a span of floats or doubles
}

void block30() {
  spinney::NamedRow request(model.inputs());  // once for each thread and model
  const auto age = request.handle("age");     // optional: it saves finding the name again

  request.clear()
      .set(age, 41)
      .set("city", "Oslo")
      .set("since", "2020-01-31")
      .set("income", nullptr);
  model.predict_row(request.values(), out);
}

void block31() {
  spinney::Explainer explainer(model);  // a copy for each thread
  std::span<const double> reasons = explainer.shap_values(row);
}

}  // namespace release_1_1
