#pragma once

#include <array>
#include <cstdint>
#include <spinney/base/math/digest.hpp>
#include <spinney/loss/aft.hpp>
#include <spinney/loss/cox.hpp>
#include <vector>

namespace test {

/// What `survival_bits` gives in every build.
inline constexpr std::uint64_t reference_survival_bits = 0x499f13828b2d6146;

/// A digest of the survival losses' values and derivatives, through all their branches.
inline std::uint64_t survival_bits() {
  using namespace spinney;
  using enum AftDistribution;
  constexpr std::size_t rows = 400;
  std::vector<double> scores(rows);
  std::vector<double> weights(rows);
  std::vector<double> labels(2 * rows, math::infinity);
  detail::Digest digest;
  for (std::size_t i = 0; i < rows; ++i) {
    scores[i] = math::quotient(static_cast<double>(i * 37 % rows) - 200, i % 2 == 0 ? 3 : 70);
    weights[i] = math::quotient(static_cast<double>(1 + i % 5), 7);
    const double time = labels[i] = math::quotient(static_cast<double>(1 + i % 23), 9);
    if (i % 3 > 0) labels[rows + i] = time;
    for (const Aft& loss : {Aft{normal, 0.7}, Aft{logistic, 0.7}, Aft{extreme, 0.7}}) {
      for (const std::array<double, 2> bounds :
           {std::array{time, labels[rows + i]}, {0, time}, {time, 3}, {time, time + 1e-7}}) {
        const auto [g, h] = loss.derivatives(scores[i], bounds);
        digest.add(loss.value(scores[i], bounds), g, h);
      }
    }
  }
  std::vector<Derivatives> out(rows);
  Cox{}.on_rows({labels, weights, {}, 2})(scores, out);
  for (const auto [g, h] : out) digest.add(g, h);
  return digest.value;
}

}  // namespace test
