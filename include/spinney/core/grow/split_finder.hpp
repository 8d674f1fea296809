#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/key.hpp"
#include "spinney/base/math/sort_ends.hpp"
#include "spinney/base/range.hpp"
#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/core/grow/step_limits.hpp"
#include "spinney/core/settings.hpp"

namespace spinney {

/// A way to divide one feature's bins in two.
struct Split {
  /// 0 when there is no split.
  double gain = 0;
  Sums left = {};
  Sums right = {};
  /// The sides' steps, before the learning rate.
  double left_value = 0;
  double right_value = 0;
  /// Numeric: bins up to this one go left, and missing values go where `missing_left` says.
  std::size_t last_left_bin = 0;
  bool missing_left = false;
  /// Categorical: the bins that go left, in rising order. Missing values go right.
  std::vector<std::size_t> left_bins = {};
  /// The penalty under which the steps were solved.
  double l2 = 0;
  /// Whether any of the rows has a missing value, or a category with no bin.
  bool has_missing = false;

  explicit operator bool() const { return gain > 0; }
};

namespace detail {

/// The last bin on the left of a cut, drawn evenly from those that leave `least` of the `present`
/// rows on each side; the last bin of all if there is none.
template <class RowsIn>
std::size_t random_cut(std::size_t bins, const RowsIn& rows_in, std::int64_t present,
                       std::int64_t least, std::uint64_t random) {
  least = std::max<std::int64_t>(least, 1);
  if (present < 2 * least) return bins - 1;
  Range cuts{0, bins - 1};
  for (std::int64_t rows = rows_in(0); rows < least;) rows += rows_in(++cuts.begin);
  for (std::int64_t rows = rows_in(bins - 1); rows < least;) rows += rows_in(--cuts.end);
  return cuts.begin < cuts.end ? cuts.begin + random % cuts.size() : bins - 1;
}

/// Finds the split of one feature's histogram with the greatest gain that the settings allow.
/// With `random_thresholds`, the number `random` picks the one cut that is tried.
/// A result stays valid until the next call.
class BasicSplitFinder {
 public:
  explicit BasicSplitFinder(const TreeSettings& settings) : settings_(settings) {}

  void use(const TreeSettings& settings) { settings_ = settings; }
  [[nodiscard]] const TreeSettings& settings() const { return settings_; }
  [[nodiscard]] const LeafSolver& solver() const { return settings_.solver; }

  /// The step of a side with these sums, under the penalty `l2` and its parent's limits.
  [[nodiscard]] double step(const Sums& sums, double l2, const StepLimits& limits) const {
    return solve({l2, solver().l1, solver().max_step}, sums, limits, settings_.path_smoothing)
        .value;
  }

  /// What a leaf scores unsplit. A split's gain is its sides' scores less this.
  [[nodiscard]] double leaf_score(const Sums& total, const StepLimits& limits = {}) const {
    if (settings_.path_smoothing > 0) return solver().score_at(total, limits.parent);
    return limits.is_bounded() ? solve(solver(), total, limits, 0).score : solver().score(total);
  }

  /// `bins` are in order of value. Missing values are tried on each side, and alone on the right.
  /// Of equal gains, missing values on the left win, and then the highest threshold.
  const Split& numeric(std::span<const Sums> bins, const Sums& missing = {},
                       const StepLimits& limits = {}, Trend trend = Trend::any,
                       std::uint64_t random = 0) {
    Search search = start(bins, missing, limits, trend);
    settings_.random_thresholds ? try_one_cut(bins, missing, random, search)
                                : try_every_cut(bins, missing, search);

    return finish(search, solver().l2);
  }

  /// `bins` are the categories; `rest` holds missing values and categories with no bin.
  const Split& categorical(std::span<const Sums> bins, const Sums& rest = {},
                           const StepLimits& limits = {}, std::uint64_t random = 0) {
    Search search = start(bins, rest, limits, Trend::any);
    const int few = settings_.categories.max_one_against_rest;
    CategorySet best;
    if (static_cast<int>(bins.size()) >= few &&
        search.total.rows >= 2 * std::int64_t{settings_.categories.min_group_rows}) {
      list_runs_of_categories(bins, search);
      best = best_set(search, random);
    }
    // The guards on sets must not rule out what a flag for one category would be allowed.
    if (search.best.rows == 0 && few > 0) {
      list_single_categories(bins, search);
      best = best_set(search, random);
    }
    for (std::size_t i = best.run.begin; i < best.run.end; ++i)
      best_.left_bins.push_back(bin_at(i));
    std::sort(best_.left_bins.begin(), best_.left_bins.end());
    return finish(search, best.l2);
  }

