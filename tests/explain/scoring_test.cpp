#include <spinney/explain/describe.hpp>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

std::string headline(double value, const Metric& metric) {
  return "<b>" + detail::number_text(value) + "</b>" + metric.name();
}

}  // namespace

TEST_CASE("rows are scored by the model's own loss, with their weights and offsets", "[explain]") {
  const AnyLoss loss =
      GENERATE(as<AnyLoss>{}, SquaredError{}, AbsoluteError{}, Quantile{0.95}, Huber{0.3},
               Poisson{}, Gamma{}, Tweedie{1.2}, BinaryLogLoss{}, Softmax{3}, OneAgainstAll{3});
  CAPTURE(loss.name());
  const Table table = random_table(5, {120, 4});
  Eigen::VectorXd y = table.classes(loss.outputs() > 1 ? 3 : 2);
  if (!loss.accepts(0)) y.array() += 1;
  Eigen::VectorXd weights = Eigen::VectorXd::LinSpaced(120, 0, 3);
  y[0] = -7;  // a row of no weight may have any label
  const Eigen::MatrixXd offsets = Eigen::VectorXd::LinSpaced(120 * loss.outputs(), -1, 1)
                                      .reshaped(120, loss.outputs())
                                      .array()
                                      .cube();
  const Model model =
      train(Dataset(table.X, y, {.weights = weights, .offsets = offsets}), loss, {.rounds = 3})
          .model;
  const Eigen::MatrixXd scores = model.predict(table.X, {.raw = true}) + offsets;
  const Metric& metric = loss.metric();
  const double value =
      evaluate(metric, metric.reads_raw_scores() ? scores : model.apply_link(scores), y, weights);

  const LabelledRows rows{table.X, y, weights, offsets};
  const PermutationImportance shuffled = permutation_importance(model, rows, {.repeats = 1});
  CHECK(shuffled.metric == metric.name());
  CHECK(shuffled.baseline == value);
  CHECK(shuffled.warnings.empty());
  const PermutationImportance without_row = permutation_importance(
      model, {table.X.bottomRows(119), y.tail(119), weights.tail(119), offsets.bottomRows(119)},
      {.repeats = 1});
  CHECK(without_row.overall[0].mean == shuffled.overall[0].mean);

  double summed = 0;
  for (int i = 1; i < 120; ++i) {
    const Eigen::VectorXd row = scores.row(i);
    summed += weights[i] *
              detail::erased(loss).value({row.data(), detail::to_size(row.size())}, {&y[i], 1});
  }
  CHECK(audit_gain(model, rows).final_loss == Approx(summed).epsilon(1e-12));

  const std::string page = html_report(model, rows, {.training = rows});
  const std::string rise =
      detail::number_text(permutation_importance(model, rows).overall[0].mean, 3);
  check_contains(page, {headline(value, metric), "rise in " + metric.name(), rise + " ±",
                        "gains sum to", "by its weight, and is scored with its offsets"});
  CHECK(page.find("Warning") == std::string::npos);
}

TEST_CASE("rows that lack the model's offsets or weights are never scored in silence",
          "[explain]") {
  const Eigen::Vector3d x(0, 1, 2);
  const Model model = train(Dataset(x, x, {.offsets = x}), Poisson{}, {.rounds = 1}).model;
  CHECK(permutation_importance(model, {x, x}).warnings.at(0).code == WarningCode::unused_input);
  check_contains(html_report(model, {x, x}), {"Warning", "these rows have none", "There is none"});
  check_contains(html_report(model, {x, x, {}, x}, {.training = LabelledRows{x, x}}),
                 {"Warning", "the training rows have none"});
  check_error(ErrorCode::invalid_model, {"offsets"}, [&] { return audit_gain(model, {x, x}); });
  const auto check = [&](const Numbers& offsets, std::string_view cause) {
    check_error(ErrorCode::invalid_data, {cause}, [&] {
      return audit_gain(model, {x, x, {}, offsets});
    });
  };
  check({1, 2}, "3 rows but 2 offsets");
  check({1, math::nan, 2}, "row 1");
  check(Eigen::MatrixXd::Zero(3, 2), "2 offsets each");

  Forest weighted = model.forest();
  set_origin(weighted, {.own_loss = "poisson", .has_weights = true});
  check_contains(html_report(Model(weighted), {x, x}), {"trained with weights"});
  CHECK(permutation_importance(Model(weighted), {x, x, {1, 2, 3}}).warnings.empty());
}

TEST_CASE("a ranker is scored within its groups", "[explain]") {
  const Table table = random_table(6, {2400, 3});
  const Eigen::VectorXd y = table.classes(3);
  const std::vector<int> sizes(300, 8);
  const Model model =
      train(Dataset(table.X, y, {.group_sizes = sizes}), LambdaMart{}, {.rounds = 2}).model;
  const double value = evaluate(Ndcg{10}, model.predict(table.X), y, {}, sizes);
  const LabelledRows rows{.X = table.X, .labels = y, .group_sizes = sizes};
  CHECK(permutation_importance(model, rows, {.repeats = 1}).baseline == value);
  check_contains(html_report(model, rows),
                 {headline(value, Ndcg{10}), "fall in NDCG@10", "on 2000 rows"});
  const std::string ungrouped = html_report(model, {table.X, y});
  check_contains(ungrouped, {"NDCG@10 needs groups"});
  CHECK(ungrouped.find("id=curves") == std::string::npos);
}

TEST_CASE("a metric that stands in for an unknown loss is reported", "[explain]") {
  const Eigen::Vector3d x(0, 1, 2);
  Forest forest = train(Dataset(x, x), SquaredError{}, {.rounds = 1}).model.forest();
  for (const auto& [name, why] : {std::pair{"custom", "not built in"}, {"quantile", "parameter"}}) {
    set_origin(forest, {.own_loss = name});
    const Model model(forest);
    check_contains(permutation_importance(model, {x, x}).warnings.at(0).message,
                   {name, why, "RMSE"});
    CHECK(permutation_importance(model, {x, x}, {.metric = Mae{}}).warnings.empty());
    check_contains(html_report(model, {x, x}), {"Warning", why});
    check_contains(html_report(model, {x, x}, {.metric = Mae{}}), {"</b>MAE"});
  }
}

}  // namespace test
