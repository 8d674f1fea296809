#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/core/bins/binned_rows.hpp"
#include "spinney/core/grow/route.hpp"
#include "spinney/core/grow/split_finder.hpp"
#include "spinney/model/tree.hpp"

namespace spinney::detail {

/// A split's question, put to the stored bins.
class BinnedNode {
 public:
  /// One worker's scratch space.
  struct alignas(64) Scratch {
    std::vector<Row> right;
    std::vector<std::uint32_t> marks;

    void make_room(std::size_t rows) {
      constexpr std::size_t spare = 32;
      if (right.size() >= rows + spare) return;
      marks.resize(std::bit_ceil(rows) / 32 + spare);
      right.resize(std::bit_ceil(rows) + spare);
    }
  };

  void ask(const BinnedRows& data, const Tree& tree, const Node& node) {
    const FeatureBins& bins = data.bins[node.feature];
    open(data, node.feature);
    if (node.categorical) {
      for (const std::int32_t code : tree.left_categories(node))
        bin_goes_left_[bins.bin_of(code)] = 1;
    } else {
      std::fill_n(bin_goes_left_.begin(), bins.bin_of(node.threshold) + 1, 1);
      if (bins.has_missing) bin_goes_left_.back() = tree.goes_left(node, math::nan) ? 1 : 0;
    }
    spread_over_codes();
  }

  void ask(const BinnedRows& data, std::size_t feature, const Split& split) {
    open(data, feature);
    if (slot_->categorical) {
      for (const std::size_t bin : split.left_bins) bin_goes_left_[bin] = 1;
    } else {
      std::fill_n(bin_goes_left_.begin(), split.last_left_bin + 1, 1);
      if (slot_->has_missing) bin_goes_left_.back() = split.missing_left ? 1 : 0;
    }
    spread_over_codes();
  }

  /// Moves the rows that go left to the front, and returns their number. Both sides keep their
  /// rising order.
  std::size_t divide(std::span<Row> rows, Isa isa, Scratch& scratch) const {
    if (rows.empty()) return 0;
    const Range span{rows.front(), rows.back() + std::size_t{1}};
    scratch.make_room(span.size());
    std::uint32_t* marks = scratch.marks.data();
    Row* right = scratch.right.data();
    const bool use_vectors = isa != Isa::portable && span.size() <= 8 * rows.size();

    std::size_t lefts = 0;
    if (panel_->storage == Storage::lists || (use_vectors && panel_->storage == Storage::bytes)) {
      if (panel_->storage == Storage::lists) {
        mark_from_lists(span, marks);
      } else {
        SPINNEY_KERNEL(isa, mark_codes)
        (left_codes_, byte_column() + span.begin, span.size(), marks);
      }
      lefts = use_vectors ? SPINNEY_KERNEL(isa, divide_by_marks)(rows, marks, right)
                          : divide_by(rows, right,
                                      [=](Row row) { return is_marked(marks, row - span.begin); });
    } else {
      lefts = store_->with_codes(slot_->panel, [&]<class Code>(const Codes<Code>& codes) {
        const Code* column = codes.column(slot_->column - panel_->columns.begin);
        const std::uint8_t* goes_left = code_goes_left_.data();
        if (isa != Isa::portable)
          return SPINNEY_KERNEL(isa, divide_by_codes<Code>)(rows, column, goes_left, right);
        return divide_by(rows, right, [=](Row row) { return goes_left[column[row]]; });
      });
    }
    std::copy_n(right, rows.size() - lefts, rows.data() + lefts);
    return lefts;
  }

  /// The feature's column if it is one of bytes, and otherwise null.
  [[nodiscard]] const std::uint8_t* byte_column() const {
    if (panel_->storage != Storage::bytes) return nullptr;
    return store_->byte_codes(slot_->panel).column(slot_->column - panel_->columns.begin);
  }

  /// The codes that go right, if they are all neighbours; otherwise none.
  [[nodiscard]] Range right_run() const {
    if (slot_->radix * slot_->bins != store_->layout().columns[slot_->column].codes) return {};
    const auto first = std::ranges::find(bin_goes_left_, 0);
    const auto last = std::find(first, bin_goes_left_.end(), 1);
    if (std::find(last, bin_goes_left_.end(), 0) != bin_goes_left_.end()) return {};
    return {slot_->radix * to_size(first - bin_goes_left_.begin()),
            slot_->radix * to_size(last - bin_goes_left_.begin())};
  }

  /// The codes that go left, if the column is one of bytes.
  [[nodiscard]] const CodeSet& left_codes() const { return left_codes_; }

 private:
  void open(const BinnedRows& data, std::size_t feature) {
    store_ = &data.store;
    slot_ = &data.layout().slots[data.layout().slot_of_feature[feature]];
    panel_ = &data.layout().panels[slot_->panel];
    bin_goes_left_.assign(slot_->bins, 0);
  }

  /// A code's side is that of the feature's bin, code / radix mod bins.
  void spread_over_codes() {
    if (panel_->storage == Storage::lists) return;
    const std::size_t codes = store_->layout().columns[slot_->column].codes;
    code_goes_left_.resize(std::max<std::size_t>(codes, 256));
    std::uint8_t* sides = code_goes_left_.data();
    if (slot_->radix == 1) {
      std::copy(bin_goes_left_.begin(), bin_goes_left_.end(), sides);
    } else {
      std::uint8_t* next = sides;
      for (const std::uint8_t side : bin_goes_left_) next = std::fill_n(next, slot_->radix, side);
    }
    for (std::size_t done = std::size_t{slot_->bins} * slot_->radix; done < codes; done *= 2) {
      std::copy_n(sides, std::min(done, codes - done), sides + done);
    }
    left_codes_ = CodeSet::of(std::span(code_goes_left_).first<256>());
  }

  /// Writes each row to both sides and advances one, since a branch would be mispredicted.
  template <class GoesLeft>
  static std::size_t divide_by(std::span<Row> rows, Row* right, const GoesLeft goes_left) {
    Row* const data = rows.data();
    const std::size_t count = rows.size();
    std::size_t lefts = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const Row row = data[i];
      const std::size_t left = goes_left(row);
      data[lefts] = row;
      right[i - lefts] = row;
      lefts += left;
    }
    return lefts;
  }

  /// Marks all rows with the common bin's side, and flips the listed rows that part from it.
  void mark_from_lists(Range span, std::uint32_t* marks) const {
    const std::uint8_t common_side = bin_goes_left_[slot_->common_bin];
    std::fill_n(marks, ceil_div(span.size(), 32), common_side == 1 ? ~0U : 0U);
    const PackedLists<Row>& rows_of_cell = store_->lists(slot_->panel).rows_of_cell;
    for (std::size_t bin = 0; bin < slot_->bins; ++bin) {
      if (bin_goes_left_[bin] == common_side) continue;
      const auto listed = rows_of_cell[slot_->first_cell - panel_->cells.begin + bin];
      for (auto row = std::lower_bound(listed.begin(), listed.end(), span.begin);
           row != listed.end() && *row < span.end; ++row) {
        const std::size_t bit = *row - span.begin;
        marks[bit / 32] ^= 1U << bit % 32;
      }
    }
  }

  const BinStore* store_ = nullptr;
  const Slot* slot_ = nullptr;
  const Panel* panel_ = nullptr;
  std::vector<std::uint8_t> bin_goes_left_;
  std::vector<std::uint8_t> code_goes_left_;
  CodeSet left_codes_;
};

}  // namespace spinney::detail
