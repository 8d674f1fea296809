#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/grow/screen.hpp"
#include "spinney/grow/split_finder.hpp"
#include "spinney/math/random.hpp"

namespace spinney::detail {

/// What a leaf may be split on, and how.
struct SplitRules {
  /// By slot, 1 for the features that it may ask about; empty for all.
  std::span<const std::uint8_t> allowed = {};
  /// By feature; empty if none is constrained.
  std::span<const Trend> trends = {};
  StepLimits limits = {};
  /// For random thresholds. With the feature, it decides the cut, whoever searches.
  std::uint64_t cut_key = 0;
  RowWorth row_worth = {};
};

/// A leaf's best split so far.
struct Candidate {
  Split split = {};
  std::uint32_t feature = 0;

  /// Equal gains go to the lowest feature, so the order of searching does not matter.
  void consider(const Split& other, std::uint32_t other_feature) {
    if (other.gain > split.gain || (other && other.gain == split.gain && other_feature < feature)) {
      split = other;
      feature = other_feature;
    }
  }
};

/// One worker's means of searching some of a histogram's features.
class FeatureSearch {
 public:
  FeatureSearch(const TreeOptions& options, Isa isa)
      : options_(options), isa_(isa), finder_(options) {}

  /// `needed_next` is as many cells as the slots have, which are fetched into cache meanwhile.
  /// Of the rules, the caller applies `allowed`.
  void improve(Candidate& best, std::span<const Slot> slots, const Cell* histogram,
               const FixedPoint& scale, const Cell* needed_next, const SplitRules& rules = {}) {
    const Cell* first = histogram + slots[0].first_cell;
    Screen screen(options_, scale, std::accumulate(first, first + slots[0].bins, Cell{}));
    screen.prefetch_offset =
        reinterpret_cast<std::uintptr_t>(needed_next) - reinterpret_cast<std::uintptr_t>(first);
    if (bounds_.size() < slots.size()) bounds_.resize(slots.size());
    SPINNEY_KERNEL(isa_, screen_slots)(screen, slots, histogram, bounds_.data());

    finder_.count_rows_as(rules.row_worth);
    const double parent_score = finder_.leaf_score(scale.to_sums(screen.total), rules.limits);
    const auto search = [&](std::size_t s) {
      const double most = math::product(bounds_[s], Screen::slack) - parent_score;
      if (bounds_[s] == 0 || most < std::max(best.split.gain, options_.min_gain)) return;
      best.consider(find_exactly(slots[s], histogram, scale, rules), slots[s].feature);
    };
    // A numeric feature's bound is nearly its score, so the highest usually rules out the others.
    std::size_t top = 0;
    for (std::size_t s = 1; s < slots.size(); ++s) {
      if (slots[top].categorical || (bounds_[s] > bounds_[top] && !slots[s].categorical)) top = s;
    }
    search(top);
    for (std::size_t s = 0; s < slots.size(); ++s) {
      if (s != top) search(s);
    }
  }

 private:
  const Split& find_exactly(const Slot& slot, const Cell* histogram, FixedPoint scale,
                            const SplitRules& rules) {
    if (sums_.size() < slot.bins) sums_.resize(slot.bins);
    for (std::size_t b = 0; b < slot.bins; ++b)
      sums_[b] = scale.to_sums(histogram[slot.first_cell + b]);
    const auto values = std::span(sums_).first(slot.bins - (slot.has_missing ? 1 : 0));
    const Sums missing = slot.has_missing ? sums_[values.size()] : Sums{};
    const std::uint64_t lot = scramble(rules.cut_key + slot.feature);
    if (slot.categorical) return finder_.categorical(values, missing, rules.limits, lot);
    const Trend trend = rules.trends.empty() ? Trend::any : rules.trends[slot.feature];
    return finder_.numeric(values, missing, rules.limits, trend, lot);
  }

  TreeOptions options_;
  Isa isa_;
  SplitFinder finder_;
  std::vector<double> bounds_;
  std::vector<Sums> sums_;
};

}  // namespace spinney::detail
