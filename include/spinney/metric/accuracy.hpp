#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "spinney/metric/concepts.hpp"
#include "spinney/model/link.hpp"

namespace spinney {

/// The share of the weight whose likeliest class is the true one.
struct Accuracy {
  static constexpr std::string_view name = "accuracy";
  static constexpr bool higher_is_better = true;

  [[nodiscard]] double of_row(std::span<const double> p, double label) const {
    return likeliest_class(p) == label ? 1 : 0;
  }

  [[nodiscard]] double finish(double mean) const { return mean; }

  [[nodiscard]] bool accepts(double label, int outputs) const {
    return detail::is_class(label, std::max(outputs, 2));
  }
};

}  // namespace spinney
