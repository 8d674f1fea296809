#pragma once

// A row's values as unsigned integers of the same order, so that a numeric node is one comparison.
// Each feature has two slots: a missing value is below every number in the one and above them in
// the other, and a node reads the slot that sends it the right way.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "spinney/base/math/key.hpp"
#include "spinney/base/simd/simd.hpp"

namespace spinney::detail {

template <class Real>
using RowKey = std::make_unsigned_t<Key<Real>>;

/// The type of a row's values.
template <class Values>
using RealOf = std::remove_cvref_t<decltype(std::declval<Values>()[0])>;

/// NaNs lie beyond both infinities, so they are one stretch of the circle of unsigned integers.
/// This turns the circle until that stretch ends it or begins it.
template <class Real>
constexpr RowKey<Real> row_key(Key<Real> key, bool missing_is_high) {
  const auto turn = static_cast<RowKey<Real>>(~infinity_key<Real>) ^ -RowKey<Real>{missing_is_high};
  return static_cast<RowKey<Real>>(key) + turn;
}

constexpr std::size_t key_slot(std::size_t feature, bool missing_is_high, std::size_t features) {
  return feature + (missing_is_high ? features : 0);
}

/// Finds each key when it is asked for. It is the plain twin of `write_row_keys`.
template <class Values>
struct KeysOnDemand {
  Values row;
  std::size_t features;

  auto operator[](std::size_t slot) const {
    using Real = RealOf<Values>;
    // A shift, since g++ would put a comparison's flag in a register that the last step wrote.
    const std::size_t beyond = slot - features;
    const auto if_low = static_cast<std::size_t>(static_cast<std::int64_t>(beyond) >> 63);
    const Real x = row[beyond + (features & if_low)];
    const RowKey<Real> turn = row_key<Real>(0, true) ^ static_cast<RowKey<Real>>(if_low);
    return static_cast<RowKey<Real>>(key_of(x)) + turn;
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/serve/row_key_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"
