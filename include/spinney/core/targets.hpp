#pragma once

#include <cstddef>
#include <span>

#include "spinney/core/error.hpp"
#include "spinney/core/math.hpp"
#include "spinney/core/range.hpp"

namespace spinney {

/// A view of the rows' labels and weights.
struct Targets {
  std::span<const double> labels = {};
  /// Empty when every weight is 1.
  std::span<const double> weights = {};

  [[nodiscard]] std::size_t rows() const { return labels.size(); }
  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }

  /// The weighted mean, summed in row order.
  [[nodiscard]] double mean_label() const {
    double total = 0;
    double total_weight = 0;
    for (std::size_t row = 0; row < rows(); ++row) {
      total = math::sum(total, math::product(weight(row), labels[row]));
      total_weight = math::sum(total_weight, weight(row));
    }
    return total / total_weight;
  }
};

namespace detail {

/// Whether `label` is one of 0, 1, ..., classes - 1.
inline bool is_class(double label, int classes) {
  return label >= 0 && label < classes && label == static_cast<int>(label);
}

inline void check_targets(const Targets& targets, std::size_t rows) {
  constexpr auto code = ErrorCode::invalid_data;
  if (rows == 0) fail(code, "the data has no rows");
  if (targets.rows() != rows)
    fail(code, "there are ", rows, " rows but ", targets.rows(), " labels");
  if (!targets.weights.empty() && targets.weights.size() != rows) {
    fail(code, "there are ", rows, " rows but ", targets.weights.size(), " weights");
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const double label = targets.labels[row];
    if (!math::is_finite(label)) fail(code, "row ", row, ": label ", label, " is not finite");
  }
  bool any_weight = targets.weights.empty();
  for (std::size_t row = 0; row < targets.weights.size(); ++row) {
    const double weight = targets.weights[row];
    if (!math::is_finite(weight)) fail(code, "row ", row, ": weight ", weight, " is not finite");
    if (weight < 0) fail(code, "row ", row, ": weight ", weight, " is negative");
    any_weight |= weight > 0;
  }
  if (!any_weight) fail(code, "all weights are 0");
}

}  // namespace detail
}  // namespace spinney
