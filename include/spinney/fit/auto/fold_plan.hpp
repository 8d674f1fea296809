#pragma once

// Which rows each fold of `auto_train` trains on, and which it holds out.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "spinney/fit/auto/auto_options.hpp"
#include "spinney/fit/auto/plan.hpp"
#include "spinney/fit/derive/parts.hpp"

namespace spinney::detail {

struct FoldPlan {
  Parts parts;
  /// For each fold and then, if the members are refitted, all the parts.
  std::vector<PartSet> trainings = {};
  /// For each fold.
  std::vector<PartSet> held_out = {};

  [[nodiscard]] std::size_t folds() const { return held_out.size(); }
  [[nodiscard]] bool refits() const { return trainings.size() > folds(); }

  /// Numbered as in the dataset's `X`.
  [[nodiscard]] std::vector<std::size_t> input_rows(const Dataset& data, PartSet set) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < parts.of_row.size(); ++row) {
      if (parts.holds(set, row)) rows.push_back(data.input_row(row));
    }
    return rows;
  }
};

/// Those of the dataset's own rows. `what` names one.
inline std::vector<double> one_for_each_row(const Dataset& data, const Numbers& numbers,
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

inline void check_can_hold_out(std::size_t count, std::string_view what) {
  if (count < 2)
    fail(ErrorCode::invalid_data, "auto_train needs at least 2 ", what, ", to hold one out");
}

/// Ten stretches of time, with equal times kept together. The last ones are held out in turn, each
/// from a fold that trains on all before it. No fold has the newest rows, so the members are
/// refitted.
inline FoldPlan folds_by_time(std::span<const double> times, std::size_t most_folds) {
  constexpr std::size_t stretches = 10;
  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  std::set<double> starts;
  for (std::size_t s = 1; s < stretches; ++s) starts.insert(sorted[s * sorted.size() / stretches]);
  starts.erase(sorted.front());
  if (starts.empty() && sorted.back() > sorted.front())
    starts.insert(*std::ranges::upper_bound(sorted, sorted.front()));
  check_can_hold_out(starts.size() + 1, "different times");
  FoldPlan plan{{starts.size() + 1, {}}};
  for (const double time : times) {
    plan.parts.of_row.push_back(
        static_cast<std::uint8_t>(std::distance(starts.begin(), starts.upper_bound(time))));
  }
  const std::size_t count = plan.parts.count;
  for (std::size_t p = count - std::min(most_folds, count / 2); p < count; ++p) {
    plan.held_out.push_back(PartSet{1} << p);
    plan.trainings.push_back(plan.held_out.back() - 1);
  }
  plan.trainings.push_back(plan.parts.all());
  return plan;
}

inline FoldPlan plan_folds(const Dataset& data, const AutoOptions& options, const Plan& plan) {
  const bool has_groups = !options.groups.span().empty();
  if (!options.times.span().empty()) {
    if (has_groups) fail(ErrorCode::invalid_option, "options groups and times cannot both be set");
    return folds_by_time(one_for_each_row(data, options.times, "time"), to_size(plan.folds));
  }
  std::size_t units = data.rows();
  if (has_groups) {
    const std::vector<double> groups = one_for_each_row(data, options.groups, "group");
    units = std::set(groups.begin(), groups.end()).size();
  }
  check_can_hold_out(units, has_groups ? "groups" : "rows");
  const auto count = static_cast<int>(std::min(units, to_size(plan.parts)));
  FoldPlan folds{
      parts_from(data, has_groups ? group_folds(data, options.groups.span(), count, options.seed)
                                  : stratified_folds(data, count, options.seed))};
  for (int f = 0; f < std::min(count, plan.folds); ++f) {
    folds.held_out.push_back(PartSet{1} << f);
    folds.trainings.push_back(folds.parts.all() & ~folds.held_out.back());
  }
  return folds;
}

}  // namespace spinney::detail