 private:
  struct Step {
    double value;
    double score;
  };

  /// The solver's step, smoothed towards the parent's and then held within the limits.
  static Step solve(const LeafSolver& solver, const Sums& sums, const StepLimits& limits,
                    double smoothing) {
    const double free = solver.value(sums);
    double step = free;
    if (smoothing > 0) {
      const double borrowed = math::quotient(smoothing, smoothing + static_cast<double>(sums.rows));
      step = math::sum(free, math::product(borrowed, math::sum(limits.parent, -free)));
    }
    step = std::clamp(step, limits.low, limits.high);
    // Rounding must not lift a score above the free step's, which is what the screen bounds.
    const double best = solver.score(sums);
    return {step, step == free ? best : std::min(best, solver.score_at(sums, step))};
  }

  /// Neighbours in `order_`.
  struct CategorySet {
    Sums sums;
    Range run;
    double l2 = 0;
  };

  /// One feature's limits, and its best left side so far.
  struct Search {
    LeafSolver solver;
    std::int64_t min_rows;
    double min_hessian;
    /// That of an average row, if rows count by their hessians too; otherwise 0.
    double row_hessian;
    Sums total;
    double parent_score;
    double gain_to_beat;
    StepLimits limits;
    double smoothing;
    Trend trend;
    /// Whether the solver's steps stand as they are.
    bool is_free;
    Sums best = {};

    [[nodiscard]] bool can_be_leaf(const Sums& side) const {
      return side.rows >= min_rows && side.hessian >= min_hessian;
    }

    [[nodiscard]] bool has_rows(const Sums& sums, double rows) const {
      return static_cast<double>(sums.rows) >= rows &&
             sums.hessian >= math::product(row_hessian, rows - 0.5);
    }

    [[gnu::always_inline]] bool is_improved_by(const Sums& left) {
      const Sums right = total - left;
      if (!can_be_leaf(left) || !can_be_leaf(right)) return false;
      double gain = math::sum(solver.score(left), solver.score(right)) - parent_score;
      if (gain <= gain_to_beat) return false;
      if (!is_free && (gain = limited_gain(left, right)) <= gain_to_beat) return false;
      gain_to_beat = gain;
      best = left;
      return true;
    }

    [[nodiscard, gnu::noinline]] double limited_gain(const Sums& left, const Sums& right) const {
      const Step low = solve(solver, left, limits, smoothing);
      const Step high = solve(solver, right, limits, smoothing);
      if (trend == Trend::increasing && low.value > high.value) return 0;
      if (trend == Trend::decreasing && low.value < high.value) return 0;
      return math::sum(low.score, high.score) - parent_score;
    }
  };

  Search start(std::span<const Sums> bins, const Sums& missing, const StepLimits& limits,
               Trend trend) {
    best_.left_bins.clear();
    best_.has_missing = missing.rows > 0;
    const Sums total = std::accumulate(bins.begin(), bins.end(), missing);
    const double parent_score = leaf_score(total, limits);
    // A gain this far below the scores that it is the difference of is rounding error.
    const double noise = math::product(std::abs(parent_score), 1e-14);
    const double smoothing = settings_.path_smoothing;
    const double row_hessian =
        total.rows > 0 ? std::min(settings_.max_row_hessian,
                                  math::quotient(total.hessian, static_cast<double>(total.rows)))
                       : 0;
    return {solver(),
            settings_.min_rows,
            std::max(settings_.min_hessian, math::product(row_hessian, settings_.min_rows - 0.5)),
            row_hessian,
            total,
            parent_score,
            std::max(settings_.min_gain, noise),
            limits,
            smoothing,
            trend,
            trend == Trend::any && smoothing == 0 && !limits.is_bounded()};
  }

  const Split& finish(const Search& search, double l2) {
    best_.gain = search.best.rows > 0 ? search.gain_to_beat : 0;
    best_.left = search.best;
    best_.right = search.total - search.best;
    best_.left_value = step(best_.left, l2, search.limits);
    best_.right_value = step(best_.right, l2, search.limits);
    best_.l2 = l2;
    return best_;
  }

