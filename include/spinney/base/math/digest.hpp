#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "spinney/base/math/random.hpp"

namespace spinney::detail {

/// A hash of numbers and of lists of them, which is the same on every machine.
struct Digest {
  std::uint64_t value = 0;

  template <class... Parts>
  Digest& add(const Parts&... parts) {
    (add_one(parts), ...);
    return *this;
  }

 private:
  template <class Part>
  void add_one(const Part& part) {
    if constexpr (requires { part.size(); }) {
      add_one(part.size());
      for (const auto& item : part) add_one(item);
    } else if constexpr (requires { part.has_value(); }) {
      add_one(part.value_or(typename Part::value_type{}));
    } else if constexpr (requires { part.is_given(); }) {
      add(part.value(), part.is_given());
    } else if constexpr (std::is_floating_point_v<Part>) {
      add_one(std::bit_cast<std::uint64_t>(double{part}));
    } else if constexpr (std::is_same_v<Part, char>) {
      add_one(static_cast<unsigned char>(part));
    } else {
      value = scramble(value + 1 + static_cast<std::uint64_t>(part));
    }
  }
};

}  // namespace spinney::detail
