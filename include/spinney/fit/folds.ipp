#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "spinney/base/callback.hpp"
#include "spinney/base/math/random.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/folds.hpp"

namespace spinney {
namespace detail {

inline constexpr int max_folds = 1000;

/// From the fold that holds out each of the dataset's rows; one that is out of range holds none.
inline std::vector<Fold> folds_from(const Dataset& data, std::span<const std::size_t> fold_of_row,
                                    std::size_t count) {
  std::vector<Fold> folds(count);
  for (std::size_t f = 0; f < count; ++f) {
    for (std::size_t row = 0; row < data.rows(); ++row) {
      (fold_of_row[row] == f ? folds[f].held_out : folds[f].training)
          .push_back(data.input_row(row));
    }
  }
  return folds;
}

/// Deals whole units of rows, each to the fold that has the fewest rows so far. The units go by
/// falling `priority(unit, its rows)`, and at random among equals.
template <class Priority>
std::vector<Fold> deal(const Dataset& data, std::vector<std::size_t> unit_of_row, int count,
                       std::uint64_t seed, const Priority& priority) {
  shards_of(data).refuse_several("folds that are dealt at random");
  std::vector<std::size_t> sizes(std::ranges::max(unit_of_row) + 1);
  for (const std::size_t unit : unit_of_row) ++sizes[unit];
  check_option(count >= 2 && count <= max_folds && std::cmp_less_equal(count, sizes.size()),
               "folds", concat("from 2 to 1000, and at most the ", sizes.size(), " rows or groups"),
               count);
  const RandomStream random(seed, Purpose::folds);
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, std::greater<>{}, [&](std::size_t unit) {
    return std::pair(priority(unit, sizes[unit]), random[unit]);
  });
  std::vector<std::size_t> loads(static_cast<std::size_t>(count));
  std::vector<std::size_t> fold_of_unit(sizes.size());
  for (const std::size_t unit : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += sizes[unit];
    fold_of_unit[unit] = static_cast<std::size_t>(lightest - loads.begin());
  }
  for (std::size_t& unit : unit_of_row) unit = fold_of_unit[unit];
  return folds_from(data, unit_of_row, loads.size());
}

/// Each row's ranking group, or else its own number.
inline std::vector<std::size_t> units_of(const Dataset& data) {
  std::vector<std::size_t> units(data.rows());
  std::iota(units.begin(), units.end(), std::size_t{0});
  const Targets targets = data.targets();
  for (std::size_t group = 0; group < targets.groups(); ++group) {
    const Range rows = rows_of_group(targets, group);
    std::fill_n(&units[rows.begin], rows.size(), group);
  }
  return units;
}

inline void check_can_stratify(const Targets& targets) {
  if (targets.groups() > 0 || targets.columns > 1)
    fail(ErrorCode::invalid_option, "stratified folds need one label a row, and no groups");
}

SPINNEY_INLINE double count_held_out(double share, std::size_t units) {
  return std::floor(math::product(share, static_cast<double>(units)) + 1e-9);
}

/// One unit from each equal stretch of all ranks' units. This rank's are numbered from 0.
inline Fold hold_out(const Dataset& data, std::vector<std::size_t> unit_of_row, double share,
                     std::uint64_t seed) {
  check_option(share > 0 && share < 1, "holdout", "above 0 and below 1", share);
  const std::size_t own = unit_of_row.empty() ? 0 : std::ranges::max(unit_of_row) + 1;
  const Shards::Place place = shards_of(data).place(own);
  const auto count = static_cast<std::size_t>(count_held_out(share, place.total));
  if (count == 0 || count == place.total) {
    fail(ErrorCode::invalid_data, "a holdout of ", share, " of the ", place.total,
         " rows or groups would leave none to ", count == 0 ? "measure" : "train", " on");
  }
  const RandomStream random(seed, Purpose::folds);
  const Range strata = random.strata_within({place.first, place.first + own}, count, place.total);
  std::vector<std::size_t> fold_of_unit(own, 1);
  for (std::size_t s = strata.begin; s < strata.end; ++s)
    fold_of_unit[random.stratified(s, count, place.total) - place.first] = 0;
  for (std::size_t& unit : unit_of_row) unit = fold_of_unit[unit];
  return std::move(folds_from(data, unit_of_row, 1)[0]);
}

inline std::vector<double> distinct_folds(std::vector<double> numbers) {
  std::erase_if(numbers, [](double number) { return number < 0; });
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

inline void check_one_for_each_row(const Dataset& data, std::size_t size, std::string_view what) {
  const std::size_t rows = contents_of(data).row_data.kept.input_size();
  if (size != rows)
    fail(ErrorCode::invalid_data, "there are ", rows, " rows but ", size, " ", what);
}

SPINNEY_INLINE std::vector<Fold> deal_groups(const Dataset& data, std::size_t ids, int count,
                                             std::uint64_t seed,
                                             Callback<std::size_t(std::size_t)> group_of) {
  check_one_for_each_row(data, ids, "group IDs");
  std::vector<std::size_t> units(data.rows());
  for (std::size_t row = 0; row < units.size(); ++row) units[row] = group_of(data.input_row(row));
  return deal(data, std::move(units), count, seed,
              [](std::size_t, std::size_t rows) { return rows; });
}

}  // namespace detail

SPINNEY_INLINE std::vector<Fold> random_folds(const Dataset& data, int count, std::uint64_t seed) {
  return detail::deal(data, detail::units_of(data), count, seed,
                      [](std::size_t, std::size_t) { return 0; });
}

SPINNEY_INLINE std::vector<Fold> stratified_folds(const Dataset& data, int count,
                                                  std::uint64_t seed) {
  const Targets targets = data.targets();
  detail::check_can_stratify(targets);
  return detail::deal(data, detail::units_of(data), count, seed,
                      [&](std::size_t row, std::size_t) { return targets.labels[row]; });
}

SPINNEY_INLINE std::vector<Fold> given_folds(const Dataset& data, const Numbers& fold_of_row) {
  std::vector<Fold> folds;
  detail::shards_of(data).together([&] {
    const std::span<const double> given = detail::as_vector(fold_of_row, "folds");
    detail::check_one_for_each_row(data, given.size(), "fold numbers");
    detail::check_finite(given, given.size(), "fold");
    std::vector<double> numbers(data.rows());
    for (std::size_t row = 0; row < data.rows(); ++row) numbers[row] = given[data.input_row(row)];
    const std::vector<double> distinct =
        detail::distinct_folds(detail::shards_of(data).join(detail::distinct_folds(numbers)));
    detail::check_option(!distinct.empty() && distinct.size() <= detail::max_folds, "folds",
                         "from 1 to 1000", distinct.size());
    std::vector<std::size_t> places(data.rows());
    for (std::size_t row = 0; row < data.rows(); ++row) {
      places[row] = numbers[row] < 0 ? distinct.size()
                                     : detail::count_below(std::span(distinct), numbers[row]);
    }
    folds = detail::folds_from(data, places, distinct.size());
  });
  return folds;
}

SPINNEY_INLINE Fold random_holdout(const Dataset& data, double share, std::uint64_t seed) {
  Fold fold;
  detail::shards_of(data).together(
      [&] { fold = detail::hold_out(data, detail::units_of(data), share, seed); });
  return fold;
}

SPINNEY_INLINE Fold stratified_holdout(const Dataset& data, double share, std::uint64_t seed) {
  const Targets targets = data.targets();
  targets.shards.refuse_several("stratified folds");
  detail::check_can_stratify(targets);
  std::vector<std::size_t> order = detail::units_of(data);
  std::ranges::sort(order, {},
                    [&](std::size_t row) { return std::pair(targets.labels[row], row); });
  std::vector<std::size_t> places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return detail::hold_out(data, std::move(places), share, seed);
}

}  // namespace spinney
