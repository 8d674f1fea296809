#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/cluster/transport.hpp"
#include "spinney/metric/thresholds.hpp"

namespace spinney::detail {

/// The ranges of scores are cut from a sample, so they hold about as many thresholds each.
inline void spread_over_shards(std::vector<Threshold>& thresholds, Transport& transport) {
  const Shards shards(&transport);
  const std::size_t stride = 1 + shards.sum(thresholds.size()) / (32 * shards.count());
  std::vector<double> sample;
  for (std::size_t i = 0; i < thresholds.size(); i += stride) sample.push_back(thresholds[i].score);
  sample = shards.join(std::move(sample));
  std::ranges::sort(sample, std::greater<>{});
  std::vector<std::string> out(shards.count());
  auto begin = thresholds.cbegin();
  for (std::size_t rank = 0; rank < out.size(); ++rank) {
    const std::size_t cut = nth_share(rank, out.size(), sample.size()).end;
    const auto end = std::partition_point(begin, thresholds.cend(), [&](const Threshold& t) {
      return cut == sample.size() || t.score > sample[cut];
    });
    out[rank] = as_message<Threshold>({std::exchange(begin, end), end});
  }
  thresholds.clear();
  for (const std::string& in : transport.exchange(Topic::scores, out)) {
    append_message(thresholds, in);
  }
  merge_ties(thresholds);
}

}  // namespace spinney::detail
