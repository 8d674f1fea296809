#pragma once

// Reads the whole table once, checks its category codes and stores its bins.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/bins/bin_lookup.hpp"
#include "spinney/core/bins/kept_rows.hpp"
#include "spinney/core/bins/store_writer.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney::detail {

class Encoder {
 public:
  /// `absent` is the value of the entries that sparse input leaves out.
  Encoder(const Schema& schema, std::span<const FeatureBins> bins, const KeptRows& kept,
          double absent, Layout layout, Workers& workers)
      : schema_(schema),
        bins_(bins),
        kept_(kept),
        absent_(absent),
        workers_(workers),
        writer_(std::move(layout), kept.size()) {}

  /// The next rows of the input, from row `first`.
  void add(const MatrixView& X, std::size_t first) {
    X.sparse() != nullptr ? add_sparse(*X.sparse(), first) : add_dense(X, first);
  }

  BinStore finish() && { return std::move(writer_).finish(workers_); }

 private:
  using Block = StoreWriter::Block;

  /// The bin of absent entries, and the edges of the next, which holds most entries of counts and
  /// indicators.
  struct AbsentBin {
    std::uint32_t bin = 0;
    double edge = 0;
    double next_edge = 0;

    static AbsentBin of(const FeatureBins& bins, double absent) {
      const std::uint32_t bin = bins.bin_of(absent);
      const std::size_t edges = bins.edges.size();
      if (bin >= edges) return {bin};
      return {bin, bins.edges[bin], bin + 1 < edges ? bins.edges[bin + 1] : math::infinity};
    }
  };

  void add_dense(const MatrixView& X, std::size_t first) {
    if (lookups_.empty()) make_lookups();
    const Layout& layout = writer_.layout();
    write({first, first + X.rows()}, 1024, [&](Block& block, std::span<const Row> rows) {
      block.start_in([](const Slot&) { return 0U; });
      std::size_t together = 1;
      X.with_dense([&](const auto& table) { together = table.columns_together(); });
      const std::size_t stride = round_up(rows.size(), BinLookup::padding) + BinLookup::padding;
      Buffer<double> columns(together * stride);
      for (std::size_t j = 0; j < together; ++j)
        std::fill(&columns[j * stride + rows.size()], &columns[(j + 1) * stride], 0);
      Buffer<std::uint32_t> bins(stride);
      for (std::size_t j = 0; j < X.columns(); ++j) {
        if (j % together == 0)
          X.read(rows, {j, std::min(j + together, X.columns())}, absent_, columns.data(), stride);
        const double* values = &columns[j % together * stride];
        const std::span own(values, rows.size());
        if (bins_[j].categorical &&
            !as_whole_numbers(workers_.isa(), own, code_count(j), bins.data()))
          check_codes(own, first, rows, j);
        if (layout.slot_of_feature[j] == Layout::no_slot) continue;
        lookups_[j].find(values, rows.size(), bins.data());
        block.fill(layout.slots[layout.slot_of_feature[j]], {bins.data(), rows.size()});
      }
    });
  }

  void add_sparse(const SparseTable& table, std::size_t first) {
    for (std::size_t j = absent_bins_.size(); j < bins_.size(); ++j) {
      absent_bins_.push_back(AbsentBin::of(bins_[j], absent_));
    }
    const Layout& layout = writer_.layout();
    const auto write_block = [&](Block& block, std::span<const Row> rows) {
      block.start_in([&](const Slot& slot) { return absent_bins_[slot.feature].bin; });
      table.for_each_entry(rows, [&](std::size_t i, std::size_t j, double x) {
        const AbsentBin& absent = absent_bins_[j];
        std::uint32_t bin = absent.bin + 1;
        if (math::is_nan(x) || x <= absent.edge || x > absent.next_edge) {
          if (bins_[j].categorical) check_codes({&x, 1}, first, rows.subspan(i, 1), j);
          bin = bins_[j].bin_of(x);
        }
        if (layout.slot_of_feature[j] == Layout::no_slot) return;
        block.move(layout.slots[layout.slot_of_feature[j]], i, absent.bin, bin);
      });
    };
    write({first, first + table.rows}, table.rows_per_visit(), write_block);
  }

  void make_lookups() {
    lookups_.resize(bins_.size());
    workers_.run_blocks(bins_.size(), 64, [&](Range features, std::size_t) {
      for (std::size_t j = features.begin; j < features.end; ++j)
        lookups_[j] = BinLookup(bins_[j], workers_.isa());
    });
  }

  /// Calls `write_block(block, rows)` for the kept rows of `input`, counted from its first.
  template <class WriteBlock>
  void write(Range input, std::size_t block_rows, const WriteBlock& write_block) {
    writer_.write(kept_.within(input), block_rows, workers_, [&](Block& block, Range range) {
      std::vector<Row> rows(range.size());
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = kept_.input_row(range.begin + i) - static_cast<Row>(input.begin);
      }
      write_block(block, rows);
    });
  }

  [[nodiscard]] std::uint32_t code_count(std::size_t column) const {
    const std::size_t labels = schema_.features[column].categories.size();
    return static_cast<std::uint32_t>(
        labels == 0 || labels > max_category_code ? std::size_t{max_category_code} + 1 : labels);
  }

  void check_codes(std::span<const double> codes, std::size_t first, std::span<const Row> rows,
                   std::size_t column) const {
    const auto last = static_cast<std::int32_t>(code_count(column) - 1);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (math::is_nan(codes[i]) || is_category_code(codes[i], last)) continue;
      fail(ErrorCode::invalid_data, "row ", first + rows[i], ", ", describe_column(schema_, column),
           ": category ", codes[i], " must be a whole number from 0 to ", last,
           ", or NaN if it is missing or unknown");
    }
  }

  const Schema& schema_;
  std::span<const FeatureBins> bins_;
  const KeptRows& kept_;
  double absent_;
  Workers& workers_;
  StoreWriter writer_;
  std::vector<BinLookup> lookups_;
  std::vector<AbsentBin> absent_bins_;
};

}  // namespace spinney::detail
