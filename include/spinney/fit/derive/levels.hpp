#pragma once

// The rows grouped by a category, or by a pair of them. A category of one row counts as unseen,
// since any statistic of it would be that row's label.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spinney/fit/derive/interruptible.hpp"
#include "spinney/fit/derive/wide_table.hpp"

namespace spinney::detail {

struct Levels {
  std::string name;
  std::vector<std::uint32_t> sources;
  /// The keys of the levels, as a lookup has them.
  std::vector<std::uint64_t> keys;
  /// The rows of each level. Copies of a row count once.
  std::vector<double> rows_of_level;
  /// A place in `keys`, or `size()` for an unseen category.
  std::vector<std::uint32_t> of_row;
  /// The levels, and the categories of one row.
  std::size_t categories = 0;

  /// `copies` has a number for each row, which rises from 0 at each row that is no copy.
  Levels(const WideTable& table, std::span<const std::size_t> copies,
         std::vector<std::uint32_t> columns)
      : sources(std::move(columns)), of_row(table.rows()) {
    for (const std::uint32_t j : sources)
      name += concat(name.empty() ? "" : ", ", table.name_of(j));
    // The categories are first numbered in the order in which they are met.
    std::unordered_map<std::uint64_t, std::uint32_t> numbers;
    std::vector<double> counts;
    for (std::size_t row = 0, distinct = 0; row < table.rows(); ++row) {
      const std::uint64_t key = key_of(sources, table.data(), table.rows(), row);
      const auto [at, is_new] = numbers.try_emplace(key, static_cast<std::uint32_t>(counts.size()));
      if (is_new) counts.push_back(0);
      of_row[row] = at->second;
      if (copies[row] != distinct) continue;
      ++distinct;
      if (++counts[at->second] == 2) keys.push_back(key);
    }
    categories = counts.size();
    std::ranges::sort(keys);
    std::vector<std::uint32_t> places(categories, static_cast<std::uint32_t>(size()));
    for (std::uint32_t place = 0; place < size(); ++place) {
      const std::uint32_t number = numbers[keys[place]];
      places[number] = place;
      rows_of_level.push_back(counts[number]);
    }
    for (std::uint32_t& level : of_row) level = places[level];
  }

  /// The cost of making one, for each row.
  static constexpr std::size_t operations = 50;

  [[nodiscard]] std::size_t size() const { return keys.size(); }

  /// With fewer levels, a tree's own search of sets does as well as statistics.
  [[nodiscard]] bool are_many() const { return size() > 16; }

  /// The column that gives each level its number, and an unseen category 0.
  [[nodiscard]] DerivedColumn lookup(std::string_view what, std::span<const double> numbers) const {
    DerivedColumn column{concat(what, "(", name, ")"),
                         Derivation::lookup,
                         sources,
                         {numbers.begin(), numbers.end()},
                         keys};
    column.numbers.push_back(0);
    return column;
  }
};

/// Pairs of features, one of them with many levels, whose cells hold three rows on average. Those
/// with the fewest cells come first. `features` are in rising order of size.
inline std::vector<Levels> choose_crosses(const WideTable& table,
                                          std::span<const std::size_t> copies,
                                          std::span<const Levels> features,
                                          InterruptibleLoops& loops) {
  constexpr std::size_t most_tried = 24;
  constexpr std::size_t most_kept = 6;
  std::vector<std::pair<std::size_t, std::pair<std::size_t, std::size_t>>> pairs;
  for (std::size_t a = 0; a < features.size(); ++a) {
    if (!features[a].are_many() || 3 * features[a].categories > table.rows()) continue;
    for (std::size_t b = 0; b < a; ++b)
      pairs.push_back({features[a].categories * features[b].categories, {a, b}});
  }
  std::ranges::sort(pairs);
  pairs.resize(std::min(pairs.size(), most_tried));
  std::vector<Levels> crosses;
  for (const auto& [cells, pair] : pairs) {
    if (crosses.size() == most_kept) break;
    const Levels& finer = features[pair.first];
    const std::vector sources{finer.sources[0], features[pair.second].sources[0]};
    loops.run(1, Levels::operations * table.rows(),
              [&](std::size_t) { crosses.emplace_back(table, copies, sources); });
    const std::size_t found = crosses.back().categories;
    const bool is_nested = 5 * found < 6 * finer.categories;
    if (is_nested || 3 * found > table.rows()) crosses.pop_back();
  }
  return crosses;
}

}  // namespace spinney::detail
