#include <cmath>
#include <spinney/metric/absolute_error.hpp>
#include <spinney/metric/accuracy.hpp>
#include <spinney/metric/auc.hpp>
#include <spinney/metric/deviance.hpp>
#include <spinney/metric/evaluate.hpp>
#include <spinney/metric/log_loss.hpp>
#include <spinney/metric/rmse.hpp>

#include "support/catch.hpp"
#include "support/random.hpp"

namespace test {

TEST_CASE("metrics match sums done by hand", "[metric]") {
  const Eigen::Vector3d binary{0.9, 0.5, 0.2};
  CHECK(evaluate(LogLoss{}, binary, {1, 1, 0}) == Approx(-std::log(0.9 * 0.5 * 0.8) / 3));
  CHECK(evaluate(Accuracy{}, binary, {1, 1, 0}, {1, 2, 5}) == 0.75);
  CHECK(evaluate(Rmse{}, Eigen::Vector2d{1, 5}, {2, 2}, {3, 1}) == Approx(std::sqrt(3)));

  const Eigen::MatrixXd three{{0.2, 0.7, 0.1}, {0.4, 0.4, 0.2}};
  CHECK(evaluate(LogLoss{}, three, {1, 2}, {3, 1}) ==
        Approx(-(3 * std::log(0.7) + std::log(0.2)) / 4));
  CHECK(evaluate(Accuracy{}, three, {1, 1}) == 0.5);  // a tie goes to the lower class
  CHECK(evaluate(LogLoss{}, Eigen::Vector2d{0, 1}, {1, 0}) == Approx(-std::log(1e-15)));
}

TEST_CASE("errors and deviances match their formulas", "[metric]") {
  const Eigen::Vector2d p{1, 4};
  CHECK(evaluate(Mae{}, p, {2, 1}, {3, 1}) == 1.5);
  CHECK(evaluate(PinballError{0.75}, p, {2, 1}) == (0.75 + 0.25 * 3) / 2);
  CHECK(evaluate(HuberError{2}, p, {2, 1}) == (0.5 + 2 * (3 - 1)) / 2);
  CHECK(evaluate(PoissonDeviance{}, p, {2, 0}) == Approx(2 * std::log(2) - 1 + 4));
  CHECK(evaluate(GammaDeviance{}, p, {2, 4}) == Approx(1 - std::log(2)));
  CHECK(evaluate(TweedieDeviance{1.5}, p, {4, 0}) == Approx((-8 + 8 + 2) + 4));
  CHECK(evaluate(TweedieDeviance{1.3}, p, p) == Approx(0).margin(1e-14));
  CHECK(evaluate(LogLoss{}, Eigen::Vector2d{0.2, 0.5}, {0.25, 1}) ==
        Approx(-(0.25 * std::log(0.2) + 0.75 * std::log(0.8) + std::log(0.5)) / 2));
}

TEST_CASE("with several targets, a metric covers every label", "[metric]") {
  const Eigen::MatrixXd p{{0.1, 0.9}, {0.8, 0.7}, {0.3, 0.2}};
  const Eigen::MatrixXd y{{0, 0}, {1, 1}, {0, 0}};
  CHECK(evaluate(Rmse{}, p, y) == Approx(std::sqrt((p - y).squaredNorm() / 6)));
  CHECK(evaluate(Auc{}, p, y) == (1 + 0.5) / 2);
}

TEST_CASE("average precision takes tied rows together", "[metric]") {
  const Eigen::VectorXd p{{0.9, 0.7, 0.7, 0.4, 0.1}};
  CHECK(evaluate(AveragePrecision{}, p, {1, 1, 0, 0, 1}) == Approx((1 + 2.0 / 3 + 0.6) / 3));
  CHECK(evaluate(AveragePrecision{}, p, {1, 1, 0, 0, 1}, {0, 1, 3, 0, 4}) ==
        Approx((0.25 + 4 * 5.0 / 8) / 5));
}

TEST_CASE("AUC is the weighted share of pairs in the right order", "[metric]") {
  Random random(GENERATE(range(0, 5)));
  constexpr int rows = 120;
  Eigen::VectorXd p(rows);
  Eigen::VectorXd y(rows);
  Eigen::VectorXd w(rows);
  for (int i = 0; i < rows; ++i) {
    p[i] = random.below(10) / 10.0;
    y[i] = random.chance(p[i]) ? 1 : 0;
    w[i] = random.below(4);
  }
  double won = 0;
  double pairs = 0;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < rows; ++j) {
      const double weight = y[i] > y[j] ? w[i] * w[j] : 0;
      pairs += weight;
      if (p[i] >= p[j]) won += p[i] == p[j] ? weight / 2 : weight;
    }
  }
  CHECK(evaluate(Auc{}, p, y, w) == Approx(won / pairs).epsilon(1e-12));
}

TEST_CASE("a metric refuses what it is not defined for", "[metric]") {
  const Eigen::Vector2d p{0.1, 0.9};
  constexpr auto code = ErrorCode::invalid_data;
  check_error(code, {"row 1", "log loss", "label 2"}, [&] {
    return evaluate(LogLoss{}, p, {0, 2});
  });
  check_error(code, {"both classes"}, [&] { return evaluate(Auc{}, p, {1, 1}); });
  check_error(code, {"2 rows but 3 labels"}, [&] { return evaluate(Rmse{}, p, {1, 1, 1}); });
  check_error(code, {"RMSE", "2 outputs"}, [] {
    return evaluate(Rmse{}, Eigen::Matrix2d::Ones(), {1, 1});
  });
  check_error(code, {"row 1", "NaN"}, [] {
    return evaluate(Auc{}, Eigen::Vector2d{0, math::nan}, {0, 1});
  });
}

}  // namespace test
