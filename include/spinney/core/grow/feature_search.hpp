#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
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
  void use(Isa isa) { isa_ = isa; }

  /// `needed_next` is as many cells as the slots have, which are fetched into cache meanwhile.
  /// The caller has already applied `rules.allowed`.
  void improve(Candidate& best, std::span<const Slot> slots, const Cell* histogram,
               const FixedPoint& scale, const Cell* needed_next, const TreeSettings& settings,
               const SplitRules& rules) {
    const Cell* first = histogram + slots[0].first_cell;
    Screen screen(settings, scale, sum(first, slots[0].bins));
    finder_.use(settings);
    const double parent_score = finder_.leaf_score(scale.to_sums(screen.total), rules.limits);
    const auto feature_at = [&](std::size_t s) {
      return Searched{slots[s], histogram + slots[s].first_cell, screen, rules, parent_score};
    };
    if (settings.random_thresholds) {
      for (std::size_t s = 0; s < slots.size(); ++s) try_one_cut(best, feature_at(s));
      return;
    }
    screen.prefetch_offset =
        reinterpret_cast<std::uintptr_t>(needed_next) - reinterpret_cast<std::uintptr_t>(first);
    if (bounds_.size() < slots.size()) bounds_.resize(slots.size());
    SPINNEY_KERNEL(isa_, screen_slots)(screen, slots, histogram, bounds_.data());

    const auto search = [&](std::size_t s) {
      const double most = math::product(bounds_[s], Screen::slack) - parent_score;
      if (bounds_[s] == 0 || most < std::max(best.split.gain, settings.min_gain)) return;
      if (slots[s].categorical) return try_sets(best, feature_at(s));
      best.consider(find_exactly(feature_at(s), bounds_[s]), slots[s].feature);
    };
    // A finite bound is nearly its feature's score, so the highest usually rules out the others.
    std::size_t top = 0;
    double highest = 0;
    for (std::size_t s = 0; s < slots.size(); ++s) {
      const double bound = bounds_[s] < math::infinity ? bounds_[s] : 0;
      top = bound > highest ? s : top;
      highest = std::max(highest, bound);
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
    double parent_score;

    [[nodiscard]] std::size_t value_bins() const { return slot.bins - (slot.has_missing ? 1 : 0); }
    [[nodiscard]] Cell missing() const { return slot.has_missing ? bins[value_bins()] : Cell{}; }
    [[nodiscard]] Sums sums(Cell cell) const { return screen.scale.to_sums(cell); }
    [[nodiscard]] std::uint64_t random() const { return scramble(rules.cut_key + slot.feature); }
  };

  [[nodiscard]] Cell sum(const Cell* cells, std::size_t count) const {
    return SPINNEY_KERNEL(isa_, sum_cells)(cells, count);
  }

  /// Only the cuts that come near the screen's `bound` are tried at first. If the best of them
  /// comes near it under all the rules too, no other can match it.
  const Split& find_exactly(const Searched& feature, double bound) {
    if (feature.slot.bins > 24) {
      const double least = math::product(bound, 1 - 1e-9);
      const Range cuts =
          SPINNEY_KERNEL(isa_, cuts_reaching)(feature.screen, feature.slot, feature.bins, least);
      const Split& split = find_cut(feature, cuts);
      if (split && split.gain + feature.parent_score > math::product(least, 1 + 1e-10))
        return split;
    }
    return find_cut(feature, {0, feature.slot.bins});
  }

  void try_one_cut(Candidate& best, const Searched& feature) {
    if (feature.slot.categorical) return try_sets(best, feature);
    const std::uint64_t mask = feature.screen.scale.count_mask();
    const auto rows_of = [mask](Cell cell) { return static_cast<std::int64_t>(cell[1] & mask); };
    const std::int64_t missing = rows_of(feature.missing());
    const std::size_t cut = random_cut(
        feature.value_bins(), [&](std::size_t b) { return rows_of(feature.bins[b]); },
        rows_of(feature.screen.total) - missing, finder_.settings().min_rows - missing,
        feature.random());
    // With no value missing, the sides' sums show at once whether the cut can win.
    if (missing == 0) {
      const Cell left = sum(feature.bins, cut + 1);
      const double most =
          math::sum(finder_.solver().score(feature.sums(left)),
                    finder_.solver().score(feature.sums(feature.screen.total - left)));
      if (most - feature.parent_score < best.split.gain) return;
    }
    best.consider(find_cut(feature, {cut, cut + 1}), feature.slot.feature);
  }

  /// The best of the cuts after the bins in `cuts`. The bins on each side of those count as one.
  const Split& find_cut(const Searched& feature, Range cuts) {
    const std::size_t last = feature.value_bins() - 1;
    cuts.end = std::min(cuts.end, last);
    cuts.begin = std::min(cuts.begin, cuts.end);
    if (sums_.size() <= cuts.size()) sums_.resize(cuts.size() + 1);
    Cell before = sum(feature.bins, cuts.begin);
    Cell rest = feature.screen.total - feature.missing();
    for (std::size_t i = 0; i < cuts.size(); ++i) {
      const Cell bin = std::exchange(before, Cell{}) + feature.bins[cuts.begin + i];
      sums_[i] = feature.sums(bin);
      rest -= bin;
    }
    sums_[cuts.size()] = feature.sums(rest);
    const SplitRules& rules = feature.rules;
    const Trend trend = rules.trends.empty() ? Trend::any : rules.trends[feature.slot.feature];
    found_ = finder_.numeric(std::span(sums_).first(cuts.size() + 1),
                             feature.sums(feature.missing()), rules.limits, trend);
    found_.last_left_bin =
        found_.last_left_bin < cuts.size() ? cuts.begin + found_.last_left_bin : last;
    return found_;
  }

  /// Categories that are too rare to join a set or to stand alone are pooled with the missing
  /// values. In a small leaf those are nearly all, so they cost only a comparison each.
  void try_sets(Candidate& best, const Searched& feature) {
    const TreeSettings& settings = finder_.settings();
    const std::size_t count = feature.value_bins();
    if (sums_.size() <= count) sums_.resize(count + 1);
    if (frequent_.size() < count + 16) frequent_.resize(count + 16);
    const auto least = static_cast<std::int32_t>(
        std::clamp<double>(std::ceil(settings.categories.min_rows), 1, settings.min_rows));
    const std::uint64_t mask = feature.screen.scale.count_mask();
    std::uint32_t* frequent = frequent_.data();
    std::size_t kept =
        SPINNEY_KERNEL(isa_, list_frequent_bins)({feature.bins, count}, mask, least, frequent);
    Cell rest = feature.screen.total;
    for (std::size_t i = 0; i < kept; ++i) {
      sums_[i] = feature.sums(feature.bins[frequent[i]]);
      rest -= feature.bins[frequent[i]];
    }
    sums_[kept] = feature.sums(rest);
    const StepLimits& limits = feature.rules.limits;
    const double most = feature.screen.score_of_separate_bins({sums_.data(), kept + 1});
    if (most - feature.parent_score < best.split.gain) return;
    // Whether sets are tried depends on the number of categories, so empty ones stand in.
    const auto few = to_size(settings.categories.max_one_against_rest);
    while (kept < std::min(count, few)) sums_[kept++] = {};
    found_ =
        finder_.categorical({sums_.data(), kept}, feature.sums(rest), limits, feature.random());
    for (std::size_t& bin : found_.left_bins) bin = frequent[bin];
    found_.has_missing = (feature.missing()[1] & mask) != 0;
    best.consider(found_, feature.slot.feature);
  }

  Isa isa_ = Isa::portable;
  BasicSplitFinder finder_{TreeSettings{}};
  std::vector<double> bounds_;
  std::vector<Sums> sums_;
  std::vector<std::uint32_t> frequent_;
  Split found_;
};

}  // namespace spinney::detail
