#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/data/feature_bins.hpp"

namespace spinney::detail {

/// Finds the bins of many values of one feature. The plain twin is `FeatureBins::bin_of`.
///
/// A uniform grid over the edges gives the first edge that a value could pass, and a short search
/// finishes. The grid's square never falls as x rises, so its rounding cannot change a bin.
class BinLookup {
 public:
  BinLookup() = default;
  explicit BinLookup(const FeatureBins& bins) : bins_(&bins), edges_(bins.edges) {
    // Categories are found as the values between edges at code - 1/2.
    for (const std::int32_t code : bins.codes) edges_.push_back(code - 0.5);
    const std::size_t count = edges_.size();
    first_edge_.resize(4 * count + 1);
    if (count > 1) {
      // The outermost edges often lie far out, and would crowd the rest into a few squares.
      const double low = edges_[count / 64];
      const double high = edges_[count - 1 - count / 64];
      if (low > -1e100 && high < 1e100 && high - low > 1e-100) {
        const double margin = (high - low) / 8;
        grid_ = {low - margin, static_cast<double>(4 * count) / (high - low + 2 * margin),
                 static_cast<double>(4 * count)};
      }
    }
    for (const double edge : edges_) ++first_edge_[grid_.square_of(edge)];
    const std::uint16_t crowd = *std::max_element(first_edge_.begin(), first_edge_.end());
    std::uint16_t total = 0;
    for (std::uint16_t& edges : first_edge_) total += std::exchange(edges, total);
    first_step_ = std::bit_floor(crowd);
    edges_.resize(count + 2 * first_step_ + 1, math::infinity);
  }

  void find(std::span<const double> values, std::uint16_t* out) const {
    const std::size_t count = values.size();
    const Grid grid = grid_;
    const double* edges = edges_.data();
    bool any_nan = false;
    for (std::size_t i = 0; i < count; ++i) {
      any_nan |= math::is_nan(values[i]);
      const std::uint16_t first = first_edge_[grid.square_of(values[i])];
      out[i] = first + (first_step_ == 1 && edges[first] < values[i] ? 1 : 0);
    }
    // One halving for all values at a time, so that no load waits for another.
    for (unsigned step = first_step_; step > 0 && first_step_ > 1; step /= 2) {
      for (std::size_t i = 0; i < count; ++i) {
        out[i] += step * static_cast<unsigned>(edges[out[i] + step - 1] < values[i]);
      }
    }
    if (bins_->categorical) {
      const auto other = static_cast<std::uint16_t>(bins_->value_bins());
      for (std::size_t i = 0; i < count; ++i) {
        out[i] = out[i] > 0 && bins_->codes[out[i] - 1] == values[i] ? out[i] - 1 : other;
      }
    }
    if (!any_nan) return;
    const auto nan_bin = static_cast<std::uint16_t>(bins_->bin_of(math::nan));
    for (std::size_t i = 0; i < count; ++i) out[i] = math::is_nan(values[i]) ? nan_bin : out[i];
  }

 private:
  struct Grid {
    double origin = 0;
    double scale = 1;
    double last = 0;

    /// In range for any x, even NaN under -ffast-math.
    [[nodiscard]] std::size_t square_of(double x) const {
      const double position = math::product(math::sum(x, -origin), scale);
      const auto square = static_cast<std::int64_t>(std::min(last, std::max(-1.0, position)));
      return std::max<std::int64_t>(square, 0);
    }
  };

  const FeatureBins* bins_ = nullptr;
  std::vector<double> edges_;
  std::vector<std::uint16_t> first_edge_;
  Grid grid_;
  unsigned first_step_ = 0;
};

}  // namespace spinney::detail
