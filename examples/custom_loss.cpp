// A loss of your own: the Cauchy loss, which all but ignores wild labels.

#include <cstdio>
#include <random>
#include <spinney/train.hpp>

#include "run_example.hpp"

namespace {

/// With r = F - y, L = ln(1 + r^2) / 2 and g = r / (1 + r^2). The true curvature can be negative,
/// so h is the bound 1 / (1 + r^2). Only `value` and `derivatives` are required. spinney::math
/// gives the same bits on every machine.
struct Cauchy {
  [[nodiscard]] double value(double score, double label) const {
    return spinney::math::log(spread(score - label)) / 2;
  }
  [[nodiscard]] spinney::Derivatives derivatives(double score, double label) const {
    return {(score - label) / spread(score - label), 1 / spread(score - label)};
  }
  [[nodiscard]] double start_scores(const spinney::Targets& targets) const {
    return targets.quantile(0.5);
  }

  static double spread(double r) { return 1 + spinney::math::product(r, r); }
};

double true_minutes(double hour, double is_weekend) { return 20 + hour / (1 + is_weekend); }

void run() {
  std::mt19937 random(1);
  Eigen::MatrixXd X(20'000, 2);
  Eigen::VectorXd minutes(X.rows());
  for (int i = 0; i < X.rows(); ++i) {
    X(i, 0) = i % 24;
    X(i, 1) = i / 24 % 7 >= 5 ? 1 : 0;
    minutes[i] = std::normal_distribution<>(true_minutes(X(i, 0), X(i, 1)))(random);
    if (random() % 20 == 0) minutes[i] *= 60;  // entered in seconds
  }

  const spinney::Dataset data(X, minutes);
  const Eigen::MatrixXd asked{{2, 0}, {12, 0}, {12, 1}, {22, 1}};
  const Eigen::MatrixXd own = spinney::train(data, Cauchy{}).model.predict(asked);
  const Eigen::MatrixXd usual = spinney::train(data, spinney::SquaredError{}).model.predict(asked);
  std::printf("One label in 20 is 60 times too large.\n\n");
  std::printf("hour  weekend  truth  Cauchy  squared error\n");
  for (int i = 0; i < asked.rows(); ++i) {
    std::printf("%4.0f  %7.0f  %5.1f  %6.1f  %13.1f\n", asked(i, 0), asked(i, 1),
                true_minutes(asked(i, 0), asked(i, 1)), own(i), usual(i));
  }
}

}  // namespace

int main() { return run_example(run); }
