#pragma once

// Turns a block of rows into columns of one-byte bands. An axis with more bands than a byte holds
// is covered by several strips, a column each. Where missing values go both ways, each strip has a
// second column, its twin, in which they are in the lowest band instead of the highest. The tests
// compare this with `Axis::band_of`, by way of the plain walk.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/banded_forest.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney::detail {

/// The rows that are predicted together. Column c of a block starts at c * rows_in_block.
inline constexpr std::size_t rows_in_block = 512;

/// The search for a value's band in one strip.
template <class Real>
struct StripSearch {
  /// A complete binary tree of the cuts: its level of n keys starts at tree[n].
  const Key<Real>* tree;
  std::size_t size;
  Key<Real> missing_magnitude;
  Key<Real> missing_key;
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/serve/band_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

template <class OnUse>
class BandColumns {
 public:
  /// Neighbouring strips share a cut, so that each band lies wholly inside one of them.
  static constexpr std::size_t strip_cuts = 255;
  static constexpr std::size_t strip_step = strip_cuts - 1;

  /// `banded` must outlive this.
  [[gnu::cold]] explicit BandColumns(const BandedForest& banded)
      : banded_(&banded), first_column_(banded.axes.size() + 1), first_twin_(first_column_.size()) {
    for (std::size_t a = 0; a < banded.axes.size(); ++a) {
      const Axis& axis = banded.axes[a];
      const std::size_t strips = ceil_div(axis.cuts.size(), strip_step);
      first_column_[a + 1] = first_column_[a] + strips;
      first_twin_[a + 1] = first_twin_[a] + (axis.missing_goes_both_ways ? strips : 0);
    }
    strips_ = std::vector<Strip>(first_column_.back());
    std::size_t keys = 0;
    for (std::size_t a = 0, c = 0; a < banded.axes.size(); ++a) {
      const Axis& axis = banded.axes[a];
      for (std::size_t first = 0; first < axis.cuts.size(); first += strip_step, ++c) {
        const std::size_t size = std::bit_ceil(std::min(axis.cuts.size() - first, strip_cuts) + 1);
        strips_[c] = {&axis, first, keys, size};
        strips_[c].absent = strips_[c].byte_of(axis.band_of(banded.forest().absent_value()));
        keys += size;
      }
    }
    constexpr std::size_t padding = 32;  // `pick` reads whole vectors
    float_keys_ = std::vector<Key<float>>(keys + padding, highest_key<float>);
    double_keys_ = std::vector<Key<double>>(keys + padding, highest_key<double>);
    for (const Strip& strip : strips_) fill_search_tree(strip);
  }

  [[nodiscard]] std::size_t count() const { return strips_.size() + first_twin_.back(); }
  [[nodiscard]] std::size_t first_column(std::size_t axis) const { return first_column_[axis]; }
  /// Only an axis on which missing values go both ways has twins.
  [[nodiscard]] std::size_t first_twin(std::size_t axis) const {
    return strips_.size() + first_twin_[axis];
  }

  /// A feature's strips are neighbouring columns.
  [[nodiscard]] Range columns_of(std::size_t feature) const {
    return {first_column_[banded_->first_axis[feature]],
            first_column_[banded_->first_axis[feature + 1]]};
  }

  /// Writes a value's byte for each of those columns, `stride` apart.
  void write_bytes(std::size_t feature, double x, std::uint8_t* out, std::size_t stride) const {
    for (std::size_t a = banded_->first_axis[feature]; a < banded_->first_axis[feature + 1]; ++a) {
      const std::size_t band = banded_->axes[a].band_of(x);
      for (std::size_t c = first_column_[a]; c < first_column_[a + 1]; ++c, out += stride)
        *out = strips_[c].byte_of(band);
    }
  }

  /// The caller will fill this feature's strips before `fill`, which must then have dense rows.
  void leave_out(std::size_t feature) {
    for (std::size_t c = columns_of(feature).begin; c < columns_of(feature).end; ++c)
      strips_[c].is_left_out = true;
  }

  void fill(const MatrixView& X, Range rows, Isa isa, std::uint8_t* block) const {
    if (X.sparse() != nullptr) {
      fill_sparse(*X.sparse(), rows, block);
    } else {
      X.with_dense([&](const auto& table) { fill_dense(table, rows, isa, block); });
    }
    if (first_twin_.back() > 0) fill_twins(rows.size(), isa, block);
  }

 private:
  void fill_twins(std::size_t rows, Isa isa, std::uint8_t* block) const {
    std::uint8_t* twin = block + strips_.size() * rows_in_block;
    for (std::size_t a = 0; a < banded_->axes.size(); ++a) {
      if (first_twin_[a] == first_twin_[a + 1]) continue;
      const std::size_t last = first_column_[a + 1] - 1;
      const std::uint8_t missing = strips_[last].byte_of(banded_->axes[a].cuts.size());
      for (std::size_t c = first_column_[a]; c <= last; ++c, twin += rows_in_block) {
        const auto lower_missing = SPINNEY_KERNEL(isa, lower_missing);
        lower_missing(block + c * rows_in_block, block + last * rows_in_block, missing, rows, twin);
      }
    }
  }

