#pragma once

// The mix of outputs on which a shared tree's splits are searched.
//
// A split's gain is a sum over the outputs, which would cost a histogram for each. For a random
// direction v with uncorrelated parts, the mean of (v . G)^2 is the sum of v_k^2 G_k^2. So the
// splits are searched on one column, the derivatives along v (Iosipoi and Vakhrushev 2022), and
// each tree draws a new v. Each part of v is divided by the noise in its output's G, so that a rare
// class counts as much as a common one, and a target in small units as much as one in large.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/round/gradient_table.hpp"

namespace spinney::detail {

/// A row's h in the mix is about that of an average output, as the limits on hessians suppose.
[[gnu::cold]] inline std::vector<MixFactors> mix_outputs(Range outputs,
                                                         const GradientTable& gradients, Link link,
                                                         double l2, const RandomStream& random) {
  // Where outputs are probabilities, the variance of G is H. Elsewhere it depends on the units.
  const bool are_odds =
      link == Link::sigmoid || link == Link::softmax || link == Link::one_against_all;
  const auto hessian_of = [&](std::size_t k) { return math::sum(gradients.total(k).hessian, l2); };
  const auto noise_of = [&](std::size_t k) {
    return are_odds ? std::sqrt(hessian_of(k)) : gradients.total(k).gradient;
  };
  const auto part_of = [&](std::size_t k) {
    return static_cast<double>(random[k] >> 40) + 0.5 - 0x1p23;
  };
  const auto count = static_cast<double>(outputs.size());
  double squares = 0;
  double mean_noise = 0;
  double mean_hessian = 0;
  for (std::size_t k = outputs.begin; k < outputs.end; ++k) {
    squares += math::product(part_of(k), part_of(k));
    mean_noise += math::quotient(noise_of(k), count);
    mean_hessian += math::quotient(hessian_of(k), count);
  }
  if (are_odds) mean_noise = std::sqrt(mean_hessian);
  const auto ratio = [](double mean, double own) {
    return own > 0 ? std::min(math::quotient(mean, own), 1e30) : 0;
  };
  std::vector<MixFactors> mix(outputs.size());
  for (std::size_t k = outputs.begin; MixFactors & factors : mix) {
    const double part = math::quotient(part_of(k), std::sqrt(squares));
    factors = {static_cast<float>(part * ratio(mean_noise, noise_of(k))),
               static_cast<float>(part * part * ratio(mean_hessian, hessian_of(k)))};
    ++k;
  }
  return mix;
}

}  // namespace spinney::detail
