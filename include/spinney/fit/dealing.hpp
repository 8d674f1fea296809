#pragma once

// How rows are dealt, for cross-validation, holdouts, intervals, derived columns and `auto_train`.
//
// They are dealt in units that stay whole: a ranking group, a group that the caller names, or a row
// with its copies. Units are numbered from 0, and a list of them gives each row's.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/fit/copies.hpp"

namespace spinney::detail {

inline constexpr int max_folds = 1000;

using Units = std::vector<std::size_t>;

inline std::size_t count_units(const Units& units) { return std::ranges::max(units) + 1; }

/// The units of all ranks' rows, where the caller names no groups.
inline Units units_of(const Dataset& data) {
  const Targets targets = data.targets();
  const Shards::Place groups = targets.shards.place(targets.groups());
  if (groups.total == 0) return number_copies(data);
  Units units(data.rows());
  for (std::size_t group = 0; group < targets.groups(); ++group) {
    const Range rows = rows_of_group(targets, group);
    std::fill_n(&units[rows.begin], rows.size(), groups.first + group);
  }
  return targets.shards.join(std::move(units));
}

/// The label of each unit's last row.
inline std::vector<double> labels_of_units(const Units& units, const Targets& targets) {
  if (targets.groups() > 0 || targets.columns > 1)
    fail(ErrorCode::invalid_option, "stratified folds need one label a row, and no groups");
  std::vector<double> labels(count_units(units));
  for (std::size_t row = 0; row < units.size(); ++row) labels[units[row]] = targets.labels[row];
  return labels;
}

inline std::vector<double> sizes_of_units(const Units& units) {
  std::vector<double> sizes(count_units(units));
  for (const std::size_t unit : units) ++sizes[unit];
  return sizes;
}

/// Returns each row's fold. Each unit goes to the fold that has the fewest rows so far, by falling
/// priority, and at random among equals. So labels as priorities stratify the folds, and sizes
/// make them even.
inline std::vector<std::size_t> deal(Units units, std::span<const double> priorities, int count,
                                     std::uint64_t seed) {
  const std::vector<double> sizes = sizes_of_units(units);
  check_option(count >= 2 && count <= max_folds && std::cmp_less_equal(count, sizes.size()),
               "folds",
               concat("from 2 to 1000, and at most the ", sizes.size(),
                      " rows or groups, where copies of a row count once"),
               count);
  const RandomStream random(seed, Purpose::folds);
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, std::greater<>{}, [&](std::size_t unit) {
    return std::pair(priorities.empty() ? 0 : priorities[unit], random[unit]);
  });
  std::vector<double> loads(to_size(count));
  std::vector<std::size_t> fold_of_unit(sizes.size());
  for (const std::size_t unit : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += sizes[unit];
    fold_of_unit[unit] = to_size(lightest - loads.begin());
  }
  for (std::size_t& unit : units) unit = fold_of_unit[unit];
  return units;
}

/// `share` of so many units, rounded down, but not by the error in a share such as 0.29.
inline double count_held_out(double share, std::size_t units) {
  return std::floor(math::product(share, static_cast<double>(units)) + 1e-9);
}

/// Returns 0 for each row that is held out, and 1 for the rest. One unit is drawn from each equal
/// stretch of the units' numbers.
inline std::vector<std::size_t> hold_out(Units units, double share, std::uint64_t seed) {
  check_option(share > 0 && share < 1, "holdout", "above 0 and below 1", share);
  const std::size_t total = count_units(units);
  const auto count = static_cast<std::size_t>(count_held_out(share, total));
  if (count == 0 || count == total) {
    fail(ErrorCode::invalid_data, "a holdout of ", share, " of the ", total,
         " rows or groups would leave none to ", count == 0 ? "measure" : "train", " on");
  }
  const RandomStream random(seed, Purpose::folds);
  std::vector<std::size_t> fold_of_unit(total, 1);
  for (std::size_t s = 0; s < count; ++s) fold_of_unit[random.stratified(s, count, total)] = 0;
  for (std::size_t& unit : units) unit = fold_of_unit[unit];
  return units;
}

/// The finite numbers of the dataset's own rows, from one for each row of its `X`. `what` names
/// one.
inline std::vector<double> numbers_of_rows(const Dataset& data, const Numbers& numbers,
                                           std::string_view what) {
  const std::span<const double> given = as_vector(numbers, concat(what, "s"));
  const std::size_t rows = contents_of(data).row_data.kept.input_size();
  if (given.size() != rows)
    fail(ErrorCode::invalid_data, "there are ", rows, " rows but ", given.size(), " ", what, "s");
  check_finite(given, rows, what);
  std::vector<double> own(data.rows());
  for (std::size_t row = 0; row < own.size(); ++row) own[row] = given[data.input_row(row)];
  return own;
}

/// In rising order.
inline std::vector<double> distinct_numbers(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace spinney::detail
