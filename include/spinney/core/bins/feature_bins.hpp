#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "spinney/base/math/math.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {
namespace detail {

/// A feature's fullest bin, and the share of the sampled rows that are outside it.
struct CommonBin {
  std::uint32_t bin = 0;
  double rest = 0;

  bool operator==(const CommonBin&) const = default;
};

}  // namespace detail

/// How one feature's values map to bins.
///
/// Numeric: bin b holds edges[b - 1] < x <= edges[b]. If `has_missing`, one more bin holds NaN;
/// otherwise no row holds NaN.
/// Categorical: bin b holds codes[b], and one more bin holds NaN and every other code.
struct FeatureBins {
  bool categorical = false;
  bool has_missing = false;
  std::vector<double> edges = {};
  std::vector<std::int32_t> codes = {};
  detail::CommonBin common = {};
  /// Whether `min_rows_per_bin` has left all its values in one bin.
  bool lacks_rows_for_bins = false;
  /// The categories that `max_bins` has left with no bin, if they have rows enough to be learned.
  std::uint32_t unbinned_categories = 0;
  /// Categorical: whether any sampled row is in the last bin.
  bool has_other_rows = false;

  bool operator==(const FeatureBins&) const = default;

  /// The bins before the one for missing values.
  [[nodiscard]] std::uint32_t value_bins() const {
    return static_cast<std::uint32_t>(categorical ? codes.size() : edges.size() + 1);
  }
  [[nodiscard]] std::uint32_t size() const { return value_bins() + (has_missing ? 1 : 0); }

  [[nodiscard]] std::uint32_t bin_of(double x) const {
    if (math::is_nan(x)) {
      if (has_missing) return value_bins();
      x = 0;
    }
    if (!categorical) {
      return static_cast<std::uint32_t>(std::lower_bound(edges.begin(), edges.end(), x) -
                                        edges.begin());
    }
    const auto code = std::lower_bound(codes.begin(), codes.end(), x, std::less<>{});
    return code != codes.end() && *code == x ? static_cast<std::uint32_t>(code - codes.begin())
                                             : value_bins();
  }
};

namespace detail {

/// For an x that is not NaN.
inline bool is_category_code(double x, std::int32_t last = max_category_code) {
  return x >= 0 && x <= last && x == static_cast<std::int32_t>(x);
}

}  // namespace detail
}  // namespace spinney
