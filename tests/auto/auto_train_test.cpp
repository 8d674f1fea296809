#include <spinney/fit/auto/plan.hpp>
#include <spinney/fit/auto/staircase.hpp>
#include <spinney/spinney.hpp>

#include "auto/auto_bits.hpp"
#include "auto/waves.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/isas.hpp"

#include "support/sparse.hpp"

namespace test {

TEST_CASE("auto_train nears the noise, and its summary is true", "[auto]") {
  const Table table = shops(1, 600);
  const Table later = shops(2, 1000);
  std::vector<double> shares;
  const auto watch = [&](double share) { return shares.push_back(share), true; };
  const AutoFit fit = auto_train(table.X, table.y, SquaredError{}, table.options,
                                 {.effort = 1, .keep_going = watch});
  const Eigen::MatrixXd predicted = Model::from_bytes(fit.model.to_bytes()).predict(later.X);
  CHECK(evaluate(Rmse{}, predicted, later.y) < 0.17);
  CHECK(fit.loss == Approx(evaluate(Rmse{}, fit.out_of_fold(), table.y)));
  double weight = 0;
  for (const AutoMember& member : fit.members) {
    weight += member.weight;
    CHECK(member.loss >= fit.loss);
  }
  CHECK(weight == 1);
  CHECK(fit.model.forest().start_scores[0] == Approx(table.y.mean()).margin(0.01));
  CHECK(fit.stop == Stop::early_stopping);
  CHECK(fit.model.origin().method == TrainingMethod::blend);
  CHECK_FALSE(fit.model.origin().has_offsets);
  CHECK(std::ranges::is_sorted(shares));
  CHECK(shares.back() == 1);
}

TEST_CASE("with random labels and an ID, nothing beats the constant out of fold", "[auto]") {
  constexpr int rows = 1000;
  Random random(3);
  Eigen::MatrixXd X(rows, 3);
  Eigen::VectorXd y(rows);
  for (int i = 0; i < rows; ++i) {
    X.row(i) << i, i % 250, random.below(2);
    y[i] = random.below(2);
  }
  const AutoFit fit = auto_train(X, y, BinaryLogLoss{}, {.categorical = {0, 1, 2}});
  const double constant = evaluate(LogLoss{}, Eigen::VectorXd::Constant(rows, y.mean()), y);
  // Choosing the rounds and the weights on these rows is worth a few parts in a thousand.
  CHECK(fit.loss > 0.995 * constant);
  CHECK(fit.loss < 1.005 * constant);
}

TEST_CASE("auto_train gives the same bytes on any threads, kernels and form of input", "[auto]") {
  for (const Isa isa : supported_isas())
    CHECK(auto_bits({.threads = isa == Isa::portable ? 1 : 3, .isa = isa}) == reference_auto_bits);

  // With as many rows again, of weight 0.
  Table table = shops(4, 300);
  table.options.weights =
      Eigen::VectorXd::NullaryExpr(600, [](Eigen::Index i) { return i < 300 ? 0 : 1; });
  CHECK(auto_bits(sparse_copy(table.X.replicate(2, 1)), table.classes(3).replicate(2, 1),
                  table.options, {.threads = 48}) == reference_auto_bits);
}

TEST_CASE("auto_train honours offsets, weights and constraints", "[auto]") {
  Table table = shops(5, 500);
  const Eigen::VectorXd exposure = table.X.col(1);
  const Eigen::VectorXd counts = (exposure.array() * 20 * (table.y.array() / 2).exp()).round();
  DatasetOptions exposed = table.options;
  exposed.offsets = exposure.array().log();
  const AutoFit rates = auto_train(table.X, counts, Poisson{}, exposed, for_waves(2, {}));
  CHECK(rates.model.origin().has_offsets);
  CHECK(rates.model.predict(table.X, {.offsets = 0}).col(0).cwiseProduct(exposure).sum() ==
        Approx(counts.sum()).epsilon(0.02));
  CHECK(rates.out_of_fold().sum() == Approx(counts.sum()).epsilon(0.02));

  const Eigen::VectorXd flat = Eigen::VectorXd::Zero(500);
  const Eigen::VectorXd rare =
      Eigen::VectorXd::NullaryExpr(500, [](Eigen::Index i) { return i % 10 == 0; });
  const AutoFit balanced =
      auto_train(flat, rare, BinaryLogLoss{}, {}, {.classes = {.balanced = true}});
  CHECK(balanced.model.predict(flat)(0) == Approx(0.5));
  CHECK(balanced.warnings.at(0).code == WarningCode::no_split);

  // Against the truth, in which the label falls with the cost.
  const Model rising = auto_train(table.X, table.y, SquaredError{}, table.options,
                                  for_waves(2, {.constraints = {.increasing = {1}}}))
                           .model;
  Eigen::MatrixXd dearer = table.X;
  dearer.col(1).array() += 0.5;
  CHECK((rising.predict(dearer).array() >= rising.predict(table.X).array()).all());

  const Model plain = auto_train(table.X, table.y, SquaredError{}, table.options,
                                 for_waves(1, {.derived_columns = false}))
                          .model;
  const TemporaryFolder folder;
  plain.save(folder / "plain.txt", Format::lightgbm);
  CHECK(Model::load(folder / "plain.txt").predict(table.X).isApprox(plain.predict(table.X), 1e-12));
}

TEST_CASE("folds by group or by time hold out what a new row would lack", "[auto]") {
  constexpr int rows = 400;
  Random random(6);
  Eigen::VectorXd patient(rows);
  Eigen::VectorXd y(rows);
  for (int i = 0; i < rows; ++i) {
    patient[i] = std::floor(i / 10.0);
    y[i] = i % 10 == 0 ? random.signed_unit() : y[i - 1];
  }
  const double spread = std::sqrt((y.array() - y.mean()).square().mean());
  const auto fit = [&](const AutoOptions& options) {
    return auto_train(patient, y, SquaredError{}, {.categorical = {0}}, options);
  };
  CHECK(fit(for_waves(2, {})).loss < 0.3 * spread);
  CHECK(fit({.groups = patient}).loss > 0.95 * spread);

  const AutoFit timed = fit({.times = patient});
  CHECK(timed.out_of_fold().topRows(200).array().isNaN().all());
  CHECK(timed.out_of_fold().bottomRows(200).allFinite());
  CHECK(timed.loss > 0.8 * spread);
  Eigen::VectorXd step = Eigen::VectorXd::LinSpaced(rows, 0, 1);
  const Model trend = auto_train(patient, step, SquaredError{}, {}, {.times = patient}).model;
  // Only the last run has seen the newest rows.
  CHECK(trend.predict(patient)(rows - 1) > 0.97);
}

TEST_CASE("auto_train's interval holds on new rows", "[auto]") {
  const Table table = shops(7, 500);
  const Table later = shops(8, 2000);
  const AutoFit fit = auto_train(table.X, table.y, interval_loss(0.8), table.options,
                                 for_waves(2, {.interval = 0.8}));
  CHECK(fit.stop == Stop::cancelled);
  CHECK(evaluate(Coverage{}, fit.out_of_fold(), table.y) == Approx(0.82).margin(0.005));
  CHECK(evaluate(Coverage{}, fit.model.predict(later.X), later.y) > 0.8);
}

TEST_CASE("auto_train's bounds are not negative where no label is", "[auto]") {
  const Eigen::VectorXd x =
      Eigen::VectorXd::NullaryExpr(500, [](Eigen::Index i) { return i % 50; });
  const Eigen::VectorXd y = x.cwiseProduct(Eigen::VectorXd::LinSpaced(500, 0, 19));
  const Eigen::MatrixXd bounds =
      auto_train(x, y, interval_loss(0.9), {}, for_waves(3, {.effort = 1, .interval = 0.9}))
          .model.predict(x);
  CHECK(bounds.minCoeff() >= 0);
  CHECK(evaluate(Coverage{}, bounds, y) > 0.9);
}

TEST_CASE("a large table has fewer folds, unless the effort is 3", "[auto]") {
  const auto count_folds = [](int rows, int effort) {
    const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(rows, 0, 1);
    return detail::plan_for(Dataset(x, x), SquaredError{}, true, effort).folds;
  };
  CHECK(count_folds(10'000, 2) == 5);
  CHECK(count_folds(10'001, 2) == 2);
  CHECK(count_folds(30'001, 1) == 1);
  CHECK(count_folds(30'001, 3) == 10);
}

TEST_CASE("staircases add up to their column", "[auto]") {
  Random random(9);
  std::vector<double> values(3000);
  for (double& x : values) x = 10 * random.unit();
  const std::vector<Tree> trees = detail::staircases(0, values, 1);
  double worst = 0;
  for (const double x : values) {
    double total = 0;
    for (const Tree& tree : trees) total += tree.leaves[tree.leaf_of(&x)].value;
    worst = std::max(worst, std::abs(total / static_cast<double>(trees.size()) - x));
  }
  CHECK(worst < 0.0101);
}

TEST_CASE("auto_train refuses by name what it does not serve", "[auto]") {
  const Table table = shops(10, 50);
  const auto refuses = [&](std::string_view why, const AnyLoss& loss, const AutoOptions& options,
                           const DatasetOptions& data = {}) {
    check_error(ErrorCode::invalid_option, {why},
                [&] { return auto_train(table.X, table.y, loss, data, options); });
  };
  refuses("lambda_mart", LambdaMart{}, {});
  refuses("cox", Cox{}, {});
  refuses("2 labels", MultiTarget{2}, {});
  refuses("effort", SquaredError{}, {.effort = 4});
  refuses("interval_loss", SquaredError{}, {.interval = 0.9});
  refuses("groups and times", SquaredError{}, {.groups = table.y, .times = table.y});
  refuses("start_from", SquaredError{}, {},
          {.start_from = train(Dataset(table.X, table.y), SquaredError{}, {1}).model});
  check_error(ErrorCode::invalid_data, {"too few rows"}, [&] {
    return auto_train(table.X, table.y, interval_loss(0.99), {}, {.interval = 0.99});
  });
  check_error(ErrorCode::invalid_data, {"2 different times"}, [&] {
    return auto_train(table.X, table.y, SquaredError{}, {}, {.times = Eigen::VectorXd::Ones(50)});
  });
}

}  // namespace test
