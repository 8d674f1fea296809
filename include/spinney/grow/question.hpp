#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "spinney/data/dataset.hpp"
#include "spinney/tree/tree.hpp"

namespace spinney::detail {

/// A tree's node, put to the stored bins. It is made from the node as saved, so training and
/// prediction cannot send a row different ways.
class Question {
 public:
  /// One worker's scratch space.
  struct alignas(64) Scratch {
    std::vector<Row> right;
    std::vector<std::uint8_t> marks;  // zeros between uses
  };

  void ask(const Dataset& data, const Tree& tree, const Node& node) {
    store_ = &data.store();
    slot_ = &store_->layout().slots[store_->layout().slot_of_feature[node.feature]];
    panel_ = &store_->layout().panels[slot_->panel];
    const FeatureBins& bins = data.bins()[node.feature];
    bin_goes_left_.assign(bins.size(), 0);
    if (node.categorical) {
      for (const std::int32_t code : tree.left_categories(node)) bin_goes_left_[bins.bin_of(code)] = 1;
    } else {
      std::fill_n(bin_goes_left_.begin(), bins.bin_of(node.threshold) + 1, 1);
      if (bins.has_missing) bin_goes_left_.back() = node.missing_left ? 1 : 0;
    }
    if (panel_->storage != Storage::lists) spread_over_codes();
  }

  /// Moves the rows that go left to the front, and returns their number. Both sides keep their
  /// rising order.
  std::size_t divide(std::span<Row> rows, Scratch& scratch) const {
    if (rows.empty()) return 0;
    if (scratch.right.size() < rows.size()) scratch.right.resize(rows.size());
    if (panel_->storage == Storage::lists) return divide_by_lists(rows, scratch);
    return store_->with_codes(slot_->panel, [&](const auto& codes) {
      const auto* column = codes.column(slot_->column - panel_->columns.begin);
      const std::uint8_t* goes_left = code_goes_left_.data();
      return divide_by(rows, scratch.right.data(), [=](Row row) { return goes_left[column[row]]; });
    });
  }

  /// The feature's column if it is one of bytes, and otherwise null.
  [[nodiscard]] const std::uint8_t* byte_column() const {
    if (panel_->storage != Storage::bytes) return nullptr;
    return store_->byte_codes(slot_->panel).column(slot_->column - panel_->columns.begin);
  }

  /// 1 or 0 for each code of the feature's column.
  [[nodiscard]] std::span<const std::uint8_t> code_goes_left() const { return code_goes_left_; }

 private:
  void spread_over_codes() {
    code_goes_left_.resize(store_->layout().columns[slot_->column].codes);
    std::uint8_t* next = code_goes_left_.data();
    const std::size_t period = std::size_t{slot_->bins} * slot_->radix;
    if (slot_->radix == 1) {
      std::copy(bin_goes_left_.begin(), bin_goes_left_.end(), next);
    } else {
      for (const std::uint8_t side : bin_goes_left_) next = std::fill_n(next, slot_->radix, side);
    }
    for (std::size_t at = period; at < code_goes_left_.size(); at += period) {
      std::copy_n(code_goes_left_.data(), period, &code_goes_left_[at]);
    }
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
    std::copy_n(right, rows.size() - lefts, data + lefts);
    return lefts;
  }

  /// Marks the rows that part from the common bin, divides by the marks, and wipes them.
  std::size_t divide_by_lists(std::span<Row> rows, Scratch& scratch) const {
    const Row first = rows.front();
    const Row last = rows.back();
    if (scratch.marks.size() <= last - first) scratch.marks.resize(last - first + 1);
    std::uint8_t* marks = scratch.marks.data();
    const std::uint8_t common_side = bin_goes_left_[slot_->common_bin];
    const Groups<Row>& rows_of_cell = store_->lists(slot_->panel).rows_of_cell;
    for (std::size_t bin = 0; bin < slot_->bins; ++bin) {
      if (bin_goes_left_[bin] == common_side) continue;
      const auto listed = rows_of_cell[slot_->first_cell - panel_->cells.begin + bin];
      for (auto row = std::lower_bound(listed.begin(), listed.end(), first);
           row != listed.end() && *row <= last; ++row) {
        marks[*row - first] = 1;
      }
    }
    const std::size_t lefts = divide_by(rows, scratch.right.data(),
                                        [=](Row row) { return marks[row - first] ^ common_side; });
    std::fill_n(marks, last - first + 1, 0);
    return lefts;
  }

  const BinStore* store_ = nullptr;
  const Slot* slot_ = nullptr;
  const Panel* panel_ = nullptr;
  std::vector<std::uint8_t> bin_goes_left_;
  std::vector<std::uint8_t> code_goes_left_;
};

}  // namespace spinney::detail
