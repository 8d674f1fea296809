#pragma once

// The rows grouped by a category, or by a pair of them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/fit/derive/wide_table.hpp"

namespace spinney::detail {

struct Levels {
  std::string name;
  std::vector<std::uint32_t> sources;
  /// Those that occur, as a lookup has them.
  std::vector<std::uint64_t> keys;
  /// A place in `keys`.
  std::vector<std::uint32_t> of_row;

  Levels(const WideTable& table, std::vector<std::uint32_t> columns)
      : sources(std::move(columns)), keys(table.rows()), of_row(table.rows()) {
    for (const std::uint32_t j : sources)
      name += concat(name.empty() ? "" : ", ", table.name_of_input(j));
    const auto key = [&](std::size_t row) {
      return key_of(sources, table.data(), table.rows(), row);
    };
    for (std::size_t row = 0; row < table.rows(); ++row) keys[row] = key(row);
    std::ranges::sort(keys);
    keys = {keys.begin(), std::unique(keys.begin(), keys.end())};
    for (std::size_t row = 0; row < table.rows(); ++row)
      of_row[row] = static_cast<std::uint32_t>(place_of_key(keys, key(row)));
  }

  [[nodiscard]] std::size_t size() const { return keys.size(); }

  /// With fewer, a tree's own search of sets does as well as statistics.
  [[nodiscard]] bool are_many() const { return size() > 16; }

  /// From a number for each level. One that never occurred gets 0.
  [[nodiscard]] DerivedColumn lookup(std::string_view what, std::span<const double> numbers) const {
    DerivedColumn column{concat(what, "(", name, ")"),
                         Derivation::lookup,
                         sources,
                         {numbers.begin(), numbers.end()},
                         keys};
    column.numbers.push_back(0);
    return column;
  }

  [[nodiscard]] DerivedColumn counts() const {
    std::vector<double> rows(size());
    for (const std::uint32_t level : of_row) ++rows[level];
    return lookup("count", rows);
  }
};

/// Pairs of features, one of them with many levels, whose cells hold three rows on average. Those
/// with the fewest cells come first. `features` are in rising order of size.
inline std::vector<Levels> choose_crosses(const WideTable& table,
                                          std::span<const Levels> features) {
  constexpr std::size_t most_tried = 24;
  constexpr std::size_t most_kept = 6;
  std::vector<std::pair<std::size_t, std::pair<std::size_t, std::size_t>>> pairs;
  for (std::size_t a = 0; a < features.size(); ++a) {
    if (!features[a].are_many() || 3 * features[a].size() > table.rows()) continue;
    for (std::size_t b = 0; b < a; ++b)
      pairs.push_back({features[a].size() * features[b].size(), {a, b}});
  }
  std::ranges::sort(pairs);
  pairs.resize(std::min(pairs.size(), most_tried));
  std::vector<Levels> crosses;
  for (const auto& [cells, pair] : pairs) {
    if (crosses.size() == most_kept) break;
    const Levels& finer = features[pair.first];
    Levels cross(table, {finer.sources[0], features[pair.second].sources[0]});
    const bool is_nested = 5 * cross.size() < 6 * finer.size();
    if (!is_nested && 3 * cross.size() <= table.rows()) crosses.push_back(std::move(cross));
  }
  return crosses;
}

}  // namespace spinney::detail
