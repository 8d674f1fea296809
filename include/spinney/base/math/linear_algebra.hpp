#pragma once

// The little linear algebra that training needs. Eigen's would round differently on each CPU.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "spinney/base/math/math.hpp"

namespace spinney::detail {

/// The sum of `term(i)` for i in [0, count), in four chains that need not wait for one another.
template <class Term>
double sum_over(std::size_t count, const Term& term) {
  std::array<double, 4> chains{};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
#pragma GCC unroll 4
    for (std::size_t c = 0; c < 4; ++c) chains[c] = math::sum(chains[c], term(i + c));
  }
  for (; i < count; ++i) chains[0] = math::sum(chains[0], term(i));
  return math::sum(math::sum(chains[0], chains[1]), math::sum(chains[2], chains[3]));
}

inline double dot(std::span<const double> a, std::span<const double> b) {
  return sum_over(a.size(), [=](std::size_t i) { return math::product(a[i], b[i]); });
}

/// y += factor x
inline void add_multiple(std::span<double> y, double factor, std::span<const double> x) {
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += math::product(factor, x[i]);
}

/// Row by row.
using SquareMatrix = std::vector<std::vector<double>>;

/// A symmetric matrix's eigenvectors come by falling eigenvalue. It uses Jacobi's method: each
/// rotation zeroes one entry.
inline SquareMatrix eigenvectors(SquareMatrix a) {
  const std::size_t size = a.size();
  SquareMatrix vectors(size, std::vector<double>(size));
  for (std::size_t i = 0; i < size; ++i) vectors[i][i] = 1;
  for (int sweep = 0; sweep < 6; ++sweep) {
    for (std::size_t p = 0; p < size; ++p) {
      for (std::size_t q = p + 1; q < size; ++q) {
        if (std::abs(a[p][q]) < 1e-9) continue;
        const double cot = math::quotient(a[q][q] - a[p][p], math::product(2, a[p][q]));
        const double tan = math::quotient(
            cot < 0 ? -1 : 1, math::sum(std::abs(cot), std::sqrt(1 + math::product(cot, cot))));
        const double cos = math::quotient(1, std::sqrt(1 + math::product(tan, tan)));
        const double sin = math::product(tan, cos);
        const auto rotate = [=](double& x, double& y) {
          const double old_x = x;
          x = math::product(cos, x) - math::product(sin, y);
          y = math::product(sin, old_x) + math::product(cos, y);
        };
        for (std::size_t i = 0; i < size; ++i) rotate(a[p][i], a[q][i]);
        for (std::size_t i = 0; i < size; ++i) rotate(a[i][p], a[i][q]);
        for (std::size_t i = 0; i < size; ++i) rotate(vectors[p][i], vectors[q][i]);
      }
    }
  }
  std::vector<std::size_t> order(size);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-a[i][i], i); });
  SquareMatrix sorted;
  sorted.reserve(size);
  for (const std::size_t i : order) sorted.push_back(std::move(vectors[i]));
  return sorted;
}

}  // namespace spinney::detail