  void cut_after(std::size_t bin, bool missing_left) {
    best_.last_left_bin = bin;
    best_.missing_left = missing_left;
  }

  void try_every_cut(std::span<const Sums> bins, const Sums& missing, Search& search) {
    const std::size_t count = bins.size();
    Sums right;
    for (std::size_t first = count; first-- > 1;) {
      if (bins[first].rows == 0) continue;
      right += bins[first];
      if (search.is_improved_by(search.total - right)) cut_after(first - 1, true);
    }
    Sums left;
    for (std::size_t last = 0; last < count && missing.rows > 0; ++last) {
      if (bins[last].rows == 0) continue;
      left += bins[last];
      // When only missing values go right, so does no value above those seen here.
      const bool all_present = left.rows + missing.rows == search.total.rows;
      if (all_present) search.trend = Trend::any;
      if (search.is_improved_by(left)) cut_after(all_present ? count - 1 : last, false);
    }
  }

  /// The bins on each side of the cut count as one, so missing values still get their best side.
  void try_one_cut(std::span<const Sums> bins, const Sums& missing, std::uint64_t random,
                   Search& search) {
    const Sums present = search.total - missing;
    const std::size_t cut = random_cut(
        bins.size(), [&](std::size_t bin) { return bins[bin].rows; }, present.rows,
        search.min_rows - missing.rows, random);
    Sums left;
    for (std::size_t bin = 0; bin < bins.size() && bin <= cut; ++bin) left += bins[bin];
    try_every_cut(std::array{left, present - left}, missing, search);
    best_.last_left_bin = best_.last_left_bin == 0 ? cut : bins.size() - 1;
  }

  CategorySet best_set(Search& search, std::uint64_t random) {
    if (settings_.random_thresholds && !sets_.empty()) sets_ = {sets_[random % sets_.size()]};
    CategorySet best;
    for (const CategorySet& set : sets_) {
      search.solver.l2 = set.l2;  // for the sides, but not for the parent
      if (search.is_improved_by(set.sums)) best = set;
    }
    return best;
  }

  void offer(const CategorySet& set, const Search& search) {
    if (search.can_be_leaf(set.sums) && search.can_be_leaf(search.total - set.sums))
      sets_.push_back(set);
  }

  void list_single_categories(std::span<const Sums> bins, const Search& search) {
    order_.clear();
    sets_.clear();
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      order_.push_back(static_cast<std::int64_t>(bin));
      offer({bins[bin], {bin, bin + 1}, solver().l2}, search);
    }
  }

  /// An entry of `order_` is the key of a category's G / H, with its bin in the low bits.
  static constexpr std::int64_t bin_mask = (1 << 24) - 1;
  [[nodiscard]] std::size_t bin_at(std::size_t place) const {
    return to_size(order_[place] & bin_mask);
  }

  /// The best subset is a run at one end of the categories ordered by G / H (Fisher 1958).
  void list_runs_of_categories(std::span<const Sums> bins, const Search& search) {
    const CategorySettings& rules = settings_.categories;
    order_.resize(bins.size());
    sets_.clear();
    std::size_t count = 0;
    for (std::int64_t bin = 0; const Sums& sums : bins) {
      const double weight = sums.hessian + rules.smoothing;
      order_[count] = (key_of(weight > 0 ? sums.gradient / weight : 0) & ~bin_mask) | bin++;
      count += sums.rows > 0 && search.has_rows(sums, rules.min_rows) ? 1 : 0;
    }

    const auto longest = std::min(to_size(rules.max_categories), (count + 1) / 2);
    sort_ends({order_.data(), count}, longest, longest);
    for (const bool from_top : {false, true}) {
      Sums left;
      Sums at_last_cut;
      for (std::size_t length = 1; length <= longest; ++length) {
        left += bins[bin_at(from_top ? count - length : length - 1)];
        if (!search.has_rows(search.total - left, rules.min_group_rows)) break;
        if (!search.can_be_leaf(left) || !search.has_rows(left - at_last_cut, rules.min_group_rows))
          continue;
        at_last_cut = left;
        const auto run = from_top ? Range{count - length, count} : Range{0, length};
        offer({left, run, solver().l2 + rules.l2}, search);
      }
    }
  }

  TreeSettings settings_;
  Split best_;
  std::vector<std::int64_t> order_;
  std::vector<CategorySet> sets_;
};

}  // namespace detail
}  // namespace spinney
