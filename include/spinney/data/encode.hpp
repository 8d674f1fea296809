#pragma once

// Reads the whole table once, checks its category codes and stores its bins.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/table.hpp"
#include "spinney/data/bin_lookup.hpp"
#include "spinney/data/kept_rows.hpp"
#include "spinney/data/plan_layout.hpp"
#include "spinney/data/store_writer.hpp"

namespace spinney::detail {

class Encoder {
 public:
  Encoder(const Schema& schema, std::span<const FeatureBins> bins, const KeptRows& kept,
          Workers& workers)
      : schema_(schema), bins_(bins), kept_(kept), workers_(workers) {}

  template <class Scalar>
  BinStore encode(const DenseTable<Scalar>& table) {
    std::vector<BinLookup> lookups(table.columns);
    workers_.run_blocks(table.columns, 64, [&](Range features, std::size_t) {
      for (std::size_t j = features.begin; j < features.end; ++j)
        lookups[j] = BinLookup(bins_[j], workers_.isa());
    });
    return write_blocks(
        false, 1024,
        [&](Block& block, const Layout& layout, Range rows, std::span<const Row> input_rows) {
          block.open(rows, [](const Slot&) { return 0U; });
          const std::size_t count = rows.size();
          std::vector<double> values(round_up(count, BinLookup::padding));
          std::vector<std::uint32_t> bins(values.size());
          for (std::size_t j = 0; j < table.columns; ++j) {
            table.read_column(j, input_rows, values.data());
            if (bins_[j].categorical) check_codes({values.data(), count}, input_rows, j);
            if (layout.slot_of_feature[j] == Layout::no_slot) continue;
            lookups[j].find(values.data(), count, bins.data());
            block.fill(layout.slots[layout.slot_of_feature[j]], {bins.data(), count});
          }
        });
  }

  template <class Scalar, class Index>
  BinStore encode(const SparseTable<Scalar, Index>& table) {
    std::vector<NearZero> near_zero(table.columns);
    std::transform(bins_.begin(), bins_.end(), near_zero.begin(), NearZero::of);
    return write_blocks(
        true, table.rows_per_visit(),
        [&](Block& block, const Layout& layout, Range rows, std::span<const Row> input_rows) {
          block.open(rows, [&](const Slot& slot) { return near_zero[slot.feature].bin; });
          table.for_each_entry(input_rows, [&](std::size_t i, std::size_t j, double x) {
            const NearZero& zero = near_zero[j];
            std::uint32_t bin = zero.bin + 1;
            if (math::is_nan(x) || x <= zero.edge || x > zero.next_edge) {
              if (bins_[j].categorical) check_codes({&x, 1}, input_rows.subspan(i, 1), j);
              bin = bins_[j].bin_of(x);
            }
            if (layout.slot_of_feature[j] == Layout::no_slot) return;
            block.move(layout.slots[layout.slot_of_feature[j]], i, zero.bin, bin);
          });
        });
  }

 private:
  using Block = StoreWriter::Block;

  /// The bin of 0, and the edges of the next, which holds most entries of counts and indicators.
  struct NearZero {
    std::uint32_t bin = 0;
    double edge = 0;
    double next_edge = 0;

    static NearZero of(const FeatureBins& bins) {
      const std::uint32_t bin = bins.bin_of(0);
      const std::size_t edges = bins.edges.size();
      if (bin >= edges) return {bin};
      return {bin, bins.edges[bin], bin + 1 < edges ? bins.edges[bin + 1] : math::infinity};
    }
  };

  template <class WriteBlock>
  BinStore write_blocks(bool sparse_input, std::size_t block_rows, const WriteBlock& write_block) {
    const std::size_t rows = kept_.size();
    StoreWriter writer(LayoutPlanner(bins_, rows, sparse_input).take(), rows, block_rows);
    {
      std::vector<Block> blocks(workers_.count(), Block(writer));
      workers_.run_blocks(rows, block_rows, [&](Range range, std::size_t worker) {
        std::vector<Row> input_rows(range.size());
        for (std::size_t i = 0; i < range.size(); ++i)
          input_rows[i] = kept_.input_row(range.begin + i);
        write_block(blocks[worker], writer.layout(), range, input_rows);
        blocks[worker].close();
      });
    }
    return std::move(writer).finish(workers_);
  }

  void check_codes(std::span<const double> codes, std::span<const Row> rows,
                   std::size_t column) const {
    const std::size_t labels = schema_.features[column].categories.size();
    const auto last = labels == 0 || labels > max_category_code
                          ? max_category_code
                          : static_cast<std::int32_t>(labels - 1);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (math::is_nan(codes[i]) || is_category_code(codes[i], last)) continue;
      fail(ErrorCode::invalid_data, "row ", rows[i], ", ", describe_column(schema_, column),
           ": category ", codes[i], " must be a whole number from 0 to ", last,
           ", or NaN if it is missing or unknown");
    }
  }

  const Schema& schema_;
  std::span<const FeatureBins> bins_;
  const KeptRows& kept_;
  Workers& workers_;
};

}  // namespace spinney::detail
