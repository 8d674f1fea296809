#pragma once

// The sums of |g| and of h, which set a tree's fixed-point scale.
//
// Each chunk of rows is summed in floating point, in a fixed way, and the chunks are summed
// exactly. Chunks are cut by the rows' numbers over all ranks, so the shards cannot change a bit.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/core/workers.hpp"
#include "spinney/data/row_facts.hpp"
#include "spinney/grow/row_gradients.hpp"

namespace spinney::detail {

/// Adds to the two sums at `sums`.
inline void add_magnitudes(const Magnitudes& term, ExactSum* sums) {
  sums[0].add(term.gradient);
  sums[1].add(term.hessian);
}

/// For each output, over all ranks. A rank sums the chunks that it holds whole. The rows that are
/// left at the ends of the shards join up into whole chunks, which the first rank sums.
inline std::vector<Magnitudes> magnitudes_over_ranks(
    std::span<const std::span<const RowGradient>> outputs, std::size_t chunk_rows,
    const RowFacts& facts, Workers& workers) {
  const std::size_t rows = facts.kept.size();
  const std::size_t head =
      std::min(rows, round_up(facts.place.first, chunk_rows) - facts.place.first);
  const std::size_t whole = (rows - head) / chunk_rows * chunk_rows;
  ByteWriter ends;
  for (const std::span<const RowGradient> own : outputs) {
    ends.text(
        std::string(as_message(own.first(head))).append(as_message(own.subspan(head + whole))));
  }
  std::vector<std::string> out(facts.ranks.count());
  out[0] = std::move(ends.bytes);
  std::vector<std::vector<RowGradient>> joined(outputs.size());
  std::string bytes;
  for (const std::string& in : facts.ranks.exchange(Topic::values, out)) {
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
  facts.ranks.add_up(sums);
  std::vector<Magnitudes> totals(outputs.size());
  for (std::size_t k = 0; k < totals.size(); ++k)
    totals[k] = {sums[2 * k].value(), sums[2 * k + 1].value()};
  return totals;
}

}  // namespace spinney::detail
