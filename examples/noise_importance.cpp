// Gain favours a column of noise with many values. Measures taken on held-out rows do not.

#include <cmath>
#include <cstdio>
#include <random>
#include <spinney/spinney.hpp>
#include <string>
#include <vector>

#include "run_example.hpp"

namespace {

void run() {
  const std::vector<std::string> names{"strong flag", "weak flag", "noise flag", "noise number"};
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / 0x1p32; };
  Eigen::MatrixXd X(4000, 4);
  Eigen::VectorXd y(X.rows());
  for (int i = 0; i < X.rows(); ++i) {
    for (int j = 0; j < 4; ++j) X(i, j) = j < 3 ? std::floor(2 * uniform()) : uniform();
    y[i] = uniform() < 0.3 + 0.25 * X(i, 0) + 0.15 * X(i, 1) ? 1 : 0;
  }
  const spinney::Model model =
      spinney::train(spinney::Dataset(X.topRows(2000), y.head(2000)), spinney::BinaryLogLoss{})
          .model;

  const spinney::LabelledRows held_out{X.bottomRows(2000), y.tail(2000)};
  const auto gain = spinney::total_gain_importance(model).overall;
  const auto splits = spinney::split_count_importance(model).overall;
  const auto realised = spinney::realised_importance(spinney::audit_gain(model, held_out)).overall;
  const auto shuffled = spinney::permutation_importance(model, held_out, {.repeats = 20}).overall;
  std::printf(
      "The label depends on the first two columns alone.\n\n"
      "                from training rows    from held-out rows\n"
      "                total gain  splits    realised fall  log loss rise if shuffled\n");
  for (std::size_t j = 0; j < names.size(); ++j) {
    std::printf("%-14s  %10.0f  %6.0f    %13.1f  %9.4f +- %.4f\n", names[j].c_str(), gain[j],
                splits[j], realised[j], shuffled[j].mean, shuffled[j].deviation);
  }
}

}  // namespace

int main() { return run_example(run); }
