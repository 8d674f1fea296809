#pragma once

// Of n ranks, each chooses the bins of every nth feature, from all the ranks' sampled values.

#include <string>
#include <utility>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/cluster/transport.hpp"
#include "spinney/core/bins/column_sample.hpp"

namespace spinney::detail {

inline std::uint64_t digest_of(const BinRules& rules) {
  Digest digest;
  digest.add(rules.limits.max_bins, rules.limits.min_rows, math::is_nan(rules.absent),
             rules.schema.class_labels);
  for (const Feature& f : rules.schema.features) digest.add(f.name, f.categorical, f.categories);
  return digest.add(rules.limits.bins_learnable_categories).value;
}

/// Afterwards a rank holds all ranks' values of its own features, and none of the others.
inline void send_to_choosers(std::vector<std::vector<double>>& values, Transport& transport) {
  const Shards shards(&transport);
  std::vector<std::string> out(shards.count());
  for (std::size_t rank = 0; rank < shards.count(); ++rank) {
    ByteWriter writer;
    for (std::size_t j = rank; j < values.size(); j += shards.count()) {
      writer.text(as_message<double>(std::exchange(values[j], {})));
    }
    out[rank] = std::move(writer.bytes);
  }
  std::string bytes;
  for (const std::string& in : transport.exchange(Topic::bins, out)) {
    ByteReader reader(in);
    for (std::size_t j = shards.own(); j < values.size(); j += shards.count()) {
      reader.text(bytes);
      append_message(values[j], bytes);
    }
  }
}

inline void share_bins(std::vector<FeatureBins>& bins, Transport& transport) {
  const Shards shards(&transport);
  const auto transfer = [&](auto& io, std::size_t rank) {
    const auto number = [&](auto& value) { io.fields(value); };
    for (std::size_t j = rank; j < bins.size(); j += shards.count()) {
      auto& [categorical, has_missing, edges, codes, common, lacks_rows, unbinned, has_other] =
          bins[j];
      io.fields(categorical, has_missing, common.bin, common.rest, lacks_rows, unbinned, has_other);
      io.list(edges, number);
      io.list(codes, number);
    }
  };
  ByteWriter own;
  transfer(own, shards.own());
  const std::vector<std::string> all = transport.gather(Topic::bins, own.bytes);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    ByteReader reader(all[rank]);
    if (rank != shards.own()) transfer(reader, rank);
  }
}

inline std::vector<FeatureBins> bins_over_shards(ColumnSample sample, const BinRules& rules,
                                                 Transport& transport, Workers& workers) {
  const Shards shards(&transport);
  shards.require_same(digest_of(rules), "the dataset's options, names or categories");
  const std::size_t rows = shards.sum(sample.rows());
  auto values = std::move(sample).take_values(rules.schema.features.size());
  send_to_choosers(values, transport);
  std::vector<FeatureBins> bins =
      bins_from_sample(std::move(values), rows, rules, workers, shards.own(), shards.count());
  share_bins(bins, transport);
  return bins;
}

}  // namespace spinney::detail
