#pragma once

// Groups of consecutive rows, such as the results of one query.

#include <cstddef>
#include <iterator>
#include <set>
#include <span>
#include <type_traits>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/math/math.hpp"
#include "spinney/table/numbers.hpp"

namespace spinney {
namespace detail {

template <class Id>
void check_id([[maybe_unused]] const Id& id, [[maybe_unused]] std::size_t row) {
  if constexpr (std::is_floating_point_v<Id>) {
    if (math::is_nan(id)) fail(ErrorCode::invalid_data, "row ", row, ": the group is missing");
  }
}

}  // namespace detail

/// The sizes of the groups, from an ID for each row: numbers or strings. A group's rows must stand
/// together, so an ID that comes back later is an error.
template <class Ids>
std::vector<std::size_t> group_sizes(const Ids& ids) {
  std::vector<std::size_t> sizes;
  std::set<std::iter_value_t<decltype(std::begin(ids))>> seen;
  auto current = seen.end();
  std::size_t row = 0;
  for (const auto& id : ids) {
    detail::check_id(id, row);
    if (current == seen.end() || !(*current == id)) {
      const auto [place, is_new] = seen.insert(id);
      if (!is_new) {
        detail::fail(ErrorCode::invalid_data, "row ", row, ": group ", id,
                     " comes back after other groups; sort the rows by group");
      }
      current = place;
      sizes.push_back(0);
    }
    ++sizes.back();
    ++row;
  }
  return sizes;
}

namespace detail {

/// Where each group starts, and then `rows`; nothing if there are no sizes.
inline std::vector<std::size_t> group_starts(const Numbers& sizes, std::size_t rows) {
  constexpr auto code = ErrorCode::invalid_data;
  if (sizes.span().empty()) return {};
  std::vector<std::size_t> starts{0};
  for (const double size : as_vector(sizes, "group sizes")) {
    if (!(size >= 1 && size < 0x1p32) ||
        size != static_cast<double>(static_cast<std::size_t>(size))) {
      fail(code, "group ", starts.size() - 1, ": its size must be a whole number from 1, not ",
           size);
    }
    starts.push_back(starts.back() + static_cast<std::size_t>(size));
  }
  if (starts.back() != rows) {
    fail(code, "the group sizes add up to ", starts.back(), ", but there are ", rows, " rows");
  }
  return starts;
}

}  // namespace detail
}  // namespace spinney
