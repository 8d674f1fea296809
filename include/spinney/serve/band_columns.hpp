#pragma once

// Turns a block of rows into columns of one-byte bands. An axis with more bands than a byte holds
// is covered by several strips, a column each. The plain twin is `Axis::band_of`.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <tuple>
#include <vector>

#include "spinney/base/simd/lane_moves.hpp"
#include "spinney/serve/banded_forest.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney::detail {

/// The rows that are predicted together. Column c of a block starts at c * rows_in_block.
inline constexpr std::size_t rows_in_block = 512;

/// Bands are stored less 128, since AVX2 compares only signed bytes.
constexpr std::uint8_t band_byte(std::size_t band) { return static_cast<std::uint8_t>(band ^ 128); }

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

class BandColumns {
 public:
  /// Neighbouring strips share a cut, so that each band lies wholly inside one of them.
  static constexpr std::size_t strip_cuts = 255;
  static constexpr std::size_t strip_step = strip_cuts - 1;

  /// `axes` must outlive this.
  BandColumns(const Axes& axes, double absent) : axes_(&axes) {
    for (const Axis& axis : axes.all) {
      first_column_.push_back(strips_.size());
      const std::size_t absent_band = axis.band_of(absent);
      for (std::size_t first = 0; first < axis.cuts.size(); first += strip_step) {
        const auto cuts = std::span(axis.cuts).subspan(first);
        add_strip(axis, first, cuts.first(std::min(cuts.size(), strip_cuts)));
        strips_.back().absent = strips_.back().byte_of(absent_band);
      }
    }
    first_column_.push_back(strips_.size());
    std::apply([](auto&... trees) { (trees.resize(trees.size() + 32), ...); }, trees_);
  }

  [[nodiscard]] std::size_t count() const { return strips_.size(); }
  [[nodiscard]] std::size_t first_column(std::size_t axis) const { return first_column_[axis]; }

  void fill(const MatrixView& X, Range rows, Isa isa, std::uint8_t* block) const {
    if (X.sparse() != nullptr) return fill_sparse(*X.sparse(), rows, block);
    X.with_dense([&](const auto& table) { fill_dense(table, rows, isa, block); });
  }

 private:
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
      const StripSearch<Real> search{&std::get<Tree<Real>>(trees_)[strip.tree], strip.tree_size,
                                     axis.missing_magnitude<Real>(), axis.missing_key<Real>()};
      SPINNEY_KERNEL(isa, band_values<Real>)(search, values, rows.size(), block);
      block += rows_in_block;
    }
  }

  void fill_sparse(const SparseTable& table, Range rows, std::uint8_t* block) const {
    for (std::size_t c = 0; c < count(); ++c) {
      std::memset(block + c * rows_in_block, strips_[c].absent, rows_in_block);
    }
    std::array<Row, rows_in_block> wanted{};
    std::iota(wanted.begin(), wanted.end(), static_cast<Row>(rows.begin));
    const auto set_entry = [&](std::size_t i, std::size_t feature, double x) {
      for (std::size_t a = axes_->first[feature]; a < axes_->first[feature + 1]; ++a) {
        const std::size_t band = axes_->all[a].band_of(x);
        for (std::size_t c = first_column_[a]; c < first_column_[a + 1]; ++c) {
          block[c * rows_in_block + i] = strips_[c].byte_of(band);
        }
      }
    };
    table.for_each_entry(std::span(wanted).first(rows.size()), set_entry);
  }

  template <class Real>
  using Tree = std::vector<Key<Real>>;

  struct Strip {
    const Axis* axis;
    std::size_t first_cut;
    std::size_t tree;
    std::size_t tree_size;
    std::uint8_t absent = 0;

    [[nodiscard]] std::uint8_t byte_of(std::size_t band) const {
      return band_byte(std::clamp(band, first_cut, first_cut + strip_cuts) - first_cut);
    }
  };

  void add_strip(const Axis& axis, std::size_t first_cut, std::span<const std::int64_t> cuts) {
    auto& [floats, doubles] = trees_;
    const std::size_t size = std::bit_ceil(cuts.size() + 1);
    strips_.push_back({&axis, first_cut, floats.size(), size});
    floats.resize(floats.size() + size, highest_key<float>);
    doubles.resize(floats.size(), highest_key<double>);
    for (std::size_t i = 1; i <= cuts.size(); ++i) {
      const std::size_t at = strips_.back().tree + ((size + i) >> (std::countr_zero(i) + 1));
      floats[at] = floor_key<float>(from_key<double>(cuts[i - 1]));
      doubles[at] = cuts[i - 1];
    }
  }

  [[nodiscard]] bool is_tested(std::size_t feature) const {
    return axes_->first[feature] < axes_->first[feature + 1];
  }

  const Axes* axes_;
  std::vector<Strip> strips_;
  std::vector<std::size_t> first_column_;
  std::tuple<Tree<float>, Tree<double>> trees_;
};

}  // namespace spinney::detail
