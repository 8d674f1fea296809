#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "spinney/base/math/quantile.hpp"
#include "spinney/base/parallel/shards.hpp"

namespace spinney::detail {

/// All the sets' searches share each exchange.
inline std::vector<double> quantiles_over_shards(std::span<std::vector<WeightedValue>> sets,
                                                 double level, const Shards& shards) {
  const std::size_t count = sets.size();
  std::vector<double> heaviest(count);
  for (std::size_t s = 0; s < count; ++s) heaviest[s] = QuantileSearch::heaviest_of(sets[s]);
  heaviest = shards.best_of_each(std::move(heaviest), std::greater<>{});
  std::vector<QuantileSearch> searches;
  searches.reserve(count);
  for (std::size_t s = 0; s < count; ++s) searches.emplace_back(sets[s], level, heaviest[s]);

  while (!searches[0].is_done()) {
    std::vector<std::int64_t> weights(256 * count);
    const auto of_set = [&](std::size_t s) {
      return QuantileSearch::Tally(&weights[256 * s], 256);
    };
    for (std::size_t s = 0; s < count; ++s) searches[s].tally(of_set(s));
    shards.peers().add_up(weights);
    for (std::size_t s = 0; s < count; ++s) searches[s].narrow(of_set(s));
  }
  std::vector<std::uint64_t> next(count);
  for (std::size_t s = 0; s < count; ++s) next[s] = searches[s].next();
  next = shards.best_of_each(std::move(next), std::less<>{});
  std::vector<double> quantiles(count);
  for (std::size_t s = 0; s < count; ++s) quantiles[s] = searches[s].result(next[s]);
  return quantiles;
}

}  // namespace spinney::detail
