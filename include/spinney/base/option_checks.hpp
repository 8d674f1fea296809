#pragma once

#include <cmath>
#include <string_view>

#include "spinney/base/error.hpp"

namespace spinney::detail {

inline void check_at_least(int value, int least, std::string_view name) {
  if (value < least) check_option(false, name, concat("at least ", least), value);
}

inline void check_not_negative(double value, std::string_view name) {
  check_option(std::isfinite(value) && value >= 0, name, "finite and at least 0", value);
}

inline void check_positive(double value, std::string_view name) {
  check_option(std::isfinite(value) && value > 0, name, "finite and above 0", value);
}

}  // namespace spinney::detail
