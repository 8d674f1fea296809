#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/cox_log_loss.hpp"

namespace spinney {

/// Cox's proportional hazards: predicts the relative hazard e^F, from times that were seen or are
/// right-censored. L is `CoxLogLoss`, summed over the events.
///
/// At each time up to its own, a row of weight w takes r = e^F / S of the events' weight d. So for
/// a unit of weight, g = (sum of d r) - (1 for an event), and h = sum of d r (1 - w r).
struct Cox {
  [[nodiscard]] std::string name() const { return "cox"; }
  [[nodiscard]] Link link() const { return Link::exp; }
  [[nodiscard]] int targets() const { return 2; }

  /// The rows are sorted once, and each round takes two passes over them.
  [[nodiscard]] auto on_rows(const Targets& targets) const {
    return [sets = detail::RiskSets(targets)](std::span<const double> scores,
                                              std::span<Derivatives> out) {
      using math::product;
      const std::vector<double> log_sums = sets.log_sums(scores);
      // The sums so far of d / S and d / S^2, in units of the present S, which only falls.
      double first = 0;
      double second = 0;
      double log_unit = log_sums.back();
      for (std::size_t t = log_sums.size(); t-- > 0;) {
        const double fall = math::exp(log_sums[t] - log_unit);
        log_unit = log_sums[t];
        first = product(first, fall) + sets.times[t].events;
        second = product(second, product(fall, fall)) + sets.times[t].events;
        for (const auto& [row, weight, has_event] : sets.members_at(sets.times[t])) {
          const double r = math::exp(scores[row] - log_unit);
          const double own = product(product(weight, r), second);
          out[row] = {product(r, first) - (has_event ? 1 : 0),
                      product(r, std::max(0.0, first - own))};
        }
      }
    };
  }

  /// The first events have a g near -1 and hardly any h.
  [[nodiscard]] double max_move() const { return 1; }

  [[nodiscard]] bool accepts(std::span<const double> bounds) const {
    return CoxLogLoss{}.accepts(bounds, 1);
  }
  [[nodiscard]] std::string label_rule() const {
    return "a time from 0 that was seen or is right-censored";
  }
  [[nodiscard]] CoxLogLoss metric() const { return {}; }
};

}  // namespace spinney
