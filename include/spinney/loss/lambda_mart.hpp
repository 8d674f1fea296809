#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/loss/concepts.hpp"
#include "spinney/metric/ranking.hpp"

namespace spinney {

/// Ranking within groups, for NDCG (Burges 2010).
///
/// Each pair of a better row i and a worse row j has the loss ln(1 + e^(F_j - F_i)), weighted by
/// D, the change in NDCG if they swapped ranks. With p = sigmoid(F_j - F_i), the pair adds -D p to
/// g_i, D p to g_j, and D p (1 - p) to both h.
struct LambdaMart {
  /// A pair counts only if one of its rows is in this many top ranks.
  int top = 30;
  Relevance relevance = Relevance::exponential;
  /// As LightGBM does: D is divided by 0.01 + |F_i - F_j|, and a group whose |g| would sum to S is
  /// scaled to log2(1 + S), so that large groups do not swamp the rest.
  bool normalise = true;

  [[nodiscard]] std::string name() const { return detail::concat("lambda_mart ", top); }

  void group_derivatives(std::span<const double> scores, std::span<const double> labels,
                         std::span<Derivatives> out) const {
    using math::product, math::quotient, math::sum;
    detail::check_option(top >= 1, "LambdaMart top", "at least 1", top);
    std::fill(out.begin(), out.end(), Derivatives{});
    const auto top_ranks = std::min(static_cast<std::size_t>(top), scores.size());
    const double ideal = detail::ideal_dcg(relevance, labels, top_ranks);
    if (ideal == 0) return;
    const std::vector<Ranked> ranked = rank(scores, labels, ideal);
    const bool by_distance = normalise && ranked.front().score != ranked.back().score;

    double total = 0;
    for (std::size_t first = 0; first < top_ranks; ++first) {
      for (std::size_t second = first + 1; second < ranked.size(); ++second) {
        if (ranked[first].gain == ranked[second].gain) continue;
        const bool in_order = ranked[first].gain > ranked[second].gain;
        const Ranked& better = ranked[in_order ? first : second];
        const Ranked& worse = ranked[in_order ? second : first];
        double change =
            product(better.gain - worse.gain, ranked[first].discount - ranked[second].discount);
        if (by_distance) change = quotient(change, sum(0.01, std::abs(better.score - worse.score)));
        const double odds = sum(better.odds, worse.odds);
        const double p =
            odds > 1e-200 ? quotient(worse.odds, odds) : math::sigmoid(worse.score - better.score);
        const double pull = product(change, p);
        const double curvature = product(pull, 1 - p);
        Derivatives& up = out[better.row];
        Derivatives& down = out[worse.row];
        up = {sum(up.gradient, -pull), sum(up.hessian, curvature)};
        down = {sum(down.gradient, pull), sum(down.hessian, curvature)};
        total = sum(total, product(2, pull));
      }
    }
    if (!normalise || total == 0) return;
    const double scale = quotient(quotient(math::log(1 + total), math::log(2)), total);
    for (Derivatives& row : out) row = {product(scale, row.gradient), product(scale, row.hessian)};
  }

  [[nodiscard]] bool accepts(double label) const { return detail::is_relevance(relevance, label); }
  [[nodiscard]] std::string label_rule() const {
    return relevance == Relevance::linear ? "from 0 to 1e75" : "a whole number from 0 to 255";
  }
  [[nodiscard]] Ndcg metric() const { return Ndcg(10, relevance); }

 private:
  struct Ranked {
    std::size_t row;
    double score;
    /// e^(score - the top score), so that a pair needs no exponential of its own.
    double odds;
    /// The gain is a share of the ideal DCG.
    double gain;
    double discount;
  };

  [[nodiscard]] std::vector<Ranked> rank(std::span<const double> scores,
                                         std::span<const double> labels, double ideal) const {
    const std::vector<std::size_t> order = detail::by_falling_score(scores);
    std::vector<Ranked> ranked(order.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
      const std::size_t row = order[place];
      ranked[place] = {row, scores[row], math::exp(scores[row] - scores[order[0]]),
                       math::quotient(detail::gain_of(relevance, labels[row]), ideal),
                       detail::discount(place)};
    }
    return ranked;
  }
};

}  // namespace spinney
