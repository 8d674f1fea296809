#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/range.hpp"
#include "spinney/base/simd/simd.hpp"
#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/bins/whole_numbers.hpp"

namespace spinney::detail {

/// The square of x is (x - origin) * scale, rounded down and held within [0, last].
struct Grid {
  double origin = 0;
  double scale = 1;
  double last = 0;
};

}  // namespace spinney::detail

#define SPINNEY_KERNELS "spinney/core/bins/grid_kernels.inl"
#include "spinney/base/simd/for_each_isa.inl"

namespace spinney::detail {

/// Finds the bins of many values of one feature. The plain twin is `FeatureBins::bin_of`.
///
/// A uniform grid over the edges gives the first edge that a value could pass, and a short search
/// finishes. The square never falls as x rises, so its rounding cannot change a bin.
class BinLookup {
 public:
  /// Arrays given to `find` have room for a multiple of this.
  static constexpr std::size_t padding = 8;

  BinLookup() = default;
  BinLookup(const FeatureBins& bins, Isa isa) : bins_(&bins), isa_(isa), edges_(bins.edges) {
    // A code is the only whole number between two edges, so odd bins of these edges are codes.
    for (const std::int32_t code : bins.codes)
      edges_.insert(edges_.end(), {code - 0.5, code + 0.25});
    const std::size_t count = edges_.size();
    grid_ = grid_over(edges_);
    std::vector<std::uint32_t> squares(round_up(count, padding));
    edges_.resize(squares.size(), math::infinity);
    SPINNEY_KERNEL(isa, find_squares)(grid_, edges_.data(), count, squares.data());

    first_edge_.resize(static_cast<std::size_t>(grid_.last) + 1);
    for (std::size_t e = 0; e < count; ++e) ++first_edge_[squares[e]];
    first_step_ = std::bit_floor(std::max(1U, std::ranges::max(first_edge_)));
    std::uint32_t total = 0;
    for (std::uint32_t& edges : first_edge_) total += std::exchange(edges, total);
    edges_.resize(count + 2 * std::size_t{first_step_}, math::infinity);
    list_small_numbers(count);
  }

  /// A categorical feature's values must be whole numbers or NaN.
  void find(const double* values, std::size_t count, std::uint32_t* out) const {
    if (!of_number_.empty() && find_small_numbers(values, count, out)) return;
    const bool any_nan = SPINNEY_KERNEL(isa_, find_squares)(grid_, values, count, out);
    // One halving for all values at a time, so that no load waits for another.
    const std::uint32_t* first_edge = first_edge_.data();
    halve(values, count, first_step_, out,
          [first_edge](std::uint32_t square) { return first_edge[square]; });
    for (std::uint32_t step = first_step_ / 2; step > 0; step /= 2) {
      halve(values, count, step, out, [](std::uint32_t edge) { return edge; });
    }
    if (bins_->categorical) {
      const std::uint32_t other = bins_->value_bins();
      for (std::size_t i = 0; i < count; ++i) out[i] = out[i] % 2 == 1 ? out[i] / 2 : other;
    }
    if (!any_nan) return;
    const std::uint32_t nan_bin = bins_->bin_of(math::nan);
    for (std::size_t i = 0; i < count; ++i) {
      out[i] += (nan_bin - out[i]) * static_cast<std::uint32_t>(math::is_nan(values[i]));
    }
  }

 private:
  /// Where the edges seem to lie between small whole numbers, a short list can stand for them.
  void list_small_numbers(std::size_t edges) {
    const double most = bins_->categorical ? modest_numbers : small_numbers;
    if (edges == 0 || edges_[0] < -1 || edges_[edges - 1] >= most - 1) return;
    const auto top = static_cast<std::size_t>(edges_[edges - 1] + 1);
    if (!bins_->categorical && edges > top) return;
    std::vector<double> numbers(round_up(top + 1, padding));
    std::iota(numbers.begin(), numbers.end(), 0.0);
    std::vector<std::uint32_t> bins(numbers.size());
    find(numbers.data(), numbers.size(), bins.data());
    of_number_.assign(bins.begin(), bins.end());
    // Rare codes with no bin may lie beyond the last that has one.
    of_number_.resize(std::max<std::size_t>(small_numbers, 2 * top), of_number_.back());
    of_number_.push_back(static_cast<std::uint16_t>(bins_->bin_of(math::nan)));
  }

  /// Returns false unless all the values are small whole numbers or NaN.
  bool find_small_numbers(const double* values, std::size_t count, std::uint32_t* out) const {
    const auto limit = static_cast<std::uint32_t>(of_number_.size() - 1);
    if (!as_whole_numbers<double>(isa_, {values, count}, limit, out)) return false;
    const std::uint16_t* of_number = of_number_.data();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) out[i] = of_number[out[i]];
    return true;
  }

  static Grid grid_over(std::span<const double> edges) {
    if (edges.size() < 2) return {};
    // The outermost edges often lie far out, and would crowd the rest into a few squares.
    const double low = edges[edges.size() / 64];
    const double high = edges[edges.size() - 1 - edges.size() / 64];
    if (low < -1e100 || high > 1e100 || high - low < 1e-100) return {};
    const double margin = (high - low) / 4;
    const auto squares = static_cast<double>(4 * edges.size());
    return {low - margin, squares / (high - low + 2 * margin), squares};
  }

  template <class FirstEdge>
  void halve(const double* values, std::size_t count, std::uint32_t step, std::uint32_t* out,
             const FirstEdge first_edge) const {
    const double* middle = edges_.data() + step - 1;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t edge = first_edge(out[i]);
      out[i] = edge + step * static_cast<std::uint32_t>(middle[edge] < values[i]);
    }
  }

  const FeatureBins* bins_ = nullptr;
  Isa isa_ = Isa::portable;
  std::vector<double> edges_;
  std::vector<std::uint32_t> first_edge_;
  std::vector<std::uint16_t> of_number_;
  Grid grid_;
  std::uint32_t first_step_ = 0;
};

}  // namespace spinney::detail
