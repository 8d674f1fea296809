// The names that the docs of release 1.1 added can be called as those show them.

#include <algorithm>
#include <array>
#include <spinney/any_model.hpp>
#include <spinney/onnx.hpp>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"

// Outside `test`, under whose using-directive a new name in the library could clash with one here.
namespace release_1_1 {
namespace {

namespace sp = spinney;

using Doubles = std::vector<double>;
using Texts = std::vector<std::string>;
using Warnings = std::vector<sp::Warning>;

using K = sp::LossKind;

/// 120 rows of a size and a town. The label is the size, which is from 1 to 10.
struct Houses {
  Houses() {
    Texts towns;
    for (int i = 0; i < 120; ++i) {
      y.push_back(1 + i % 10);
      towns.emplace_back(i % 3 == 0 ? "ash" : "oak");
    }
    table.add_view("size", std::span<const double>(y)).add_text("town", towns);
    X = table.matrix(table.schema());
  }

  Doubles y;
  sp::Columns table;
  Eigen::MatrixXd X;
};

}  // namespace

TEST_CASE("the ways to train of release 1.1 can be called as they were", "[compatibility]") {
  const Houses houses;
  const Doubles& y = houses.y;
  const sp::Columns& table = houses.table;
  const Eigen::MatrixXd& X = houses.X;
  const sp::Execution one{.threads = 1};
  const sp::TrainOptions brief{.rounds = 2};
  const sp::SquaredError l2;

  const sp::AutoOptions wave{.effort = 1, .keep_going = [](double) { return false; }};
  const sp::AutoFit best = sp::auto_train(table, y, l2, {}, wave, one);
  CHECK((best.members.size() > 1 && best.folds > 1 && best.metric == "RMSE" && best.loss > 0 &&
         best.stop == sp::Stop::cancelled && best.out_of_fold().rows() == 120));
  static_assert(requires { sp::auto_train(X, y, l2); });
  CHECK(sp::with_derived_columns(table, y, l2, {}, {}, one).rows() == 120);
  CHECK(sp::with_derived_columns(X, y, l2).rows() == 120);

  const sp::Dataset data(sp::MatrixView::of_columns(X.data(), 120, 2, 120), y);
  CHECK(sp::random_holdout(data).held_out == sp::random_holdout(data, 0.2, 0).held_out);
  CHECK(sp::stratified_holdout(data).held_out == sp::stratified_holdout(data, 0.2, 0).held_out);
  const std::vector<sp::Fold> folds = sp::random_folds(data, 2);
  const sp::CrossValidation cv = sp::cross_validate(data, l2, brief, folds);
  CHECK(sp::refit(data, l2, brief, cv, {}, one).model.rounds() == cv.best_rounds);
  CHECK(sp::out_of_fold(data, folds, cv, one).rows() == 120);
  CHECK(sp::Booster(data, l2).warnings().empty());

  const sp::Fit fit = sp::train(data, sp::interval_loss(0.5), brief);
  const Texts bounds{"prediction", "lower", "upper"};
  CHECK(sp::train_interval(data, {0.5}, brief, {}, one).model.output_names() == bounds);
  CHECK(sp::calibrate_interval(fit.model, {X, y}, 0.5, one).forest() ==
        sp::calibrate_interval_from_scores(fit.model, fit.model.predict(X), y, 0.5).forest());
  const sp::LabelledRows rows{X, y, {}, Doubles{1}, Doubles{2}};
  CHECK((rows.offsets.span()[0] == 1 && rows.group_sizes.span()[0] == 2));

  const Eigen::MatrixXd lives = sp::survival_labels(y, Doubles(120, 1));
  const sp::Aft aft(sp::AftDistribution::normal, 1);
  CHECK((aft.name() == "aft normal 1" && aft.metric().scale() == 1));
  for (const sp::AnyLoss& loss : {sp::AnyLoss(aft), sp::AnyLoss(sp::Cox{})}) {
    CHECK(loss.accepts_row(Doubles{1, 1}));
    CHECK(sp::train(sp::Dataset(X, lives), loss, brief).model.link() == sp::Link::exp);
  }
  CHECK(sp::Quantiles{0.1, 0.9}.outputs() == sp::Quantiles(Doubles{0.1, 0.9}).outputs());
  CHECK(sp::make_loss(sp::loss_kind("softmax"), {}, 3).outputs() == 3);
  CHECK(sp::loss_kind(sp::make_loss(K::cox).name()) == sp::loss_kind(name(K::cox)));
  const std::vector<std::pair<std::string_view, sp::Metric>> metrics{
      {"r2", sp::RSquared{}},
      {"mape", sp::Mape{}},
      {"f1", sp::F1{}},
      {"coverage", sp::Coverage{}},
      {"width", sp::IntervalWidth{}},
      {"pinball", sp::MeanPinballError({0.1, 0.9})},
      {"aft", sp::AftLogLoss{}},
      {"cox", sp::CoxLogLoss{}},
      {"concordance", sp::Concordance(sp::SurvivalScore::time)}};
  for (const auto& [name, metric] : metrics) {
    const std::optional<sp::Metric> made = sp::make_metric(name);
    CHECK((made && made->name() == metric.name()));
    CHECK(sp::metric_names.find(name) != std::string_view::npos);
  }
}

TEST_CASE("a model is served and explained as in release 1.1", "[compatibility]") {
  const Houses houses;
  const Doubles& y = houses.y;
  const sp::Columns& table = houses.table;
  const Eigen::MatrixXd& X = houses.X;
  const sp::Model model = sp::train(sp::Dataset(table, y), sp::SquaredError{}, {.rounds = 2}).model;
  CHECK((model.origin().method == sp::TrainingMethod::boosting && model.warnings().empty() &&
         model.with_category_labels({}).schema() == model.schema()));
  CHECK(name(model.origin().library) == "spinney");

  const sp::ModelInputs inputs = model.inputs();
  const sp::InputMatrix input = table.read(inputs);
  CHECK((input.X == X && input.warnings.empty()));
  CHECK(sp::Columns().add_coded("town", Doubles{0, -1}, Texts{"oak"}).rows() == 2);

  sp::NamedRow row(inputs, {});
  const sp::NamedRow::Handle size = row.handle("size");
  row.set(size, "3").set("town", nullptr).clear().set(size, 1).set("town", "ash").set("age", 4);
  CHECK((size && row.unknown_names() == 1 && row.unknown_categories() == 0 &&
         row.warnings().size() == 1));
  sp::Explainer explainer(model);
  CHECK(explainer.shap_values(row.values())[0] == sp::shap_values(model, X)(0, 0));
  CHECK(explainer.shap_values(std::array{1.0F, 0.0F}).size() == 3);
  CHECK(sp::audit_gain(model, {X, y}, sp::AnyLoss(sp::SquaredError{})).derived.empty());
  const sp::ReportOptions report{.metric = sp::Mae{}, .train_options = {}, .warnings = {}};
  CHECK(sp::html_report(model, {X, y}, report).find("MAE") != std::string::npos);

  const test::TemporaryFolder folder;
  sp::save_onnx(model, folder / "model");
  CHECK(test::read_file(folder / "model").size() == sp::onnx_bytes(model).size());
  sp::save_file(folder / "model", "text");
  CHECK(test::read_file(folder / "model") == "text");
  static_assert(std::same_as<decltype(sp::onnx_warnings(model)), Warnings>);
  static_assert(std::same_as<decltype(model.conversion_warnings(sp::Format::lightgbm)), Warnings>);
  CHECK(sp::load_any_model(model.to_bytes()).forest() == model.forest());
}

}  // namespace release_1_1
