#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "spinney/fit/dealing.hpp"
#include "spinney/fit/folds.hpp"

namespace spinney {
namespace detail {

/// `fold_of_row` has the fold that holds out each of the dataset's rows, or a greater number.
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

inline bool suits_strata(const Dataset& data, const AnyLoss& loss) {
  const Targets targets = data.targets();
  return classes_of(loss.link(), to_size(loss.outputs())) > 0 && targets.columns == 1 &&
         targets.groups() == 0;
}

/// `hold_out` from the units in the order of their labels.
inline std::vector<std::size_t> hold_out_by_label(const Dataset& data, double share,
                                                  std::uint64_t seed) {
  shards_of(data).refuse_several("stratified folds");
  Units units = units_of(data);
  const std::vector<double> labels = labels_of_units(units, data.targets());
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t unit) { return std::pair(labels[unit], unit); });
  std::vector<std::size_t> places(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (std::size_t& unit : units) unit = places[unit];
  return hold_out(std::move(units), share, seed);
}

SPINNEY_INLINE std::vector<Fold> deal_groups(const Dataset& data, std::size_t ids, int count,
                                             std::uint64_t seed,
                                             Callback<std::size_t(std::size_t)> group_of) {
  shards_of(data).refuse_several("folds that are dealt at random");
  if (const std::size_t rows = contents_of(data).row_data.kept.input_size(); ids != rows)
    fail(ErrorCode::invalid_data, "there are ", rows, " rows but ", ids, " group IDs");
  Units units(data.rows());
  for (std::size_t row = 0; row < units.size(); ++row) units[row] = group_of(data.input_row(row));
  return folds_from(data, deal(units, sizes_of_units(units), count, seed), to_size(count));
}

}  // namespace detail

SPINNEY_INLINE std::vector<Fold> random_folds(const Dataset& data, int count, std::uint64_t seed) {
  using namespace detail;
  shards_of(data).refuse_several("folds that are dealt at random");
  return folds_from(data, deal(units_of(data), {}, count, seed), to_size(count));
}

SPINNEY_INLINE std::vector<Fold> stratified_folds(const Dataset& data, int count,
                                                  std::uint64_t seed) {
  using namespace detail;
  shards_of(data).refuse_several("folds that are dealt at random");
  const Units units = units_of(data);
  return folds_from(data, deal(units, labels_of_units(units, data.targets()), count, seed),
                    to_size(count));
}

SPINNEY_INLINE std::vector<Fold> given_folds(const Dataset& data, const Numbers& fold_of_row) {
  using namespace detail;
  std::vector<Fold> folds;
  shards_of(data).together([&] {
    const std::vector<double> numbers = numbers_of_rows(data, fold_of_row, "fold number");
    std::vector<double> distinct =
        distinct_numbers(shards_of(data).join(distinct_numbers(numbers)));
    std::erase_if(distinct, [](double number) { return number < 0; });
    check_option(!distinct.empty() && distinct.size() <= max_folds, "folds", "from 1 to 1000",
                 distinct.size());
    std::vector<std::size_t> places(data.rows());
    for (std::size_t row = 0; row < data.rows(); ++row) {
      places[row] = numbers[row] < 0
                        ? distinct.size()
                        : count_below(std::span(std::as_const(distinct)), numbers[row]);
    }
    folds = folds_from(data, places, distinct.size());
  });
  return folds;
}

SPINNEY_INLINE Fold random_holdout(const Dataset& data, double share, std::uint64_t seed) {
  using namespace detail;
  Fold fold;
  shards_of(data).together([&] {
    const std::vector<std::size_t> of_all_ranks = hold_out(units_of(data), share, seed);
    const std::size_t first = contents_of(data).row_data.place.first;
    fold = std::move(folds_from(data, std::span(of_all_ranks).subspan(first), 1)[0]);
  });
  return fold;
}

SPINNEY_INLINE Fold stratified_holdout(const Dataset& data, double share, std::uint64_t seed) {
  return std::move(detail::folds_from(data, detail::hold_out_by_label(data, share, seed), 1)[0]);
}

SPINNEY_INLINE std::vector<Fold> folds_for(const Dataset& data, const AnyLoss& loss, int count,
                                           std::uint64_t seed) {
  return detail::suits_strata(data, loss) ? stratified_folds(data, count, seed)
                                          : random_folds(data, count, seed);
}

SPINNEY_INLINE Fold holdout_for(const Dataset& data, const AnyLoss& loss, double share,
                                std::uint64_t seed) {
  using namespace detail;
  if (!suits_strata(data, loss)) return random_holdout(data, share, seed);
  std::vector<std::size_t> trains = hold_out_by_label(data, share, seed);
  const std::span<const double> labels = data.targets().labels;
  std::vector<double> trained;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (trains[row] == 1) trained.push_back(labels[row]);
  }
  trained = distinct_numbers(std::move(trained));
  // Labels between 0 and 1 are shares and no classes, so each may be the only one of its value.
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (is_class(labels[row], max_outputs) && !std::ranges::binary_search(trained, labels[row]))
      trains[row] = 1;
  }
  Fold fold = std::move(folds_from(data, trains, 1)[0]);
  if (fold.held_out.empty())
    fail(ErrorCode::invalid_data, "a holdout of ", share, " would take the only rows of a class");
  return fold;
}

}  // namespace spinney
