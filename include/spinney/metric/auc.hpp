#pragma once

// Areas under curves that a falling threshold traces, for one output and two classes.

#include <cstddef>
#include <span>
#include <string_view>

#include "spinney/base/error.hpp"
#include "spinney/metric/concepts.hpp"
#include "spinney/metric/thresholds.hpp"

namespace spinney {
namespace detail {

struct BinaryArea {
  static constexpr bool higher_is_better = true;
  static constexpr bool spans_ranks = true;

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
    const auto [won, all] = detail::sum_over_thresholds(p, targets, [](auto tied, auto above) {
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
    const auto [total, all] = detail::sum_over_thresholds(p, targets, [](auto tied, auto above) {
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
