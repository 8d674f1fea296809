#include <map>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/tables.hpp"

namespace test {
namespace {

/// Checks that the folds hold out each row once and train on the rest.
std::vector<int> fold_of_each_row(const std::vector<Fold>& folds, std::size_t rows) {
  std::vector<int> holder(rows, -1);
  for (int f = 0; f < std::ssize(folds); ++f) {
    CHECK(folds[f].training.size() + folds[f].held_out.size() == rows);
    for (const std::size_t row : folds[f].held_out) REQUIRE(std::exchange(holder[row], f) == -1);
    for (const std::size_t row : folds[f].training) REQUIRE(holder[row] != f);
  }
  CHECK(std::ranges::count(holder, -1) == 0);
  return holder;
}

/// A user's metric that has no value where the labels are all the same.
struct RelativeError {
  static constexpr std::string_view name = "relative error";
  static constexpr bool higher_is_better = false;
  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    const auto [low, high] = std::ranges::minmax(targets.labels);
    return std::abs(p(0, 0) - targets.labels[0]) / (high - low);
  }
};

}  // namespace

TEST_CASE("each fold is a run on its own rows and the whole table's bins", "[fit]") {
  const Table table = table_of_every_storage(1, 900);
  const Dataset data(table.X, table.y, table.options);
  const std::vector<Fold> folds = random_folds(data, 3);
  const int patience = GENERATE(0, 4);
  TrainOptions options{.rounds = 60, .learning_rate = 0.5, .early_stopping = {patience}};
  int steps = 0;
  const CrossValidation cv = cross_validate(data, SquaredError{}, options, folds,
                                            {{Rmse{}, Mae{}}, [&](int, int) { ++steps; }});
  const std::vector<double>& mean = cv.history[0].mean;
  const int ran = patience == 0 ? 60 : cv.best_rounds + patience;
  REQUIRE(std::ssize(mean) == ran);
  CHECK(steps == 3 * ran);
  CHECK(cv.best_rounds == std::ranges::min_element(mean) - mean.begin() + 1);
  CHECK(cv.stop == (patience == 0 ? Stop::finished : Stop::early_stopping));

  const int kept = patience == 0 ? 60 : cv.best_rounds;
  const Eigen::MatrixXd unseen = out_of_fold(data, folds, cv);
  CHECK((refit(data, SquaredError{}, options, cv).model.forest() ==
         forest_of(data, SquaredError{}, {.rounds = cv.best_rounds, .learning_rate = 0.5})));
  Eigen::Array3d errors;
  for (int f = 0; f < 3; ++f) {
    const auto rows_of = [&](const std::vector<std::size_t>& rows) {
      return Eigen::MatrixXd(table.X(rows, Eigen::indexing::all));
    };
    const Dataset alone = data.with_rows(rows_of(folds[f].training), table.y(folds[f].training));
    const Model& model = cv.folds[f].model;
    CHECK((model.forest() ==
           forest_of(alone, SquaredError{}, {.rounds = kept, .learning_rate = 0.5})));
    CHECK((model.predict(rows_of(folds[f].held_out), {cv.best_rounds}) ==
           unseen(folds[f].held_out, Eigen::indexing::all)));
    errors[f] =
        evaluate(Mae{}, model.predict(rows_of(folds[f].held_out)), table.y(folds[f].held_out));
  }
  CHECK(cv.history[1].mean[kept - 1] == Approx(errors.mean()).epsilon(1e-14));
  CHECK(cv.history[1].deviation[kept - 1] ==
        Approx(std::sqrt((errors - errors.mean()).square().mean())));
}

