#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/metric/concepts.hpp"
#include "spinney/table/survival_labels.hpp"

namespace spinney {

/// What a survival model's predictions are: `Aft` gives a time, and `Cox` a hazard.
enum class SurvivalScore { time, hazard };

/// Harrell's index: of the pairs whose bounds tell which event came first, the weighted share that
/// the predictions put in that order. A tie counts a half. It takes n log n steps.
class Concordance {
 public:
  static constexpr std::string_view name = "concordance";
  static constexpr bool higher_is_better = true;
  static constexpr bool spans_ranks = true;

  explicit Concordance(SurvivalScore score) : sign_(score == SurvivalScore::time ? 1 : -1) {}

  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    std::vector<Subject> subjects;
    for (std::size_t row = 0; row < p.rows; ++row) {
      if (targets.weight(row) == 0) continue;
      subjects.push_back({targets.labels[row], targets.labels[p.rows + row], sign_ * p(row, 0),
                          targets.weight(row)});
    }
    return of_subjects(targets.shards.join(std::move(subjects)));
  }

  [[nodiscard]] bool accepts(std::span<const double> bounds, int outputs) const {
    return outputs == 1 && detail::are_time_bounds(bounds);
  }

 private:
  struct Subject {
    double lower;
    double upper;
    /// It is higher for an event that is predicted to be later.
    double score;
    double weight;

    /// A time that was not seen is later than its lower bound.
    [[nodiscard]] std::pair<double, bool> start() const { return {lower, upper > lower}; }
  };

  /// Takes the subjects by their lower bounds. Those that have surely ended before each are in a
  /// Fenwick tree, by the ranks of their scores. Its sums are whole units, so order does not
  /// matter.
  static double of_subjects(std::vector<Subject> subjects) {
    std::vector<double> scores;
    scores.reserve(subjects.size());
    double heaviest = 0;
    for (const Subject& subject : subjects) {
      scores.push_back(subject.score);
      heaviest = std::max(heaviest, subject.weight);
    }
    std::ranges::sort(scores);
    const auto rank_of = [&](const Subject& subject) {
      return detail::to_size(std::ranges::lower_bound(scores, subject.score) - scores.begin());
    };
    std::vector<Subject> ending = subjects;
    std::ranges::sort(ending, {}, &Subject::upper);
    std::ranges::sort(subjects, {}, &Subject::start);

    const detail::WeightUnits units(heaviest);
    std::vector<std::int64_t> tree(scores.size() + 1);
    const auto ended_below = [&](std::size_t rank) {
      std::int64_t total = 0;
      for (; rank > 0; rank &= rank - 1) total += tree[rank];
      return static_cast<double>(total);
    };
    detail::ExactSum agreed;
    detail::ExactSum pairs;
    auto next = ending.begin();
    for (const Subject& subject : subjects) {
      for (; next != ending.end() && std::pair(next->upper, false) < subject.start(); ++next) {
        for (std::size_t i = rank_of(*next) + 1; i < tree.size(); i += i & (0 - i))
          tree[i] += units(next->weight);
      }
      const auto weight = static_cast<double>(units(subject.weight));
      const std::size_t rank = rank_of(subject);
      agreed.add(math::product(0.5 * weight, ended_below(rank) + ended_below(rank + 1)));
      pairs.add(math::product(weight, ended_below(scores.size())));
    }
    if (pairs.value() == 0) {
      detail::fail(ErrorCode::invalid_data,
                   "concordance needs an event that is known to be before another row's");
    }
    return math::quotient(agreed.value(), pairs.value());
  }

  double sign_;
};

}  // namespace spinney
