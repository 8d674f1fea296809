#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/core/error.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney {

/// The area under the ROC curve, for one output: the weighted share of (positive, negative) pairs
/// in which the positive is ranked higher. A tie counts a half.
struct Auc {
  static constexpr std::string_view name = "AUC";
  static constexpr bool higher_is_better = true;

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    std::vector<std::pair<double, std::size_t>> ranked(p.rows);
    for (std::size_t row = 0; row < p.rows; ++row) ranked[row] = {p(row, 0), row};
    std::sort(ranked.begin(), ranked.end());

    double positives = 0;
    double negatives = 0;
    double won = 0;
    for (std::size_t i = 0; i < p.rows;) {
      double tied_positives = 0;
      double tied_negatives = 0;
      const double level = ranked[i].first;
      do {
        const std::size_t row = ranked[i].second;
        (targets.labels[row] == 1 ? tied_positives : tied_negatives) += targets.weight(row);
      } while (++i < p.rows && ranked[i].first == level);
      won += math::product(tied_positives, negatives + math::product(0.5, tied_negatives));
      positives += tied_positives;
      negatives += tied_negatives;
    }
    if (positives == 0 || negatives == 0) {
      detail::fail(ErrorCode::invalid_data, "AUC needs rows of both classes");
    }
    return won / (positives * negatives);
  }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return outputs == 1 && detail::is_class(label, 2);
  }
};

}  // namespace spinney