TEST_CASE("the classes' weights count once on a fold's held-out rows", "[fit]") {
  const Table table = random_table(3, {200});
  const Eigen::VectorXd y = table.classes(2);
  const Dataset data(table.X, y);
  const Fold fold = stratified_holdout(data);
  const CrossValidation cv =
      cross_validate(data, BinaryLogLoss{}, {.rounds = 2, .classes = {.weights = {1, 5}}}, {fold});
  const Eigen::VectorXd labels = y(fold.held_out);
  const Eigen::MatrixXd p = cv.folds[0].model.predict(table.X)(fold.held_out, Eigen::indexing::all);
  CHECK(cv.history[0].mean[1] == Approx(evaluate(LogLoss{}, p, labels, 1 + 4 * labels.array())));
}

TEST_CASE("a holdout takes its share of each class, or whole groups", "[fit]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(200, 0, 199);
  const Eigen::VectorXd y = x.unaryExpr([](double i) { return std::fmod(i, 10) == 3 ? 1.0 : 0.0; });
  const Dataset data(x, y);
  for (const std::uint64_t seed : {0, 1, 2}) {
    const Fold fold = stratified_holdout(data, 0.25, seed);
    CHECK((fold.held_out.size() == 50 && fold.training.size() == 150));
    CHECK(y(fold.held_out).sum() == 5);
    CHECK(x(fold.held_out).sum() + x(fold.training).sum() == x.sum());
    CHECK(fold.held_out != stratified_holdout(data, 0.25, seed + 1).held_out);
  }
  const Dataset ranked(x, y, {.group_sizes = std::vector(20, 10)});
  const Dataset held_out = ranked.subset(random_holdout(ranked, 0.29).held_out);
  CHECK((held_out.rows() == 50 && held_out.targets().groups() == 5));
  check_error(ErrorCode::invalid_data, {"0.04 of the 20", "none to measure"},
              [&] { return random_holdout(ranked, 0.04); });
  check_error(ErrorCode::invalid_option, {"holdout", "below 1"},
              [&] { return random_holdout(data, 1); });
}

TEST_CASE("folds are even, stratified or by group, as asked", "[fit]") {
  const Table table = random_table(2, {503});
  const Eigen::VectorXd y = table.classes(4);
  const Dataset data(table.X, y);
  const std::vector<int> plain = fold_of_each_row(random_folds(data), 503);
  for (int f = 0; f < 5; ++f) CHECK(std::ranges::count(plain, f) == (f < 3 ? 101 : 100));
  CHECK(plain != fold_of_each_row(random_folds(data, 5, 1), 503));

  const std::vector<int> stratified = fold_of_each_row(stratified_folds(data, 4), 503);
  Eigen::Array44i counts = Eigen::Array44i::Zero();
  for (int i = 0; i < 503; ++i) ++counts(stratified[i], static_cast<int>(y[i]));
  CHECK((counts.colwise().maxCoeff() - counts.colwise().minCoeff()).maxCoeff() <= 1);

  std::vector<std::string> patients(503);
  for (int i = 0; i < 503; ++i) patients[i] = std::to_string(i * i % 41);
  const std::vector<int> by_patient = fold_of_each_row(group_folds(data, patients, 3), 503);
  std::map<std::string, int> fold_of;
  for (int i = 0; i < 503; ++i) {
    REQUIRE(fold_of.try_emplace(patients[i], by_patient[i]).first->second == by_patient[i]);
  }
  for (int f = 0; f < 3; ++f) CHECK(std::abs(std::ranges::count(by_patient, f) - 168) <= 25);

  const Dataset queries(table.X.topRows(500), y.head(500), {.group_sizes = std::vector(50, 10)});
  const std::vector<int> by_query = fold_of_each_row(random_folds(queries), 500);
  for (int i = 0; i < 500; ++i) REQUIRE(by_query[i] == by_query[i - i % 10]);
  CHECK(
      cross_validate(queries, LambdaMart{}, {.rounds = 2}, random_folds(queries)).history[0].name ==
      "NDCG@10");
}

