// Tables on which folds can mislead: wild labels, rare classes, copies, uneven groups and noise.

#include <spinney/spinney.hpp>

#include "auto/shops.hpp"
#include "auto/waves.hpp"
#include "support/catch.hpp"

namespace test {
namespace {

template <class Value>
Eigen::VectorXd column_by_row(int rows, const Value& value) {
  return Eigen::VectorXd::NullaryExpr(
      rows, [&](Eigen::Index i) { return static_cast<double>(value(static_cast<int>(i))); });
}

Eigen::MatrixXd uniform_noise(int seed, int rows, int columns) {
  Random random(seed);
  return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.signed_unit(); });
}

}  // namespace

TEST_CASE("under a robust loss, the size of one label decides nothing", "[auto]") {
  const Eigen::VectorXd x = column_by_row(400, [](int i) { return i % 10; });
  Eigen::VectorXd y = column_by_row(400, [](int i) { return i % 10 * 10 + i % 11 / 5.0 - 1; });
  y[200] = GENERATE(1e8, -1e30);
  for (const AnyLoss& loss : std::vector<AnyLoss>{AbsoluteError{}, Huber{}, Quantile{0.9}}) {
    CAPTURE(loss.name());
    const AutoFit fit = auto_train(x, y, loss, {}, for_waves(12));
    CHECK((fit.model.predict(x) - 10 * x).cwiseAbs().maxCoeff() < 1.5);
  }
}

TEST_CASE("a class or a count that one fold would lack is learned", "[auto]") {
  const Eigen::VectorXd x = column_by_row(200, [](int i) { return i >= 180 ? 2 : i % 2; });
  const Eigen::VectorXd is_two = (x.array() == 2).cast<double>();
  const AutoOptions grouped =
      for_waves(8, {.effort = 1, .groups = column_by_row(200, [](int i) { return i / 20; })});
  CHECK(auto_train(x, x, Softmax{3}, {}, grouped).model.predict(x)(199, 2) > 0.9);
  CHECK(auto_train(x, is_two, BinaryLogLoss{}, {}, grouped).model.predict(x)(199) > 0.9);
  CHECK(auto_train(x, 5 * is_two, Poisson{}, {}, grouped).model.predict(x)(199) ==
        Approx(5).epsilon(0.1));

  const Eigen::VectorXd parity = column_by_row(200, [](int i) { return i % 2; });
  Eigen::VectorXd y = parity;
  y[0] = 2;
  CHECK(auto_train(parity, y, Softmax{3}, {}, for_waves(8)).model.predict(parity)(0, 2) > 0.0005);
  check_error(ErrorCode::invalid_data, {"only the newest rows"}, [&] {
    return auto_train(x, is_two, BinaryLogLoss{}, {},
                      {.times = column_by_row(200, std::identity{})});
  });
}

TEST_CASE("a rare class is found as plain training finds it", "[auto]") {
  const Eigen::MatrixXd X = uniform_noise(3, 8000, 4);
  const Eigen::VectorXd y = column_by_row(8000, [&](int i) {
    if (X(i, 1) > 0.4 && X(i, 2) > 0.4) return 5;
    return i % 3 == 0 ? i / 3 % 5 : static_cast<int>(5 * X(i, 0) + 2.5);
  });
  const auto found_by = [&](const Model& model) {
    return (model.predict_class(X.bottomRows(5000)).array() == 5 && y.tail(5000).array() == 5)
        .count();
  };
  const auto plain =
      found_by(train(Dataset(X.topRows(3000), y.head(3000)), Softmax{6}, {30}).model);
  REQUIRE(plain > 30);
  CHECK(10 * found_by(
                 auto_train(X.topRows(3000), y.head(3000), Softmax{6}, {}, {.effort = 1}).model) >=
        9 * plain);
}

