#include <spinney/spinney.hpp>

#include "auto/shops.hpp"
#include "auto/waves.hpp"
#include "support/catch.hpp"
#include "support/sparse.hpp"

namespace test {
namespace {

/// The label is a staircase of two numbers, which takes a member many small steps.
Table terraces(int seed, int rows) {
  Random random(seed);
  Table table{Eigen::MatrixXd::NullaryExpr(rows, 3, [&] { return random.unit(); }),
              Eigen::VectorXd(rows),
              {}};
  for (int i = 0; i < rows; ++i) {
    table.y[i] = std::floor(3 * table.X(i, 0)) * (table.X(i, 1) > 0.5 ? 2 : 1) +
                 (table.X(i, 1) > 0.5 ? 1 : 0) + random.signed_unit();
  }
  return table;
}

}  // namespace

TEST_CASE("a model within max_bytes is near the whole, and tells its own loss", "[auto]") {
  const Table table = terraces(1, 300);
  const Table later = terraces(2, 2000);
  const auto within = [&](std::size_t bytes, int threads = 1) {
    return auto_train(table.X, table.y, SquaredError{}, {}, {.effort = 1, .max_bytes = bytes},
                      {.threads = threads});
  };
  const AutoFit whole = within(0);
  const std::size_t size = whole.model.to_bytes().size();
  CHECK(within(size).model.to_bytes() == whole.model.to_bytes());
  CHECK(within(size - 1).model.to_bytes().size() < size);

  const AutoFit small = within(2000);
  CHECK(size > 20'000);
  CHECK(small.model.to_bytes().size() <= 2000);
  CHECK(small.model.to_bytes() == within(2000, 3).model.to_bytes());
  CHECK((small.members.back().name == "distilled" && small.members.back().weight == 1));
  CHECK(small.loss == Approx(evaluate(Rmse{}, small.out_of_fold(), table.y)));
  const double error = evaluate(Rmse{}, small.model.predict(later.X), later.y);
  // That is with under a tenth of the bytes.
  CHECK(error < 1.1 * evaluate(Rmse{}, whole.model.predict(later.X), later.y));
  CHECK(small.loss == Approx(error).epsilon(0.2));
}

TEST_CASE("a budget is refused by just the bytes that the constant lacks", "[auto]") {
  const Table table = shops(3, 100);
  const auto within = [&](std::size_t bytes) {
    return auto_train(table.X, table.y, SquaredError{}, table.options,
                      {.effort = 1, .max_bytes = bytes});
  };
  std::size_t least = 1;
  try {
    (void)within(1);
  } catch (const Error& error) {
    const std::string message = error.what();
    least += std::stoul(message.substr(message.find_first_of("0123456789")));
  }
  check_error(ErrorCode::invalid_option, {"no model fits in option max_bytes"},
              [&] { return within(least - 1); });
  const AutoFit fit = within(least);
  CHECK(fit.model.to_bytes().size() == least);
  CHECK(fit.members.back().name == "constant");
  check_contains(fit.warnings.at(0).message, {"max_bytes"});
}

TEST_CASE("a student keeps weights, offsets, constraints, classes and intervals", "[auto]") {
  const Table table = terraces(4, 200);
  const auto distilled = [&](const Eigen::VectorXd& y, const AnyLoss& loss,
                             const DatasetOptions& data, AutoOptions options) {
    CAPTURE(loss.name());
    options.effort = 1;
    options.max_bytes = 1000;
    AutoFit fit = auto_train(table.X, y, loss, data, options);
    CHECK(fit.model.to_bytes().size() <= 1000);
    CHECK(fit.members.back().name == "distilled");
    return fit;
  };

  const Eigen::VectorXd exposure = 1 + 9 * table.X.col(2).array();
  const Eigen::VectorXd counts = (exposure.array() * (table.y.array() + 1)).round();
  const AutoFit rates =
      distilled(counts, Poisson{},
                {.weights = 1 + table.X.col(1).array(), .offsets = exposure.array().log()}, {});
  CHECK(rates.model.predict(table.X, {.offsets = 0}).col(0).dot(exposure) ==
        Approx(counts.sum()).epsilon(0.03));
  CHECK(rates.out_of_fold().sum() == Approx(counts.sum()).epsilon(0.03));

  // Against the truth, in which the label rises with both.
  const Model falling =
      distilled(table.y, AbsoluteError{}, {}, {.constraints = {.decreasing = {1}}}).model;
  Eigen::MatrixXd higher = table.X;
  higher.col(1).array() += 0.3;
  CHECK((falling.predict(higher).array() <= falling.predict(table.X).array()).all());

  CHECK(distilled(table.classes(3), Softmax{3}, {}, {}).loss < 0.55);  // the constant has 1.1
  CHECK(distilled(table.classes(2), BinaryLogLoss{}, {}, {.derived_columns = false}).loss < 0.35);
  const Table later = terraces(5, 2000);
  const Model bounds = distilled(table.y, interval_loss(0.8), {}, {.interval = 0.8}).model;
  CHECK(evaluate(Coverage{}, bounds.predict(later.X), later.y) == Approx(0.83).margin(0.08));
}

TEST_CASE("where there can be no student, the first rounds meet the budget", "[auto]") {
  const Table table = terraces(6, 300);
  const bool is_cancelled = GENERATE(true, false);
  AutoOptions options{.effort = 1, .derived_columns = false, .max_bytes = 1500};
  DatasetOptions data;
  if (!is_cancelled) data.sparse_indices = {0, 5, 9};
  const AutoFit fit = auto_train(sparse_copy(table.X), table.y, SquaredError{}, data,
                                 is_cancelled ? for_waves(4, options) : options);
  CHECK(fit.model.to_bytes().size() <= 1500);
  CHECK(fit.members.back().name == "first rounds");
  CHECK((fit.stop == Stop::cancelled) == is_cancelled);
  CHECK(fit.loss < 0.9 * std::sqrt((table.y.array() - table.y.mean()).square().mean()));
}

}  // namespace test
