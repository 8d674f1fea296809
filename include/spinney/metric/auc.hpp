#pragma once

// Areas under curves that a falling threshold traces, for one output and two classes.

#include <cstddef>
#include <span>
#include <string_view>

#include "spinney/core/error.hpp"
#include "spinney/metric/concepts.hpp"
#include "spinney/metric/ties.hpp"

namespace spinney {
namespace detail {

/// The weights of the two classes.
struct ClassWeights {
  double positive = 0;
  double negative = 0;
};

/// The sum of `area(tied, above)` over the thresholds. Leaves the classes' totals in `above`.
template <class Area>
double sum_over_thresholds(const Predictions& p, const Targets& targets, ClassWeights& above,
                           const Area& area) {
  double total = 0;
  for_each_tie({p.data, p.rows}, [&](std::size_t, std::span<const std::size_t> rows) {
    ClassWeights tied;
    for (const std::size_t row : rows) {
      double& own = targets.labels[row] == 1 ? tied.positive : tied.negative;
      own = math::sum(own, targets.weight(row));
    }
    total = math::sum(total, area(tied, above));
    above = {math::sum(above.positive, tied.positive), math::sum(above.negative, tied.negative)};
  });
  return total;
}

struct BinaryArea {
  static constexpr bool higher_is_better = true;

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return outputs == 1 && is_class(label, 2);
  }
};

}  // namespace detail

/// The area under the ROC curve: the weighted share of (positive, negative) pairs in which the
/// positive is ranked higher. A tie counts a half.
struct Auc : detail::BinaryArea {
  static constexpr std::string_view name = "AUC";

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    detail::ClassWeights all;
    const double won = detail::sum_over_thresholds(p, targets, all, [](auto tied, auto above) {
      return math::product(tied.negative, above.positive + math::product(0.5, tied.positive));
    });
    if (all.positive == 0 || all.negative == 0) {
      detail::fail(ErrorCode::invalid_data, "AUC needs rows of both classes");
    }
    return math::quotient(won, all.positive * all.negative);
  }
};

/// The mean, over the positives, of the precision among the rows that score at least as high.
struct AveragePrecision : detail::BinaryArea {
  static constexpr std::string_view name = "average precision";

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    detail::ClassWeights all;
    const double total = detail::sum_over_thresholds(p, targets, all, [](auto tied, auto above) {
      const double hits = math::sum(above.positive, tied.positive);
      const double rows = math::sum(hits, math::sum(above.negative, tied.negative));
      return hits == 0 ? 0 : math::product(tied.positive, math::quotient(hits, rows));
    });
    if (all.positive == 0) {
      detail::fail(ErrorCode::invalid_data, "average precision needs a row of class 1");
    }
    return math::quotient(total, all.positive);
  }
};

}  // namespace spinney
