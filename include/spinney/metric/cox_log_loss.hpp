#pragma once

// Cox's partial likelihood. At each time, the rows at risk are those whose own time is no earlier,
// and S is their sum of w e^F. An event then has the chance e^F / S.
//
// Ties follow Efron's rule. Of n events at one time, whose own sum is D, event k from 0 sees
// S - (k / n) D, as if an even share of each had already left. It counts with their mean weight.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/metric/concepts.hpp"
#include "spinney/metric/ties.hpp"
#include "spinney/table/survival_labels.hpp"

namespace spinney {
namespace detail {

/// The rows of positive weight, by their times.
struct RiskSets {
  struct Member {
    std::size_t row;
    double weight;
    bool has_event;
  };
  struct Time {
    /// The members whose own time this is.
    Range members;
    /// Their events' weight and number.
    double events = 0;
    std::size_t event_count = 0;
  };

  explicit RiskSets(const Targets& targets) {
    const std::span<const double> upper = targets.column(1).labels;
    for_each_tie(targets.column(0).labels, [&](std::size_t, std::span<const std::size_t> rows) {
      Time time{{members.size(), members.size()}};
      for (const std::size_t row : rows) {
        if (targets.weight(row) == 0) continue;
        members.push_back({row, targets.weight(row), math::is_finite(upper[row])});
        if (!members.back().has_event) continue;
        time.events += members.back().weight;
        ++time.event_count;
      }
      time.members.end = members.size();
      events += time.events;
      if (time.members.size() > 0) times.push_back(time);
    });
    if (events == 0)
      fail(ErrorCode::invalid_data, "Cox's likelihood needs a row whose event was seen");
  }

  [[nodiscard]] std::span<const Member> members_at(const Time& time) const {
    return std::span(members).subspan(time.members.begin, time.members.size());
  }

  /// ln S at each time. The sum is held relative to its highest score, so it cannot overflow.
  [[nodiscard]] std::vector<double> log_sums(std::span<const double> scores) const {
    std::vector<double> logs;
    logs.reserve(times.size());
    double top = scores[members[0].row];
    double total = 0;
    for (const Time& time : times) {
      for (const Member& member : members_at(time)) {
        const double score = scores[member.row];
        total = score > top ? math::product(total, math::exp(top - score)) + member.weight
                            : total + math::product(member.weight, math::exp(score - top));
        top = std::max(top, score);
      }
      logs.push_back(top + math::log(total));
    }
    return logs;
  }

  /// Calls `visit(weight, stays, share)` for each event k of the n at `time`, where `stays` is
  /// 1 - k / n, and `share` is the part of S that the event sees.
  template <class Visit>
  void for_each_event(const Time& time, std::span<const double> scores, double log_sum,
                      const Visit& visit) const {
    using math::product, math::quotient;
    const auto count = static_cast<double>(time.event_count);
    double tied = 0;  // D / S
    for (const auto& [row, weight, has_event] : members_at(time)) {
      if (has_event && count > 1) tied += product(weight, math::exp(scores[row] - log_sum));
    }
    for (std::size_t k = 0; k < time.event_count; ++k) {
      const double gone = quotient(static_cast<double>(k), count);
      visit(quotient(time.events, count), 1 - gone, 1 - product(gone, std::min(tied, 1.0)));
    }
  }

  std::vector<Member> members;
  /// The latest time comes first.
  std::vector<Time> times;
  double events = 0;
};

}  // namespace detail

/// The mean of ln S - F over the events, for predictions of the relative hazard e^F.
struct CoxLogLoss {
  static constexpr std::string_view name = "Cox log loss";
  static constexpr bool higher_is_better = false;

  [[nodiscard]] int targets() const { return 2; }

  [[nodiscard]] double of_all(const Predictions& p, const Targets& targets) const {
    using Limits = std::numeric_limits<double>;
    std::vector<double> scores(p.rows);
    for (std::size_t row = 0; row < p.rows; ++row)
      scores[row] = math::log(std::clamp(p(row, 0), Limits::min(), Limits::max()));
    const detail::RiskSets sets(targets);
    const std::vector<double> log_sums = sets.log_sums(scores);
    double total = 0;
    for (std::size_t t = 0; t < log_sums.size(); ++t) {
      for (const auto& [row, weight, has_event] : sets.members_at(sets.times[t])) {
        if (has_event) total += math::product(weight, log_sums[t] - scores[row]);
      }
      sets.for_each_event(sets.times[t], scores, log_sums[t],
                          [&](double weight, double /*stays*/, double share) {
                            total += math::product(weight, math::log(share));
                          });
    }
    return math::quotient(total, sets.events);
  }

  [[nodiscard]] bool accepts(std::span<const double> bounds, int outputs) const {
    return outputs == 1 && bounds[0] >= 0 &&
           (bounds[1] == bounds[0] || bounds[1] == math::infinity);
  }
};

}  // namespace spinney
