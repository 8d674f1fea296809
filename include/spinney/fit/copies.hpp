#pragma once

// Finds the copies of a row, as oversampling or a join makes them. If one copy were trained on and
// another held out, the held-out loss would reward a model for memorising labels.
//
// Rows also repeat by nature, where the columns have few values. New rows then repeat old ones too,
// so such rows must stay apart: a model that never saw a combination could not learn it. Rows with
// the same features count as copies unless
//   - chance explains them: independent columns would put half a row or more on those values;
//   - they are over a fifth of the table;
//   - the table has few distinct rows, under twice the root of its size; or
//   - over a quarter of the table's other repeats differ in their labels, as copies never do.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"

namespace spinney::detail {

/// Calls `use(slot, row, bin)` wherever a row is outside its feature's most common bin.
template <class Use>
void for_each_uncommon_bin(const BinStore& store, const Use& use) {
  for (const Slot& slot : store.layout().slots) {
    const Panel& panel = store.layout().panels[slot.panel];
    if (panel.storage == Storage::lists) {
      const PackedLists<Row>& rows_of_cell = store.lists(slot.panel).rows_of_cell;
      for (std::uint32_t bin = 0; bin < slot.bins; ++bin) {
        if (bin == slot.common_bin) continue;
        for (const Row row : rows_of_cell[slot.first_cell - panel.cells.begin + bin])
          use(slot, row, bin);
      }
      continue;
    }
    store.with_codes(slot.panel, [&](const auto& codes) {
      const auto* column = codes.column(slot.column - panel.columns.begin);
      for (Row row = 0; row < store.rows(); ++row) {
        const std::uint32_t bin = column[row] / slot.radix % slot.bins;
        if (bin != slot.common_bin) use(slot, row, bin);
      }
    });
  }
}

/// For each row of all ranks, the first row with the same bins, told by a 64-bit hash.
inline std::vector<std::size_t> first_equal_rows(const Dataset& data) {
  std::vector<std::uint64_t> hashes(data.rows());
  for_each_uncommon_bin(contents_of(data).store, [&](const Slot& slot, Row row, std::uint32_t bin) {
    hashes[row] += scramble((std::uint64_t{slot.feature} + 1) << 32 | bin);
  });
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (const std::uint64_t hash : shards_of(data).join(std::move(hashes)))
    order.emplace_back(hash, order.size());
  std::sort(order.begin(), order.end());
  std::vector<std::size_t> firsts(order.size());
  for (std::size_t i = 0, first = 0; i < order.size(); ++i) {
    if (order[i].first != order[first].first) first = i;
    firsts[order[i].second] = order[first].second;
  }
  return firsts;
}

/// -ln(part / whole), in whole units so that the order of a sum does not matter.
inline std::int64_t surprise_at(std::int64_t part, std::size_t whole) {
  const auto some = static_cast<double>(std::max<std::int64_t>(part, 1));
  return std::llround(1024 * math::log(math::quotient(static_cast<double>(whole), some)));
}

/// For each row of all ranks, the surprise at its bins if the columns were independent. The bins'
/// shares are those among the `distinct` rows, so that copies do not make themselves look common.
inline std::vector<std::int64_t> surprise_at_rows(const Dataset& data,
                                                  const std::vector<std::size_t>& firsts,
                                                  std::size_t distinct) {
  const BinStore& store = contents_of(data).store;
  const Shards shards = shards_of(data);
  const std::size_t offset = contents_of(data).row_data.place.first;
  std::vector<std::int64_t> cells(store.layout().cells);
  for_each_uncommon_bin(store, [&](const Slot& slot, Row row, std::uint32_t bin) {
    if (firsts[offset + row] == offset + row) ++cells[slot.first_cell + bin];
  });
  if (shards.are_several()) shards.peers().add_up(cells);

  // Each cell's count gives way to its surprise, less that of its feature's common bin.
  std::int64_t all_common = 0;
  for (const Slot& slot : store.layout().slots) {
    const std::span<std::int64_t> own(&cells[slot.first_cell], slot.bins);
    auto rest = static_cast<std::int64_t>(distinct);
    for (const std::int64_t count : own) rest -= count;
    const std::int64_t common = surprise_at(rest, distinct);
    for (std::int64_t& cell : own) cell = surprise_at(cell, distinct) - common;
    all_common += common;
  }
  std::vector<std::int64_t> surprises(data.rows(), all_common);
  for_each_uncommon_bin(store, [&](const Slot& slot, Row row, std::uint32_t bin) {
    surprises[row] += cells[slot.first_cell + bin];
  });
  return shards.join(std::move(surprises));
}

/// For each row of all ranks, a number that it shares with its copies alone. The numbers rise from
/// 0 in the order of their first rows.
inline std::vector<std::size_t> number_copies(const Dataset& data) {
  const std::vector<std::size_t> firsts = first_equal_rows(data);
  const std::size_t rows = firsts.size();
  std::vector<std::size_t> sizes(rows);
  for (const std::size_t first : firsts) ++sizes[first];
  const std::size_t distinct = rows - to_size(std::ranges::count(sizes, std::size_t{0}));

  std::vector<bool> has_copies(rows);
  if (distinct < rows && distinct * distinct >= 4 * rows) {
    const std::vector<std::int64_t> surprises = surprise_at_rows(data, firsts, distinct);
    const std::int64_t by_chance = surprise_at(1, 2 * rows);
    const std::span<const double> own = data.targets().column(0).labels;
    const std::vector<double> labels = shards_of(data).join(std::vector(own.begin(), own.end()));
    std::vector<bool> is_mixed(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (labels[row] != labels[firsts[row]]) is_mixed[firsts[row]] = true;
    }
    std::size_t repeats = 0;
    std::size_t mixed = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (sizes[row] < 2 || 5 * sizes[row] > rows || surprises[row] <= by_chance) continue;
      has_copies[row] = true;
      repeats += sizes[row];
      if (is_mixed[row]) mixed += sizes[row];
    }
    if (4 * mixed > repeats) has_copies.assign(rows, false);
  }

  std::vector<std::size_t> numbers(rows);
  for (std::size_t row = 0, next = 0; row < rows; ++row)
    numbers[row] = firsts[row] < row && has_copies[firsts[row]] ? numbers[firsts[row]] : next++;
  return numbers;
}

}  // namespace spinney::detail
