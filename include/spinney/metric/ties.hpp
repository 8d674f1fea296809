#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace spinney::detail {

/// The rows from the highest score down, and of equal scores the earliest first.
inline std::vector<std::size_t> by_falling_score(std::span<const double> scores) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::sort(order.begin(), order.end(), [scores](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  });
  return order;
}

/// Calls `visit(first_rank, rows)` for each set of rows with one score, from the highest down.
template <class Visit>
void for_each_tie(std::span<const double> scores, const Visit& visit) {
  const std::vector<std::size_t> order = by_falling_score(scores);
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    do {
      ++end;
    } while (end < order.size() && scores[order[end]] == scores[order[first]]);
    visit(first, std::span(order).subspan(first, end - first));
  }
}

}  // namespace spinney::detail
