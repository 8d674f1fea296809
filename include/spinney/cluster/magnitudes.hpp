#pragma once

// The sums of |g| and of h, which set a tree's fixed-point scale.
//
// They are summed chunk by chunk, as one process does. Chunks are cut by the rows' numbers over all
// ranks, so the shards cannot change a bit.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/cluster/transport.hpp"
#include "spinney/core/grow/row_gradients.hpp"

namespace spinney::detail {

/// For each output, over all ranks. A rank sums the chunks that it holds whole. The rows that are
/// left at the ends of the shards join up into whole chunks, which the first rank sums.
inline std::vector<Magnitudes> magnitudes_over_shards(
    std::span<const std::span<const RowGradient>> outputs, std::size_t first_row,
    std::size_t chunk_rows, Transport& transport, Workers& workers) {
  const Shards shards(&transport);
  const std::size_t rows = outputs[0].size();
  const std::size_t head = std::min(rows, round_up(first_row, chunk_rows) - first_row);
  const std::size_t whole = (rows - head) / chunk_rows * chunk_rows;
  ByteWriter ends;
  for (const std::span<const RowGradient> own : outputs) {
    ends.text(
        std::string(as_message(own.first(head))).append(as_message(own.subspan(head + whole))));
  }
  std::vector<std::string> out(shards.count());
  out[0] = std::move(ends.bytes);
  std::vector<std::vector<RowGradient>> joined(outputs.size());
  std::string bytes;
  for (const std::string& in : transport.exchange(Topic::values, out)) {
    ByteReader reader(in);
    for (std::size_t k = 0; !reader.at_end(); ++k) {
      reader.text(bytes);
      append_message(joined[k], bytes);
    }
  }

  std::vector<ExactSum> sums(2 * outputs.size());
  workers.run(outputs.size(), [&](std::size_t k, std::size_t) {
    for (const auto all :
         {outputs[k].subspan(head, whole), std::span<const RowGradient>(joined[k])}) {
      for (std::size_t first = 0; first < all.size(); first += chunk_rows) {
        const auto chunk = all.subspan(first, std::min(chunk_rows, all.size() - first));
        add_magnitudes(sum_magnitudes(workers.isa(), chunk), &sums[2 * k]);
      }
    }
  });
  shards.add_up(sums);
  std::vector<Magnitudes> totals(outputs.size());
  for (std::size_t k = 0; k < totals.size(); ++k)
    totals[k] = {sums[2 * k].value(), sums[2 * k + 1].value()};
  return totals;
}

}  // namespace spinney::detail
