#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/grow/screen.hpp"
#include "spinney/core/grow/split_finder.hpp"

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

/// One worker's means of searching some of a histogram's features. Its plain twin is `SplitFinder`
/// on all the bins of each.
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
    finder_.count_rows_as(rules.row_worth);
    const auto feature_at = [&](std::size_t s) {
      return Searched{slots[s], histogram + slots[s].first_cell, screen, rules};
    };
    if (options_.random_thresholds) {
      for (std::size_t s = 0; s < slots.size(); ++s) try_one_cut(best, feature_at(s));
      return;
    }
    screen.prefetch_offset =
        reinterpret_cast<std::uintptr_t>(needed_next) - reinterpret_cast<std::uintptr_t>(first);
    if (bounds_.size() < slots.size()) bounds_.resize(slots.size());
    SPINNEY_KERNEL(isa_, screen_slots)(screen, slots, histogram, bounds_.data());

    const double parent_score = finder_.leaf_score(scale.to_sums(screen.total), rules.limits);
    const auto search = [&](std::size_t s) {
      const double most = math::product(bounds_[s], Screen::slack) - parent_score;
      if (bounds_[s] == 0 || most < std::max(best.split.gain, options_.min_gain)) return;
      best.consider(find_exactly(feature_at(s), bounds_[s], parent_score), slots[s].feature);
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
  /// One feature of one leaf.
  struct Searched {
    const Slot& slot;
    const Cell* bins;
    const Screen& screen;
    const SplitRules& rules;

    [[nodiscard]] std::size_t value_bins() const { return slot.bins - (slot.has_missing ? 1 : 0); }
    [[nodiscard]] Cell missing() const { return slot.has_missing ? bins[value_bins()] : Cell{}; }
    [[nodiscard]] Sums sums(Cell cell) const { return screen.scale.to_sums(cell); }
    [[nodiscard]] std::uint64_t lot() const { return scramble(rules.cut_key + slot.feature); }
  };

  /// Only the cuts that come near the screen's `bound` are tried at first. If the best of them
  /// comes near it under all the rules too, no other can match it.
  const Split& find_exactly(const Searched& feature, double bound, double parent_score) {
    if (feature.slot.categorical) return find_set(feature);
    if (feature.slot.bins > 24) {
      const double least = math::product(bound, 1 - 1e-9);
      const Range cuts =
          SPINNEY_KERNEL(isa_, cuts_reaching)(feature.screen, feature.slot, feature.bins, least);
      const Split& split = find_cut(feature, cuts);
      if (split && split.gain + parent_score > math::product(least, 1 + 1e-10)) return split;
    }
    return find_cut(feature, {0, feature.slot.bins});
  }

  void try_one_cut(Candidate& best, const Searched& feature) {
    if (feature.slot.categorical) return best.consider(find_set(feature), feature.slot.feature);
    const std::uint64_t mask = feature.screen.scale.count_mask();
    const auto rows_of = [mask](Cell cell) { return static_cast<std::int64_t>(cell[1] & mask); };
    const std::int64_t missing = rows_of(feature.missing());
    const std::size_t cut = random_cut(
        feature.value_bins(), [&](std::size_t b) { return rows_of(feature.bins[b]); },
        rows_of(feature.screen.total) - missing, options_.min_rows - missing, feature.lot());
    // With no value missing, the sides' sums show at once whether the cut can win.
    if (missing == 0) {
      const Cell left = std::accumulate(feature.bins, feature.bins + cut + 1, Cell{});
      const double most =
          math::sum(finder_.solver().score(feature.sums(left)),
                    finder_.solver().score(feature.sums(feature.screen.total - left)));
      if (most - finder_.leaf_score(feature.sums(feature.screen.total), feature.rules.limits) <
          best.split.gain)
        return;
    }
    best.consider(find_cut(feature, {cut, cut + 1}), feature.slot.feature);
  }

  /// The best of the cuts after the bins in `cuts`. The bins on each side of those count as one.
  const Split& find_cut(const Searched& feature, Range cuts) {
    const std::size_t last = feature.value_bins() - 1;
    cuts.end = std::min(cuts.end, last);
    cuts.begin = std::min(cuts.begin, cuts.end);
    if (sums_.size() <= cuts.size()) sums_.resize(cuts.size() + 1);
    Cell before = std::accumulate(feature.bins, feature.bins + cuts.begin, Cell{});
    Cell rest = feature.screen.total - feature.missing();
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const Cell bin = std::exchange(before, Cell{}) + feature.bins[cuts.begin + i];
      sums_[i] = feature.sums(bin);
      rest -= bin;
    }
    sums_[cuts.size()] = feature.sums(rest);
    const SplitRules& rules = feature.rules;
    const Trend trend = rules.trends.empty() ? Trend::any : rules.trends[feature.slot.feature];
    cut_ = finder_.numeric(std::span(sums_).first(cuts.size() + 1), feature.sums(feature.missing()),
                           rules.limits, trend);
    cut_.last_left_bin = cut_.last_left_bin < cuts.size() ? cuts.begin + cut_.last_left_bin : last;
    return cut_;
  }

  const Split& find_set(const Searched& feature) {
    const std::size_t count = feature.value_bins();
    if (sums_.size() < count) sums_.resize(count);
    for (std::size_t b = 0; b < count; ++b) sums_[b] = feature.sums(feature.bins[b]);
    return finder_.categorical(std::span(sums_).first(count), feature.sums(feature.missing()),
                               feature.rules.limits, feature.lot());
  }

  TreeOptions options_;
  Isa isa_;
  SplitFinder finder_;
  std::vector<double> bounds_;
  std::vector<Sums> sums_;
  Split cut_;
};

}  // namespace spinney::detail