  template <class Real>
  void fill_dense(DenseTable<Real> table, Range rows, Isa isa, std::uint8_t* block) const {
    constexpr std::size_t stride = rows_in_block + 16;
    alignas(64) std::array<Real, 64 / sizeof(Real) * stride> columns;
    // The search reads past the last row.
    if (rows.size() < rows_in_block) columns.fill(0);
    std::array<Row, rows_in_block> wanted;
    std::iota(wanted.begin(), wanted.end(), 0);
    table.data = table.address(rows.begin, 0);
    // A block of narrow rows stays in cache, so its columns can be read one by one.
    const std::size_t together = table.columns > 32 ? table.columns_together() : 1;
    constexpr int to_second_level_cache = 2;
    Range held;
    std::size_t fetched = 0;
    for (const Strip& strip : strips_) {
      std::uint8_t* const bytes = std::exchange(block, block + rows_in_block);
      if (strip.is_left_out) continue;
      const Axis& axis = *strip.axis;
      if (axis.feature < held.begin || axis.feature >= held.end) {
        held = {axis.feature, std::min(table.columns, axis.feature + together)};
        while (!is_tested(held.end - 1)) --held.end;
        table.read(std::span(wanted).first(rows.size()), held, columns.data(), stride);
        fetched = 0;
      }
      // The next columns come from memory while these are searched, a share with each.
      if (together > 1 && held.end < table.columns) {
        const std::size_t column = std::min(table.columns, held.end + together) - 1;
        const std::size_t due = rows.size() * (axis.feature + 1 - held.begin) / held.size();
        for (; fetched < due; ++fetched) {
          __builtin_prefetch(table.address(fetched, column), 0, to_second_level_cache);
        }
      }
      const Real* values = &columns[(axis.feature - held.begin) * stride];
      const StripSearch<Real> search{search_trees<Real>() + strip.tree, strip.tree_size,
                                     axis.missing_magnitude<Real>(), axis.missing_key<Real>()};
      SPINNEY_KERNEL(isa, band_values<Real>)(search, values, rows.size(), bytes);
    }
  }

  void fill_sparse(const SparseTable& table, Range rows, std::uint8_t* block) const {
    for (std::size_t c = 0; c < strips_.size(); ++c) {
      std::memset(block + c * rows_in_block, strips_[c].absent, rows_in_block);
    }
    std::array<Row, rows_in_block> wanted{};
    std::iota(wanted.begin(), wanted.end(), static_cast<Row>(rows.begin));
    const auto set_entry = [&](std::size_t i, std::size_t feature, double x) {
      write_bytes(feature, x, block + columns_of(feature).begin * rows_in_block + i, rows_in_block);
    };
    table.for_each_entry(std::span(wanted).first(rows.size()), set_entry);
  }

  struct Strip {
    const Axis* axis;
    std::size_t first_cut;
    std::size_t tree;
    std::size_t tree_size;
    std::uint8_t absent = 0;
    bool is_left_out = false;

    [[nodiscard]] std::uint8_t byte_of(std::size_t band) const {
      return band_byte(std::clamp(band, first_cut, first_cut + strip_cuts) - first_cut);
    }
  };

  void fill_search_tree(const Strip& strip) {
    const std::int64_t* const cuts = &strip.axis->cuts[strip.first_cut];
    const std::size_t count = std::min(strip.axis->cuts.size() - strip.first_cut, strip_cuts);
    for (std::size_t i = 1; i <= count; ++i) {
      const std::size_t at = strip.tree + ((strip.tree_size + i) >> (std::countr_zero(i) + 1));
      float_keys_[at] = floor_key<float>(from_key<double>(cuts[i - 1]));
      double_keys_[at] = cuts[i - 1];
    }
  }

  template <class Real>
  [[nodiscard]] const Key<Real>* search_trees() const {
    if constexpr (sizeof(Real) == 4) {
      return float_keys_.data();
    } else {
      return double_keys_.data();
    }
  }

  [[nodiscard]] bool is_tested(std::size_t feature) const {
    return banded_->first_axis[feature] < banded_->first_axis[feature + 1];
  }

  const BandedForest* banded_;
  std::vector<Strip> strips_;
  /// These two are by axis, with one more for the end.
  std::vector<std::size_t> first_column_;
  std::vector<std::size_t> first_twin_;
  std::vector<Key<float>> float_keys_;
  std::vector<Key<double>> double_keys_;
};

}  // namespace spinney::detail
