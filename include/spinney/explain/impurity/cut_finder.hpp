#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/split_finder.hpp"
#include "spinney/explain/impurity/division.hpp"
#include "spinney/model/tree.hpp"

namespace spinney::detail {

/// Some rows: their number, and the weight of each class.
struct ClassSums {
  std::int64_t rows = 0;
  std::vector<double> weights = {};

  /// Its hessian is the total weight.
  [[nodiscard]] Leaf as_leaf() const {
    return {0, total_of(weights), static_cast<std::uint64_t>(rows)};
  }

  void add(const ClassSums& other, int sign = 1) {
    rows += sign * other.rows;
    for (std::size_t k = 0; k < weights.size(); ++k) weights[k] += sign * other.weights[k];
  }
};

/// `SplitFinder`'s counterpart for classes: the division of one feature's bins that a criterion
/// likes best. Of equals, the first that is tried wins.
class CutFinder {
 public:
  /// `bins` end with the one for missing values, which may be empty. Their weights add exactly.
  CutFinder(const QuestionOptions& options, std::size_t classes, std::span<const ClassSums> bins)
      : options_(options),
        classes_(classes),
        bins_(bins),
        nothing_{0, std::vector<double>(bins[0].weights.size())},
        total_(nothing_) {
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      total_.add(bins[bin]);
      if (bins[bin].rows > 0 && bin + 1 < bins.size()) filled_.push_back(bin);
    }
  }

  /// Missing values are tried on the right, and then on the left. The gain is the criterion's.
  Split numeric() && {
    for (const bool missing_left : {false, true}) {
      ClassSums left = missing_left ? bins_.back() : nothing_;
      if (missing_left && left.rows == 0) break;
      for (std::size_t i = 0; i < filled_.size(); ++i) {
        left.add(bins_[filled_[i]]);
        if (!is_won_by(left)) continue;
        // The threshold is midway through the empty bins between the sides.
        best_.last_left_bin =
            i + 1 < filled_.size() ? (filled_[i] + filled_[i + 1] - 1) / 2 : bins_.size() - 2;
        best_.missing_left = missing_left;
      }
    }
    return std::move(*this).take();
  }

  /// Every subset of a few categories. Of more, the runs at either end when they are ordered by
  /// one class's share, which for two classes includes the best subset (Breiman and others, 1984).
  Split categorical() && {
    constexpr std::size_t few = 10;
    if (filled_.size() <= few) {
      try_every_subset();
    } else {
      for (std::size_t k = 0; k < total_.weights.size(); ++k) try_runs(k);
    }
    std::ranges::sort(best_.left_bins);
    return std::move(*this).take();
  }

 private:
  Split take() && {
    best_.has_missing = bins_.back().rows > 0;
    return std::move(best_);
  }

  bool is_won_by(const ClassSums& left) {
    right_ = total_;
    right_.add(left, -1);
    if (std::min(left.rows, right_.rows) < options_.min_rows) return false;
    const Division division(left.weights, right_.weights);
    const double gain = options_.criterion == Criterion::newton
                            ? division.newton_gain(options_.l2, classes_)
                        : options_.criterion == Criterion::gain_ratio
                            ? division.gain_ratio()
                            : division.impurity_gain(is_in_bits(options_.criterion));
    constexpr double rounding_error = 1e-14;
    if (gain <= best_.gain || division.gini_gain() <= rounding_error) return false;
    best_.gain = gain;
    return true;
  }

  void try_every_subset() {
    std::vector<std::size_t> subset;
    for (unsigned bits = 1; bits < 1U << filled_.size(); ++bits) {
      ClassSums left = nothing_;
      subset.clear();
      for (std::size_t i = 0; i < filled_.size(); ++i) {
        if ((bits >> i & 1) != 0) left.add(bins_[subset.emplace_back(filled_[i])]);
      }
      if (is_won_by(left)) best_.left_bins = subset;
    }
  }

  void try_runs(std::size_t k) {
    std::vector<std::pair<double, std::size_t>> order;
    for (const std::size_t bin : filled_) {
      const double weight = total_of(bins_[bin].weights);
      order.emplace_back(weight > 0 ? math::quotient(bins_[bin].weights[k], weight) : 0, bin);
    }
    std::ranges::sort(order);
    for (int end = 0; end < 2; ++end, std::ranges::reverse(order)) {
      ClassSums left = nothing_;
      std::size_t best_length = 0;
      for (std::size_t i = 0; i < order.size(); ++i) {
        left.add(bins_[order[i].second]);
        if (is_won_by(left)) best_length = i + 1;
      }
      if (best_length > 0) best_.left_bins.resize(best_length);
      for (std::size_t i = 0; i < best_length; ++i) best_.left_bins[i] = order[i].second;
    }
  }

  QuestionOptions options_;
  std::size_t classes_;
  std::span<const ClassSums> bins_;
  ClassSums nothing_;
  ClassSums total_;
  ClassSums right_;
  std::vector<std::size_t> filled_;
  Split best_;
};

}  // namespace spinney::detail
