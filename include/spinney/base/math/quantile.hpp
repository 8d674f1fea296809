#pragma once

// The q that makes the sum of weight * (value > q ? level : 1 - level) * |value - q| least is the
// first value at which the running weight passes `level` of the total. Where the running weight
// meets that exactly, any q up to the next value would do, and the middle is taken.
//
// The value is found a byte at a time, from the top, by tallying whole units of weight. Tallies add
// exactly, so the items may be spread over ranks in any way.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/key.hpp"
#include "spinney/base/math/math.hpp"
#include "spinney/base/range.hpp"

namespace spinney::detail {

struct WeightedValue {
  double value;
  double weight;
};

/// Counts weights in whole units, of which the heaviest has between 2^30 and 2^31.
class WeightUnits {
 public:
  explicit WeightUnits(double heaviest)
      : scale_(power_of_two(std::min(1023, 30 - exponent_of(heaviest)))) {}

  /// A weight above 0 has at least one.
  std::int64_t operator()(double weight) const {
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(weight * scale_));
  }

  [[nodiscard]] double weight_of(std::int64_t units) const {
    return math::quotient(static_cast<double>(units), scale_);
  }

 private:
  double scale_;
};

class QuantileSearch {
 public:
  using Tally = std::span<std::int64_t, 256>;

  /// It overwrites `items`.
  QuantileSearch(std::span<WeightedValue> items, double level, double heaviest)
      : items_(items), level_(level), units_(heaviest) {}

  static double heaviest_of(std::span<const WeightedValue> items) {
    double heaviest = 0;
    for (const WeightedValue& item : items) heaviest = std::max(heaviest, item.weight);
    return heaviest;
  }

  [[nodiscard]] bool is_done() const { return shift_ < 0; }

  /// Adds the weights of the items that are left, by their next byte.
  void tally(Tally weights) const {
    for (const WeightedValue& item : items_)
      weights[place_of(item) >> shift_ & 255] += units_(item.weight);
  }

  /// Keeps the items with the byte that the quantile has.
  void narrow(Tally weights) {
    if (shift_ == 56) {
      for (const std::int64_t weight : weights) total_ += weight;
      // Whole, so that the rounding of a level such as 1 - 0.9 cannot hide an exact meeting.
      exactly_ = std::max(1.0, std::round(math::product(level_, static_cast<double>(total_))));
    }
    const std::int64_t wanted = std::min(total_, static_cast<std::int64_t>(exactly_));
    std::uint64_t byte = 0;
    while (below_ + weights[byte] < wanted) below_ += weights[byte++];
    left_ = weights[byte];
    found_ |= byte << shift_;
    const int shift = std::exchange(shift_, shift_ - 8);
    std::uint64_t next = next_;
    std::size_t kept = 0;
    for (const WeightedValue item : items_) {
      const std::uint64_t place = place_of(item);
      const std::uint64_t own = place >> shift & 255;
      next = std::min(next, place | (0 - static_cast<std::uint64_t>(own <= byte)));
      items_[kept] = item;
      kept += own == byte ? 1 : 0;
    }
    next_ = next;
    items_ = items_.first(kept);
  }

  /// If it has all the items and one is left, that is the one.
  void finish_if_alone() {
    if (items_.size() > 1) return;
    found_ = place_of(items_[0]);
    shift_ = -1;
  }

  /// The place of the lowest item that it has above the quantile.
  [[nodiscard]] std::uint64_t next() const { return next_; }

  /// `next` is the lowest of all searches that share the items.
  [[nodiscard]] double result(std::uint64_t next) const {
    const std::int64_t reached = below_ + left_;
    if (static_cast<double>(reached) != exactly_ || reached == total_) return value_at(found_);
    return math::sum(math::product(0.5, value_at(found_)), math::product(0.5, value_at(next)));
  }

 private:
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;

  static std::uint64_t place_of(const WeightedValue& item) {
    return static_cast<std::uint64_t>(key_of(item.value)) ^ sign;
  }
  static double value_at(std::uint64_t place) {
    return from_key<double>(static_cast<std::int64_t>(place ^ sign));
  }

  std::span<WeightedValue> items_;
  double level_;
  WeightUnits units_;
  int shift_ = 56;
  std::uint64_t found_ = 0;
  std::uint64_t next_ = ~std::uint64_t{0};
  double exactly_ = 0;
  // Weights: of all items, of those dropped as too low, and of those that are left.
  std::int64_t total_ = 0;
  std::int64_t below_ = 0;
  std::int64_t left_ = 0;
};

/// `items` is not empty, and is overwritten.
inline double weighted_quantile(std::span<WeightedValue> items, double level) {
  QuantileSearch search(items, level, QuantileSearch::heaviest_of(items));
  while (!search.is_done()) {
    std::array<std::int64_t, 256> weights{};
    search.tally(weights);
    search.narrow(weights);
    search.finish_if_alone();
  }
  return search.result(search.next());
}

}  // namespace spinney::detail
