#pragma once

// The two classes' weights at each distinct score, which is all that a curve such as the ROC needs.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/base/math/quantile.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney::detail {

/// The weight of each of the two classes. Weights are counted in whole units, so that their sums
/// are exact.
using ClassUnits = std::array<std::int64_t, 2>;

struct Threshold {
  double score;
  ClassUnits tied;
};

/// Leaves one threshold for each score, from the highest down.
inline void merge_ties(std::vector<Threshold>& thresholds) {
  std::ranges::sort(thresholds, std::greater<>{}, &Threshold::score);
  std::size_t size = 0;
  for (const Threshold next : thresholds) {
    if (size == 0 || thresholds[size - 1].score != next.score)
      thresholds[size++] = {next.score, {}};
    for (std::size_t k = 0; k < 2; ++k) thresholds[size - 1].tied[k] += next.tied[k];
  }
  thresholds.resize(size);
}

struct ClassWeights {
  double negative = 0;
  double positive = 0;
};

/// Calls `visit(score, tied, above)` for this rank's thresholds, from the highest down. Returns the
/// classes' total weights.
template <class Visit>
ClassWeights for_each_threshold(const Predictions& p, const Targets& targets, const Visit& visit) {
  const Shards& shards = targets.shards;
  const auto class_of = [&](std::size_t row) {
    return static_cast<std::size_t>(targets.labels[row]);
  };
  std::vector<double> heaviest(2);
  for (std::size_t row = 0; row < p.rows; ++row) {
    heaviest[class_of(row)] = std::max(heaviest[class_of(row)], targets.weight(row));
  }
  heaviest = shards.best_of_each(std::move(heaviest), std::greater<>{});
  const std::array units{WeightUnits(heaviest[0]), WeightUnits(heaviest[1])};
  const auto weights_of = [&](const ClassUnits& counted) {
    return ClassWeights{units[0].weight_of(counted[0]), units[1].weight_of(counted[1])};
  };

  std::vector<Threshold> thresholds;
  thresholds.reserve(p.rows);
  for (std::size_t row = 0; row < p.rows; ++row) {
    if (targets.weight(row) == 0) continue;
    const std::size_t k = class_of(row);
    thresholds.emplace_back(Threshold{p(row, 0), {}}).tied[k] = units[k](targets.weight(row));
  }
  merge_ties(thresholds);
  if (shards.are_several()) shards.peers().spread_by_score(thresholds);

  ClassUnits above{};
  ClassUnits all{};
  for (std::size_t k = 0; k < 2; ++k) {
    std::int64_t own = 0;
    for (const Threshold& threshold : thresholds) own += threshold.tied[k];
    const Shards::Place place = shards.place(static_cast<std::size_t>(own));
    above[k] = static_cast<std::int64_t>(place.first);
    all[k] = static_cast<std::int64_t>(place.total);
  }
  for (const Threshold& threshold : thresholds) {
    visit(threshold.score, weights_of(threshold.tied), weights_of(above));
    for (std::size_t k = 0; k < 2; ++k) above[k] += threshold.tied[k];
  }
  return weights_of(all);
}

/// The sum over the thresholds of `area(tied, above)`, and the classes' total weights.
inline std::pair<double, ClassWeights> sum_over_thresholds(
    const Predictions& p, const Targets& targets, double (*area)(ClassWeights, ClassWeights)) {
  ExactSum total;
  const ClassWeights all = for_each_threshold(
      p, targets, [&](double /*score*/, auto tied, auto above) { total.add(area(tied, above)); });
  targets.shards.add_up({&total, 1});
  return {total.value(), all};
}

}  // namespace spinney::detail
