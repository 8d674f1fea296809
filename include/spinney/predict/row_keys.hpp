#pragma once

// A row's values as unsigned integers of the same order, so that a numeric node is one comparison.
// Each feature has two slots: a missing value is the lowest of all in the one and the highest in
// the other, and a node reads the slot that sends it the right way.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <type_traits>

#include "spinney/math/key.hpp"
#include "spinney/simd/simd.hpp"

namespace spinney::detail {

template <class Real>
using RowKey = std::make_unsigned_t<Key<Real>>;

template <class Real>
constexpr RowKey<Real> row_key(Key<Real> key) {
  return static_cast<RowKey<Real>>(key ^ ~highest_key<Real>);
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
    using Real = std::remove_cvref_t<decltype(row[0])>;
    const RowKey<Real> high = -RowKey<Real>{slot >= features};
    const Real x = row[slot - (features & high)];
    const bool is_missing = (std::bit_cast<Key<Real>>(x) & highest_key<Real>) > infinity_key<Real>;
    const RowKey<Real> key = row_key<Real>(key_of(x));
    return key ^ ((key ^ high) & -RowKey<Real>{is_missing});
  }
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/predict/row_key_kernels.inl"
#include "spinney/simd/for_each_isa.inl"