TEST_CASE("given folds number the input's rows, and bad folds are refused", "[fit]") {
  const Eigen::VectorXd x{{1, 2, 3, 4, 5}};
  const Dataset data(x, x, {.weights = {0, 1, 1, 1, 1}});
  const std::vector<Fold> folds = given_folds(data, {2, 7, -1, 2, 7});
  REQUIRE(folds.size() == 2);
  CHECK(folds[0].held_out == std::vector<std::size_t>{3});
  CHECK(folds[1].training == std::vector<std::size_t>{2, 3});

  check_error(ErrorCode::invalid_option, {"folds", "4 rows"},
              [&] { return random_folds(data, 5); });
  check_error(ErrorCode::invalid_data, {"5 rows but 2"}, [&] { return given_folds(data, {0, 1}); });
  const auto check = [&](const Fold& fold, std::string_view cause) {
    check_error(ErrorCode::invalid_data, {"fold 1", cause}, [&] {
      return cross_validate(data, SquaredError{}, {}, {folds[0], fold});
    });
  };
  check({{1, 2}, {0}}, "no rows");
  check({{1, 5}, {2}}, "no row 5");
}

TEST_CASE("a metric's mean leaves out the folds on which it has no value", "[fit]") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(100, 0, 99);
  const Eigen::VectorXd y = (x.array() >= 97).cast<double>();
  const Dataset data(x, y);
  std::vector<int> fifths(100);
  for (int i = 0; i < 100; ++i) fifths[i] = i % 5;
  const std::vector<Fold> in_time{{{0, 97}, {1, 2}}, {{0, 1, 2, 97}, {3, 98}}};
  const Metric metric = GENERATE(as<Metric>{}, Auc{}, AveragePrecision{}, RelativeError{});
  for (const auto& folds : {stratified_folds(data), random_folds(data), given_folds(data, fifths),
                            group_folds(data, fifths), in_time}) {
    const CrossValidation cv = cross_validate(
        data, BinaryLogLoss{}, {.rounds = 9, .early_stopping = {2}}, folds, {{metric, LogLoss{}}});
    const int best = cv.best_rounds - 1;
    std::vector<int> left_out;
    double total = 0;
    for (int f = 0; f < std::ssize(folds); ++f) {
      const double value = cv.folds[f].history[0].values.at(best);
      const Eigen::VectorXd labels = y(folds[f].held_out);
      const Eigen::MatrixXd p = cv.folds[f].model.predict(Eigen::VectorXd(x(folds[f].held_out)));
      CHECK(cv.folds[f].history[1].values.at(best) == evaluate(LogLoss{}, p, labels));
      CHECK(math::is_nan(value) == (labels.sum() == 0));
      if (labels.sum() == 0) left_out.push_back(f);
      if (labels.sum() > 0) total += evaluate(metric, p, labels);
    }
    CHECK(cv.history[0].left_out == left_out);
    CHECK(cv.history[1].left_out.empty());
    CHECK(cv.history[0].mean[best] ==
          Approx(total / static_cast<double>(folds.size() - left_out.size())));
    REQUIRE(cv.warnings.at(0).code == WarningCode::undefined_metric);
    check_contains(cv.warnings[0].message, {metric.name(), "class 1 has 3 rows for"});
  }
}

TEST_CASE("what no fold can be measured by is refused before any is trained", "[fit]") {
  const Eigen::Vector4d y(1, 1, 0, 0);
  const Dataset data(y, y);
  int steps = 0;
  const auto check = [&](const Metric& metric, std::initializer_list<std::string_view> parts) {
    check_error(ErrorCode::invalid_data, parts, [&] {
      return cross_validate(data, SquaredError{}, {}, given_folds(data, {0, 0, 1, 1}),
                            {{metric}, [&](int, int) { ++steps; }});
    });
  };
  check(Auc{}, {"no value on any fold", "2 rows for 2 folds", "both classes"});
  check(GammaDeviance{}, {"fold 1: row 2", "label 0"});
  CHECK(steps == 0);
}

}  // namespace test
