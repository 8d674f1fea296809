#pragma once

// Reads the whole table once, checks its category codes and stores its bins.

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
      for (std::size_t j = features.begin; j < features.end; ++j) lookups[j] = BinLookup(bins_[j]);
    });
    return write_blocks(false, 1024, [&](Block& block, const Layout& layout, Range rows,
                                         std::span<const Row> input_rows) {
      block.open(rows, [](const Slot&) { return 0U; });
      std::vector<double> values(rows.size());
      std::vector<std::uint16_t> bins(rows.size());
      for (std::size_t j = 0; j < table.columns; ++j) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = table(input_rows[i], j);
        if (bins_[j].categorical) {
          for (std::size_t i = 0; i < values.size(); ++i) check_code(values[i], input_rows[i], j);
        }
        if (layout.slot_of_feature[j] == Layout::no_slot) continue;
        lookups[j].find(values, bins.data());
        block.fill(layout.slots[layout.slot_of_feature[j]], bins);
      }
    });
  }

  template <class Scalar, class Index>
  BinStore encode(const SparseTable<Scalar, Index>& table) {
    std::vector<std::uint32_t> zero_bins(table.columns);
    for (std::size_t j = 0; j < table.columns; ++j) zero_bins[j] = bins_[j].bin_of(0);
    return write_blocks(true, table.rows_per_visit(), [&](Block& block, const Layout& layout,
                                                          Range rows, std::span<const Row> input_rows) {
      block.open(rows, [&](const Slot& slot) { return zero_bins[slot.feature]; });
      table.for_each_entry(input_rows, [&](std::size_t i, std::size_t j, double x) {
        if (bins_[j].categorical) check_code(x, input_rows[i], j);
        if (layout.slot_of_feature[j] == Layout::no_slot) return;
        block.move(layout.slots[layout.slot_of_feature[j]], i, zero_bins[j], bins_[j].bin_of(x));
      });
    });
  }

 private:
  using Block = StoreWriter::Block;

  template <class WriteBlock>
  BinStore write_blocks(bool sparse_input, std::size_t block_rows, const WriteBlock& write_block) {
    const std::size_t rows = kept_.size();
    StoreWriter writer(LayoutPlanner(bins_, rows, sparse_input).take(), rows, block_rows);
    {
      std::vector<Block> blocks(workers_.count(), Block(writer));
      workers_.run_blocks(rows, block_rows, [&](Range range, std::size_t worker) {
        std::vector<Row> input_rows(range.size());
        for (std::size_t i = 0; i < range.size(); ++i) input_rows[i] = kept_.input_row(range.begin + i);
        write_block(blocks[worker], writer.layout(), range, input_rows);
        blocks[worker].close();
      });
    }
    return std::move(writer).finish(workers_);
  }

  void check_code(double x, Row row, std::size_t column) const {
    if (math::is_nan(x)) return;
    const std::size_t labels = schema_.features[column].categories.size();
    const std::size_t last = labels > 0 ? labels - 1 : max_category_code;
    if (is_category_code(x) && x <= static_cast<double>(last)) return;
    fail(ErrorCode::invalid_data, "row ", row, ", ", describe_column(schema_, column), ": category ",
         x, " must be a whole number from 0 to ", last, ", or NaN if it is missing or unknown");
  }

  const Schema& schema_;
  std::span<const FeatureBins> bins_;
  const KeptRows& kept_;
  Workers& workers_;
};

}  // namespace spinney::detail
