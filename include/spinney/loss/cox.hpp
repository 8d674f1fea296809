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
/// Of each event up to its own time, whose weight is d, a row of weight w takes r = e^F / S, for
/// the S that the event sees. So for a unit of weight, g = (sum of d r) - (1 for an event), and
/// h = sum of d r (1 - w r). Among events that tie with its own, r is cut by Efron's 1 - k / n.
struct Cox {
  [[nodiscard]] std::string name() const { return "cox"; }
  [[nodiscard]] Link link() const { return Link::exp; }
  [[nodiscard]] int targets() const { return 2; }

  /// The rows are sorted once, and each round takes two passes over them.
  [[nodiscard]] auto on_rows(const Targets& targets) const {
    return [sets = detail::RiskSets(targets)](std::span<const double> scores,
                                              std::span<Derivatives> out) {
      using math::product, math::quotient;
      const std::vector<double> log_sums = sets.log_sums(scores);
      Sums at_risk;
      double log_unit = log_sums.back();
      for (std::size_t t = log_sums.size(); t-- > 0;) {
        const double fall = math::exp(log_sums[t] - log_unit);
        log_unit = log_sums[t];
        at_risk = {product(at_risk.first, fall), product(at_risk.second, product(fall, fall))};
        Sums ending = at_risk;
        sets.for_each_event(sets.times[t], scores, log_unit,
                            [&](double weight, double stays, double share) {
                              at_risk.add(weight, quotient(1, share));
                              ending.add(weight, quotient(stays, share));
                            });
        for (const auto& [row, weight, has_event] : sets.members_at(sets.times[t])) {
          const auto [first, second] = has_event ? ending : at_risk;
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

  void check_columns(const Targets& targets) const { detail::check_are_no_events(targets); }
  [[nodiscard]] bool accepts(std::span<const double> bounds) const {
    return CoxLogLoss{}.accepts(bounds, 1);
  }
  [[nodiscard]] std::string label_rule() const {
    return "a time from 0 that was seen or is right-censored";
  }
  [[nodiscard]] CoxLogLoss metric() const { return {}; }

 private:
  /// The sums so far of d / S and d / S^2, in units of the present time's S, which only falls.
  struct Sums {
    double first = 0;
    double second = 0;

    void add(double weight, double inverse) {
      first += math::product(weight, inverse);
      second += math::product(math::product(weight, inverse), inverse);
    }
  };
};

}  // namespace spinney
