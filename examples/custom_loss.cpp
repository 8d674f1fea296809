// A loss of your own: Poisson regression, for counts.

#include <cstdio>
#include <random>
#include <spinney/spinney.hpp>

#include "run_example.hpp"

namespace {

/// The expected count is e^F, so L = e^F - y F, g = e^F - y and h = e^F.
/// Only `value` and `derivatives` are required. spinney::math gives the same bits on every machine.
struct Poisson {
  [[nodiscard]] double value(double score, double count) const {
    return spinney::math::exp(score) - spinney::math::product(count, score);
  }
  [[nodiscard]] spinney::Derivatives derivatives(double score, double count) const {
    const double expected = spinney::math::exp(score);
    return {expected - count, expected};
  }
  [[nodiscard]] spinney::Link link() const { return spinney::Link::exp; }
  [[nodiscard]] double start_scores(const spinney::Targets& targets) const {
    return spinney::math::log(targets.mean_label());
  }
  [[nodiscard]] bool accepts(double count) const { return count >= 0; }
};

double true_rate(double hour, double is_weekend) { return (1 + hour / 4) * (1 + is_weekend); }

void run() {
  std::mt19937 random(1);
  Eigen::MatrixXd X(20'000, 2);
  Eigen::VectorXd visits(X.rows());
  for (int i = 0; i < X.rows(); ++i) {
    X(i, 0) = i % 24;
    X(i, 1) = i / 24 % 7 >= 5 ? 1 : 0;
    visits[i] = std::poisson_distribution<>(true_rate(X(i, 0), X(i, 1)))(random);
  }

  const spinney::Dataset data(X.topRows(15'000), visits.head(15'000));
  const spinney::Fit fit =
      spinney::train(data, Poisson{},
                     {.rounds = 500, .tree = {.max_leaves = 4}, .early_stopping = {.patience = 20}},
                     {.validation = data.with_rows(X.bottomRows(5'000), visits.tail(5'000))});
  std::printf(
      "Validation loss was least after %d rounds: %.4f\n\nhour  weekend  true rate  predicted\n",
      fit.best_rounds, fit.history[0].values[fit.best_rounds - 1]);

  const Eigen::MatrixXd asked{{2, 0}, {12, 0}, {12, 1}, {22, 1}};
  const Eigen::MatrixXd rates = fit.model.predict(asked);
  for (int i = 0; i < asked.rows(); ++i) {
    std::printf("%4.0f  %7.0f  %9.2f  %9.2f\n", asked(i, 0), asked(i, 1),
                true_rate(asked(i, 0), asked(i, 1)), rates(i));
  }
}

}  // namespace

int main() { return run_example(run); }
