#pragma once

// Columns from several numbers at once. A tree cuts along its columns, so it needs many cuts for a
// boundary that runs across them.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "spinney/base/math/linear_algebra.hpp"
#include "spinney/fit/derive/interruptible.hpp"
#include "spinney/fit/derive/wide_table.hpp"

namespace spinney::detail {

/// Numeric inputs on one scale, and their principal axes.
class StandardColumns {
 public:
  StandardColumns(WideTable& table, std::span<const std::uint32_t> numeric,
                  InterruptibleLoops& loops) {
    for (const std::uint32_t j : numeric)
      loops.run(1, 20 * table.rows(), [&](std::size_t) { standardise(table, j); });
    SquareMatrix samples;
    for (const std::uint32_t j : columns_) samples.push_back(table.sample(j));
    correlations_.assign(size(), std::vector<double>(size()));
    loops.run(size(), size() * std::min<std::size_t>(table.rows(), 8192), [&](std::size_t a) {
      for (std::size_t b = 0; b <= a; ++b) {
        correlations_[a][b] = correlations_[b][a] =
            math::quotient(dot(samples[a], samples[b]), static_cast<double>(samples[a].size()));
      }
    });
    loops.run(1, 50 * size() * size() * size(),
              [&](std::size_t) { axes_ = eigenvectors(correlations_); });
  }

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] const std::vector<std::uint32_t>& columns() const { return columns_; }
  /// Each has a weight for each of `columns`.
  [[nodiscard]] const SquareMatrix& axes() const { return axes_; }

  /// The rows' places along each axis.
  [[nodiscard]] SquareMatrix rotated(const WideTable& table, InterruptibleLoops& loops) const {
    SquareMatrix places(size());
    loops.run(size(), 2 * size() * table.rows(), [&](std::size_t a) {
      places[a].resize(table.rows());
      for (std::size_t s = 0; s < size(); ++s)
        add_multiple(places[a], axes_[a][s], table.column(columns_[s]));
    });
    return places;
  }

  void add_projections(WideTable& table, InterruptibleLoops& loops) const {
    if (size() < 2) return;
    for (std::size_t a = 0; a < std::min(size(), most_components); ++a) {
      DerivedColumn component{concat("component ", a + 1), Derivation::linear, columns_, axes_[a]};
      component.numbers.push_back(0);
      loops.run(1, 4 * size() * table.rows(),
                [&](std::size_t) { table.add(std::move(component), Role::projection); });
    }
    const auto name = [&](std::size_t s) { return table.name_of(inputs_[s]); };
    for (const auto& [a, b] : closest_pairs([](std::size_t) { return true; })) {
      const bool agree = correlations_[a][b] > 0;
      table.add({concat(name(a), agree ? " - " : " + ", name(b)),
                 Derivation::linear,
                 {columns_[a], columns_[b]},
                 {1, agree ? -1.0 : 1.0, 0}},
                Role::projection);
    }
    for (const auto& [a, b] : closest_pairs([&](std::size_t s) { return is_positive_[s]; })) {
      table.add({concat(name(a), " / ", name(b)), Derivation::quotient, {inputs_[a], inputs_[b]}},
                Role::projection);
    }
  }

 private:
  static constexpr std::size_t most_components = 10;
  static constexpr std::size_t most_pairs = 8;

  /// Scales a column to a mean of 0 and a variance of 1, after clamping the outermost 0.5% on each
  /// side.
  void standardise(WideTable& table, std::uint32_t j) {
    std::vector<double> x = table.sample(j);
    std::erase_if(x, [](double value) { return !math::is_finite(value); });
    if (x.empty()) return;
    for (double& value : x) value = math::sum(value, 0);  // -0 would sort among the zeros by chance
    std::ranges::sort(x);
    std::size_t tail = x.size() / 200;
    if (x[tail] == x[x.size() - 1 - tail]) tail = 0;
    const double low = x[tail];
    const double high = x[x.size() - 1 - tail];
    for (double& value : x) value = std::clamp(value, low, high);
    const auto count = static_cast<double>(x.size());
    const double centre =
        math::quotient(sum_over(x.size(), [&](std::size_t i) { return x[i]; }), count);
    for (double& value : x) value -= centre;
    const double scale = std::sqrt(math::quotient(count, dot(x, x)));
    if (low == high || !(scale > 0) || !math::is_finite(scale)) return;
    inputs_.push_back(j);
    is_positive_.push_back(low > 0);
    columns_.push_back(table.add({concat("standard(", table.name_of(j), ")"),
                                  Derivation::standard,
                                  {j},
                                  {low, high, centre, scale}},
                                 Role::hidden));
  }

  /// What two nearly equal columns do not share is the hardest thing for a tree to see.
  template <class Allows>
  [[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> closest_pairs(
      const Allows& allows) const {
    std::vector<std::tuple<double, std::size_t, std::size_t>> ranked;
    for (std::size_t a = 0; a < size(); ++a) {
      for (std::size_t b = a + 1; b < size(); ++b) {
        const double strength = std::abs(correlations_[a][b]);
        if (strength > 0.3 && strength < 0.9999 && allows(a) && allows(b))
          ranked.emplace_back(-strength, a, b);
      }
    }
    std::ranges::sort(ranked);
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    std::vector<int> uses(size());
    for (const auto& [strength, a, b] : ranked) {
      if (pairs.size() == most_pairs || uses[a] == 3 || uses[b] == 3) continue;
      pairs.emplace_back(a, b);
      ++uses[a];
      ++uses[b];
    }
    return pairs;
  }

  std::vector<std::uint32_t> inputs_;
  std::vector<std::uint32_t> columns_;
  std::vector<bool> is_positive_;
  SquareMatrix correlations_;
  SquareMatrix axes_;
};

}  // namespace spinney::detail
