#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"
#include "spinney/model/link.hpp"

namespace spinney {

/// The share of the weight whose likeliest class is the true one.
struct Accuracy : detail::RowMean<true> {
  static constexpr std::string_view name = "accuracy";

  [[nodiscard]] double of_row(std::span<const double> p, double label) const {
    return likeliest_class(p) == label ? 1 : 0;
  }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return detail::is_class(label, std::max(outputs, 2));
  }
};

/// 1 - `Accuracy`.
struct ErrorRate : Accuracy {
  static constexpr std::string_view name = "error rate";
  static constexpr bool higher_is_better = false;

  [[nodiscard]] double of_row(std::span<const double> p, double label) const {
    return 1 - Accuracy::of_row(p, label);
  }
};

}  // namespace spinney
