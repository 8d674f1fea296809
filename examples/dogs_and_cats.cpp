// Binary boosting on ten animals and one question, small enough to check by hand.

#include <cmath>
#include <cstdio>
#include <spinney/train.hpp>

#include "run_example.hpp"

namespace {

/// To three decimals, with no "-0.000".
double shown(double x) { return std::round(1000 * x) / 1000 + 0.0; }

void print_side(const char* name, const spinney::Sums& sums, const spinney::LeafSolver& solver) {
  std::printf("  %-9s G = %+.3f  H = %.3f  w = -G/H = %+.3f\n", name, shown(sums.gradient),
              sums.hessian, shown(solver.value(sums)));
}

void run() {
  const Eigen::VectorXd ears_up{{1, 1, 1, 1, 1, 0, 0, 0, 0, 0}};
  const Eigen::VectorXd is_dog{{1, 1, 1, 1, 0, 1, 0, 0, 0, 0}};
  const spinney::BinaryLogLoss loss;
  const spinney::LeafSolver solver{.l2 = 0};
  spinney::Booster booster(spinney::Dataset(ears_up, is_dog), loss,
                           {.learning_rate = 0.1, .tree = {.min_rows = 1, .l2 = solver.l2}});
  std::printf("Ears up: 4 dogs and 1 cat. Ears down: 1 dog and 4 cats. Dog = 1.\n");
  std::printf("Start score = logit(share of dogs) = %.3f\n", booster.forest().start_scores[0]);

  for (int round = 1; round <= 2; ++round) {
    std::printf("\nRound %d: p = sigmoid(F), g = p - y, h = p(1 - p)\n", round);
    const Eigen::MatrixXd scores = booster.scores();
    spinney::Sums up;
    spinney::Sums down;
    for (int i = 0; i < is_dog.size(); ++i) {
      const auto [g, h] = loss.derivatives(scores(i, 0), is_dog[i]);
      (ears_up[i] == 1 ? up : down) += {g, h, 1};
      std::printf("  %s, ears %-4s  g = %+.3f  h = %.3f\n", is_dog[i] == 1 ? "dog" : "cat",
                  ears_up[i] == 1 ? "up" : "down", g, h);
    }
    print_side("root", up + down, solver);
    print_side("ears up", up, solver);
    print_side("ears down", down, solver);

    booster.step();
    const double gain = booster.forest().trees.back().nodes[0].gain;
    std::printf("  gain = %.3f; textbook gain = %.3f\n", gain, gain / 2);
    const Eigen::Vector2d both{1, 0};
    const Eigen::MatrixXd raw = booster.model().predict(both, {.raw = true});
    const Eigen::MatrixXd p = booster.model().predict(both);
    std::printf("  F += 0.1 w: scores %+.3f and %+.3f; probabilities %.3f and %.3f\n", raw(0),
                raw(1), p(0), p(1));
  }
}

}  // namespace

int main() { return run_example(run); }
