#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/grow/leaf_solver.hpp"
#include "spinney/grow/tree_options.hpp"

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
  int last_left_bin = 0;
  bool missing_left = false;
  /// Categorical: the bins that go left, in rising order. Missing values go right.
  std::vector<int> left_bins = {};

  explicit operator bool() const { return gain > 0; }
};

/// Finds the split of one feature's histogram with the greatest gain that the options allow.
/// A result stays valid until the next call.
class SplitFinder {
 public:
  explicit SplitFinder(const TreeOptions& options = {})
      : options_(options), solver_{options.l2, options.l1, options.max_step} {
    detail::check(options);
  }

  [[nodiscard]] const LeafSolver& solver() const { return solver_; }

  /// `bins` are in order of value. Missing values are tried on each side, and alone on the right.
  /// Of equal gains, missing values on the left win, and then the highest threshold.
  const Split& numeric(std::span<const Sums> bins, const Sums& missing = {}) {
    start(bins, missing);
    const int count = static_cast<int>(bins.size());
    Sums right;
    for (int last = count - 2; last >= 0; --last) {
      if (bins[last + 1].rows == 0) continue;
      right += bins[last + 1];
      if (improves(total_ - right, right, solver_)) cut_after(last, true);
    }
    Sums left;
    for (int last = 0; last < count && missing.rows > 0; ++last) {
      if (bins[last].rows == 0) continue;
      left += bins[last];
      if (improves(left, total_ - left, solver_)) cut_after(last, false);
    }
    // Missing against present: a higher value than any seen here is still present.
    if (best_ && !best_.missing_left && best_.right.rows == missing.rows) {
      best_.last_left_bin = count - 1;
    }
    return best_;
  }

  /// `bins` are the categories; `rest` holds missing values and categories with no bin.
  const Split& categorical(std::span<const Sums> bins, const Sums& rest = {}) {
    start(bins, rest);
    if (static_cast<int>(bins.size()) < options_.categorical.max_one_against_rest) {
      one_against_rest(bins);
    } else {
      many_against_many(bins);
    }
    return best_;
  }

 private:
  void start(std::span<const Sums> bins, const Sums& missing) {
    total_ = std::accumulate(bins.begin(), bins.end(), missing);
    parent_score_ = solver_.score(total_);
    // A gain this far below the scores that it is the difference of is rounding error.
    gain_to_beat_ = std::max(options_.min_gain, math::product(parent_score_, 1e-14));
    best_.gain = 0;
    best_.left_bins.clear();
  }

  [[nodiscard]] bool can_be_leaf(const Sums& side) const {
    return side.rows >= options_.min_rows && side.hessian >= options_.min_hessian;
  }

  /// Takes the split if it is allowed and the best so far.
  [[gnu::always_inline]] bool improves(const Sums& left, const Sums& right, const LeafSolver& solver) {
    if (!can_be_leaf(left) || !can_be_leaf(right)) return false;
    const double gain = math::sum(solver.score(left), solver.score(right)) - parent_score_;
    if (gain <= gain_to_beat_) return false;
    gain_to_beat_ = best_.gain = gain;
    best_.left = left;
    best_.right = right;
    best_.left_value = solver.value(left);
    best_.right_value = solver.value(right);
    return true;
  }

  void cut_after(int bin, bool missing_left) {
    best_.last_left_bin = bin;
    best_.missing_left = missing_left;
  }

  void one_against_rest(std::span<const Sums> bins) {
    for (int bin = 0; bin < static_cast<int>(bins.size()); ++bin) {
      if (improves(bins[bin], total_ - bins[bin], solver_)) best_.left_bins.assign(1, bin);
    }
  }

  /// The best subset is a run at one end of the categories ordered by G / H (Fisher 1958).
  void many_against_many(std::span<const Sums> bins) {
    const CategoricalOptions& rules = options_.categorical;
    order_.clear();
    for (int bin = 0; bin < static_cast<int>(bins.size()); ++bin) {
      const Sums& sums = bins[bin];
      if (sums.rows == 0 || static_cast<double>(sums.rows) < rules.smoothing) continue;
      const double weight = sums.hessian + rules.smoothing;
      order_.emplace_back(weight > 0 ? sums.gradient / weight : 0, bin);
    }
    std::sort(order_.begin(), order_.end());

    const LeafSolver solver{options_.l2 + rules.l2, options_.l1, options_.max_step};
    const auto longest = std::min<std::size_t>(rules.max_categories, (order_.size() + 1) / 2);
    for (int end = 0; end < 2; ++end) {
      Sums left;
      std::int64_t rows_at_last_cut = 0;
      std::size_t best_length = 0;
      for (std::size_t i = 0; i < longest; ++i) {
        left += bins[order_[i].second];
        const Sums right = total_ - left;
        if (right.rows < rules.min_group_rows) break;
        if (!can_be_leaf(left) || left.rows - rows_at_last_cut < rules.min_group_rows) continue;
        rows_at_last_cut = left.rows;
        if (improves(left, right, solver)) best_length = i + 1;
      }
      if (best_length > 0) best_.left_bins.clear();
      for (std::size_t i = 0; i < best_length; ++i) best_.left_bins.push_back(order_[i].second);
      std::reverse(order_.begin(), order_.end());
    }
    std::sort(best_.left_bins.begin(), best_.left_bins.end());
  }

  TreeOptions options_;
  LeafSolver solver_;
  Sums total_;
  double parent_score_ = 0;
  double gain_to_beat_ = 0;
  Split best_;
  std::vector<std::pair<double, int>> order_;
};

}  // namespace spinney
