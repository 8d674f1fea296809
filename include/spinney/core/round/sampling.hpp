#pragma once

// Drawing a tree's rows: uniformly, or by minimal-variance sampling (Ibragimov and Gusev 2019).
//
// In that, a row is kept with probability p = min(1, s / mu), where s = sqrt(g^2 + (c h)^2), and
// then weighs 1 / p. Of all unbiased samples of its size, this estimates a split's gain with the
// least variance. The threshold mu sets the size, and c stands for a typical leaf value.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/bins/row_data.hpp"
#include "spinney/core/grow/row_gradients.hpp"
#include "spinney/core/settings.hpp"

namespace spinney::detail {

/// The mu at which min(1, s / mu) sums to `wanted`; 0 if even keeping every s > 0 falls short.
/// The sum is concave in 1 / mu, so Newton's steps from 0 never overshoot.
inline double sampling_threshold(std::span<const double> importances, double wanted) {
  double threshold = math::infinity;
  for (int step = 0; step < 32; ++step) {
    double certain = 0;
    double rest = 0;
    for (const double s : importances) {
      certain += s >= threshold ? 1 : 0;
      rest = math::sum(rest, s >= threshold ? 0 : s);
    }
    if (certain >= wanted) break;
    const double next = rest / (wanted - certain);
    if (next == 0 || next > 0.99 * threshold) return next;
    threshold = next;
  }
  return threshold;
}

class Sampler {
 public:
  Sampler(std::uint64_t seed, const RowData& row_data)
      : seed_(seed), shards_(row_data.shards), place_(row_data.place) {}

  /// How to draw the rows that a plan asks for; nothing if all of them should be used.
  std::optional<RowDraw> draw_for(std::span<const RowGradient> rows, const Magnitudes& total,
                                  const TreePlan& plan) {
    const double share = plan.row_share;
    const std::uint64_t tree = plan.index;
    if (share == 1) return {};
    const std::uint64_t key = RandomStream(seed_, Purpose::row_sample, tree)[0];
    // A draw adds the low key to the row's number, which so counts through all ranks.
    RowDraw draw{0, 0, static_cast<std::uint32_t>(key + place_.first),
                 static_cast<std::uint32_t>(key >> 32)};
    if (plan.draws_evenly) {
      draw.even_odds = static_cast<float>(std::max(share, 0x1p-30));
      return draw;
    }
    if (total.gradient == 0) return {};
    const double c = total.hessian > 0 ? math::product(0.3, total.gradient / total.hessian) : 0;
    // A few thousand rows fix the threshold well enough, at a cost that does not grow.
    const std::size_t strata = std::min<std::size_t>(place_.total, 2048);
    const RandomStream probes(seed_, Purpose::threshold_sample, tree);
    const Range own =
        probes.strata_within({place_.first, place_.first + rows.size()}, strata, place_.total);
    importances_.clear();
    for (std::size_t i = own.begin; i < own.end; ++i) {
      const RowGradient& row = rows[probes.stratified(i, strata, place_.total) - place_.first];
      const double h = math::product(c, row.hessian);
      importances_.push_back(
          std::sqrt(math::product(row.gradient, row.gradient) + math::product(h, h)));
    }
    importances_ = shards_.join(std::move(importances_));
    const double mu = sampling_threshold(
        importances_, math::product(share, static_cast<double>(importances_.size())));
    // Outside these limits, the scales or the reweighted gradients might not fit a float.
    const auto is_moderate = [](double x) { return x > 1e-30 && x < 1e30; };
    if (!is_moderate(mu) || (c > 0 && !is_moderate(mu / c))) return {};
    draw.gradient_scale = static_cast<float>(math::quotient(1, mu));
    draw.hessian_scale = static_cast<float>(math::quotient(c, mu));
    return draw;
  }

  /// Reweighting raises no |g| above mu and no h above mu / c, unless it was there already.
  static Magnitudes bound_after(const RowDraw& draw, const Magnitudes& total, std::size_t kept) {
    if (draw.even_odds > 0) return total;
    const auto rows = static_cast<double>(kept);
    return {
        total.gradient + math::quotient(rows, draw.gradient_scale),
        total.hessian + (draw.hessian_scale > 0 ? math::quotient(rows, draw.hessian_scale) : 0)};
  }

 private:
  std::uint64_t seed_;
  Shards shards_;
  Shards::Place place_;
  std::vector<double> importances_;
};

}  // namespace spinney::detail
