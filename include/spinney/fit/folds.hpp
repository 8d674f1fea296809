#pragma once

// Ways to divide a dataset's rows for cross-validation, or for one validation set. Where
// the library deals single rows, the copies of a row stay together, and count as one.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/loss/any_loss.hpp"
#include "spinney/table/row_groups.hpp"

namespace spinney {

/// Rows are numbered as in the dataset's `X`. Folds may also be written by hand, as a time series
/// needs.
struct Fold {
  std::vector<std::size_t> training = {};
  std::vector<std::size_t> held_out = {};
};

namespace detail {
/// `group_of(input row)` numbers the groups from 0.
std::vector<Fold> deal_groups(const Dataset& data, std::size_t ids, int count, std::uint64_t seed,
                              Callback<std::size_t(std::size_t)> group_of);
}  // namespace detail

/// A ranking group's rows stay together.
std::vector<Fold> random_folds(const Dataset& data, int count = 5, std::uint64_t seed = 0);

/// Each fold holds out about the same number of each class or, for a regression, of each range of
/// labels.
std::vector<Fold> stratified_folds(const Dataset& data, int count = 5, std::uint64_t seed = 0);

/// Rows with the same ID, a number or a string, are held out together. They need not be adjacent.
template <class Ids>
std::vector<Fold> group_folds(const Dataset& data, const Ids& ids, int count = 5,
                              std::uint64_t seed = 0) {
  std::map<std::iter_value_t<decltype(std::begin(ids))>, std::size_t> numbers;
  return detail::deal_groups(data, static_cast<std::size_t>(std::size(ids)), count, seed,
                             [&](std::size_t row) {
                               const auto& id = std::begin(ids)[static_cast<std::ptrdiff_t>(row)];
                               detail::check_id(id, row);
                               return numbers.try_emplace(id, numbers.size()).first->second;
                             });
}

/// A fold for each distinct number, in rising order. Rows with a negative one are never held out.
std::vector<Fold> given_folds(const Dataset& data, const Numbers& fold_of_row);

/// One fold, which holds out `share` of the rows or of the ranking groups, rounded down. They are
/// drawn at random, one from each of so many equal stretches of the table.
Fold random_holdout(const Dataset& data, double share = 0.2, std::uint64_t seed = 0);

/// A holdout from the rows in the order of their labels, so that each class gives that share.
Fold stratified_holdout(const Dataset& data, double share = 0.2, std::uint64_t seed = 0);

/// The folds that suit the loss: stratified for classes, and otherwise random.
std::vector<Fold> folds_for(const Dataset& data, const AnyLoss& loss, int count = 5,
                            std::uint64_t seed = 0);

/// The holdout that suits the loss, likewise. It never takes all the rows of a class.
Fold holdout_for(const Dataset& data, const AnyLoss& loss, double share = 0.2,
                 std::uint64_t seed = 0);

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/fit/folds.ipp"
#endif
