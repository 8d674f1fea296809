#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/metric/accuracy.hpp"
#include "spinney/metric/confusion.hpp"

namespace spinney {

/// The harmonic mean of precision and recall, for each row's likeliest class. With one output it is
/// that of class 1, and with several the mean over the classes that occur.
struct F1 {
  static constexpr std::string_view name = "F1";
  static constexpr bool higher_is_better = true;
  static constexpr bool spans_ranks = true;

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    std::vector<double> outputs(p.outputs);
    std::vector<int> guesses(p.rows);
    std::vector<double> weights(p.rows);
    for (std::size_t row = 0; row < p.rows; ++row) {
      for (std::size_t k = 0; k < p.outputs; ++k) outputs[k] = p(row, k);
      guesses[row] = likeliest_class(outputs);
      weights[row] = targets.weight(row);
    }
    const Shards& shards = targets.shards;
    const auto labels = shards.join(std::vector(targets.labels.begin(), targets.labels.end()));
    guesses = shards.join(std::move(guesses));
    weights = shards.join(std::move(weights));
    const Confusion confusion(std::max(2, static_cast<int>(p.outputs)), labels, guesses, weights);
    return p.outputs == 1 ? confusion.f1(1) : confusion.macro_f1();
  }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return Accuracy{}.accepts(label, outputs);
  }
};

}  // namespace spinney