#ifndef SPINNEY_SANITIZED  // it needs many rows, and reaches no code that the last does not
TEST_CASE("a member that wins on the common classes does not hide a rare one", "[auto]") {
  // The searched columns find a pattern in the labels that other members take for noise.
  constexpr std::array<std::array<int, 2>, 6> cycles{
      {{37, 101}, {53, 103}, {71, 107}, {19, 109}, {43, 113}, {29, 127}}};
  const Eigen::MatrixXd X =
      Eigen::MatrixXd::NullaryExpr(30'000, 6, [&](Eigen::Index i, Eigen::Index j) {
        return static_cast<double>(cycles[j][0] * i % cycles[j][1]);
      });
  const Eigen::VectorXd y = column_by_row(30'000, [&](int i) {
    if (X(i, 1) < 5 && X(i, 2) < 5) return 10;
    return i % 3 == 0 ? i * i % 1009 % 10 : static_cast<int>(10 * X(i, 0) / 101);
  });
  const Model model = auto_train(X.topRows(10'000), y.head(10'000), Softmax{11}).model;
  const auto is_rare = y.tail(20'000).array() == 10;
  REQUIRE(is_rare.count() > 30);
  CHECK(10 * (model.predict_class(X.bottomRows(20'000)).array() == 10 && is_rare).count() >=
        9 * is_rare.count());
}
#endif

TEST_CASE("copies of the rows change neither what is learned nor what is claimed", "[auto]") {
  for (int seed = 0; seed < 3; ++seed) {
    CAPTURE(seed);
    const Eigen::MatrixXd X = uniform_noise(seed, 2150, 3);
    const Eigen::VectorXd y = seed * X.col(0) + uniform_noise(seed + 10, 2150, 1);
    const auto error_of = [&](const AutoFit& fit) {
      return evaluate(Rmse{}, fit.model.predict(X.bottomRows(2000)), y.tail(2000));
    };
    const auto fit = [&](int times) {
      return auto_train(X.topRows(150).replicate(times, 1).eval(), y.head(150).replicate(times, 1),
                        SquaredError{}, {}, {.effort = 1});
    };
    const AutoFit copied = fit(2 + seed);
    CHECK(error_of(copied) < 1.05 * error_of(fit(1)));
    CHECK(copied.loss == Approx(error_of(copied)).epsilon(0.1));
  }
}

TEST_CASE("the scale of the weights changes nothing", "[auto]") {
  for (int seed = 0; seed < 3; ++seed) {
    Table table = shops(seed, 150);
    const Eigen::VectorXd weights = uniform_noise(seed, 150, 1).array() + 1;
    const auto fit = [&](double scale) {
      table.options.weights = scale * weights;
      return seed == 0 ? auto_train(table.X, table.y, SquaredError{}, table.options, for_waves(2))
                       : auto_train(table.X, table.classes(2), BinaryLogLoss{}, table.options,
                                    for_waves(2));
    };
    CHECK((fit(seed == 1 ? 0x1p12 : 0x1p-20).model.forest() == fit(1).model.forest()));
  }
}

TEST_CASE("every row reaches the trees, whatever the groups and the folds", "[auto]") {
  const auto fewest_rows = [](const AutoFit& fit) {
    return std::ranges::min(fit.model.trees(), {},
                            [](const Tree& tree) { return tree.as_leaf(tree.root()).rows; })
        .nodes.at(0)
        .unsplit.rows;
  };
  const Eigen::VectorXd x = uniform_noise(1, 1000, 1);
  const AutoFit guests = auto_train(
      x, x.cwiseAbs(), SquaredError{}, {},
      for_waves(
          2, {.effort = 1, .groups = column_by_row(1000, [](int i) { return std::max(i, 949); })}));
  CHECK(guests.out_of_fold().topRows(950).array().isNaN().all());
  CHECK(fewest_rows(guests) > 700);  // one member draws four fifths of the rows

  const Eigen::VectorXd nearly_one = column_by_row(1000, [](int i) { return std::max(i, 996); });
  const AutoFit split = auto_train(x, x.cwiseAbs(), SquaredError{}, {},
                                   for_waves(2, {.effort = 1, .groups = nearly_one}));
  CHECK(split.out_of_fold().allFinite());
  check_contains(split.warnings.at(0).message, {"only 3 rows"});

  // So many classes leave one fold, whose leaves are then solved on all the rows.
  const Eigen::VectorXd classes =
      column_by_row(5100, [](int i) { return i % 25 < 13 ? 0 : i % 25; });
  Eigen::MatrixXd X = Eigen::MatrixXd::Zero(5100, 300);
  X.col(0) = column_by_row(5100, [](int i) { return i % 25 < 13; });
  const AutoFit alone =
      auto_train(X, classes, Softmax{25}, {}, {.effort = 1, .derived_columns = false});
  CHECK(alone.folds == 1);
  CHECK(fewest_rows(alone) == 5100);
  CHECK(auto_train(X, X.col(0), SquaredError{}, {},
                   for_waves(1, {.effort = 1, .derived_columns = false}))
            .folds == 4);
}

TEST_CASE("a tiny table of noise gives the constant, and a tiny step is learned", "[auto]") {
  const Eigen::VectorXd y = column_by_row(520, [](int i) { return i % 2; });
  double total = 0;
  for (int seed = 0; seed < 8; ++seed) {
    const Eigen::MatrixXd X = uniform_noise(seed, 520, 20);
    const AutoFit fit = auto_train(X.topRows(20), y.head(20), BinaryLogLoss{}, {}, for_waves(8));
    total += evaluate(LogLoss{}, fit.model.predict(X.bottomRows(500)), y.tail(500));
  }
  CHECK(total / 8 < 1.02 * math::log(2));
  const Eigen::VectorXd x = column_by_row(10, std::identity{});
  const Eigen::VectorXd step = (x.array() >= 5).cast<double>();
  const Eigen::VectorXd p = auto_train(x, step, BinaryLogLoss{}, {}, for_waves(8)).model.predict(x);
  CHECK((p[0] < 0.15 && p[9] > 0.85));
}

TEST_CASE("on a wide table auto_train keeps up with plain training", "[auto]") {
  const Eigen::MatrixXd X = uniform_noise(1, 620, 150);
  const Eigen::VectorXd truth = 3 * X.col(0) + 2 * X.col(1);
  const Eigen::VectorXd y = (truth + uniform_noise(2, 620, 1)).head(120);
  const auto error_of = [&](const Model& model) {
    return evaluate(Rmse{}, model.predict(X.bottomRows(500)), truth.tail(500));
  };
  CHECK(error_of(auto_train(X.topRows(120), y, SquaredError{}, {},
                            {.effort = 1, .derived_columns = false})
                     .model) <
        1.05 * error_of(train(Dataset(X.topRows(120), y), SquaredError{}).model));
}

TEST_CASE("a category of one row, or of its copies, leaves no number in the model", "[auto]") {
  const Eigen::VectorXd person = column_by_row(100, [](int i) { return i < 40 ? i / 2 : i; });
  Eigen::MatrixXd X(100, 3);
  X << person, uniform_noise(1, 100, 2);
  const int times = GENERATE(1, 3);
  const Eigen::VectorXd y = (X.col(1) + uniform_noise(2, 100, 1)).replicate(times, 1);
  const Dataset data =
      with_derived_columns(X.replicate(times, 1).eval(), y, SquaredError{}, {.categorical = {0}});
  int lookups = 0;
  for (const DerivedColumn& column : forest_of(data, SquaredError{}, {1}).derived) {
    if (column.kind != Derivation::lookup) continue;
    ++lookups;
    CHECK((column.keys.size() == 20 && column.keys.back() == 19));
  }
  CHECK(lookups == 3);
}

TEST_CASE("auto_train uses the bins that it is given", "[auto]") {
  const Eigen::VectorXd parity = column_by_row(300, [](int i) { return i % 150 % 2; });
  const Eigen::VectorXd fine = column_by_row(300, [](int i) { return i % 150; });
  const auto error_with = [&](const DatasetOptions& data) {
    const AutoFit fit = auto_train(fine.replicate(10, 1).eval(), parity.replicate(10, 1),
                                   SquaredError{}, data, for_waves(12));
    return fit.loss;
  };
  CHECK(error_with({.max_bins = 1023}) < 0.8 * error_with({.max_bins = 20}));
}

TEST_CASE("the deriving of columns can be cancelled", "[auto]") {
  const Eigen::MatrixXd X = uniform_noise(1, 300, 150);
  const Eigen::VectorXd y = X.col(0);
  const AutoFit fit = auto_train(X, y, SquaredError{}, {}, for_waves(1));
  CHECK(fit.stop == Stop::cancelled);
  CHECK(fit.members.at(0).name == "constant");
  CHECK(fit.model.predict(X)(0) == Approx(y.mean()));
  check_error(ErrorCode::invalid_option, {"keep_going"}, [&] {
    return with_derived_columns(X, y, SquaredError{}, {},
                                {.keep_going = [](double) { return false; }});
  });
}

}  // namespace test
