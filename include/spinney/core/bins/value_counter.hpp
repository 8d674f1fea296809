#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/bins/whole_numbers.hpp"

namespace spinney::detail {

struct ValueCount {
  double value = 0;
  std::size_t rows = 0;

  bool operator==(const ValueCount&) const = default;
};

/// A column's distinct values in rising order, with -0 counted as 0.
struct ValueCounts {
  std::vector<ValueCount> values;
  std::size_t missing = 0;
};

/// Counts small whole numbers in an array, few distinct values by hashing, and many by a radix
/// sort. Reusable across columns.
class alignas(64) ValueCounter {
 public:
  explicit ValueCounter(Isa isa = Isa::portable) : isa_(isa) {}

  /// `absent` counts further rows that hold `absent_value`, which is 0 or NaN. If the
  /// values are many and there are over twice `enough`, only about so many are sorted, and each
  /// stands for its neighbours in the column.
  template <class Scalar>
  const ValueCounts& count(std::span<const Scalar> column, std::size_t absent,
                           double absent_value = 0, std::size_t enough = std::size_t{1} << 40) {
    counts_.values.clear();
    counts_.missing = 0;
    std::size_t zeros = 0;
    const bool is_counted =
        column.size() >= few_values &&
        (count_whole_numbers(column, small_numbers) ||
         (column.size() >= modest_numbers / 2 && count_whole_numbers(column, modest_numbers)) ||
         count_by_hashing(column));
    if (!is_counted) {
      // Zeros and missing values are counted apart, since sparse input leaves them out.
      keys_.resize(column.size());
      std::size_t others = 0;
      std::size_t missing = 0;
      for (const double x : column) {
        keys_[others] = key_of(x);
        others += x < 0 || x > 0 ? 1 : 0;
        missing += math::is_nan(x) ? 1 : 0;
      }
      counts_.missing = missing;
      zeros = column.size() - others - missing;
      count_by_sorting(others, std::max<std::size_t>(others / enough, 1));
    }

    auto& values = counts_.values;
    if (!values.empty() && math::is_nan(values.back().value)) {
      counts_.missing = values.back().rows;
      values.pop_back();
    }
    (math::is_nan(absent_value) ? counts_.missing : zeros) += absent;
    if (zeros > 0) {
      auto zero = std::partition_point(values.begin(), values.end(),
                                       [](const ValueCount& v) { return v.value < 0; });
      if (zero == values.end() || zero->value != 0) zero = values.insert(zero, ValueCount{});
      zero->rows += zeros;
    }
    return counts_;
  }

 private:
  static constexpr std::size_t few_values = 256;
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  static constexpr std::uint64_t nan_key = std::uint64_t{0xfff8} << 48;

  /// Keys rise with their values, NaN last, and keep the trailing zero bits of a widened float.
  static std::uint64_t key_of(double x) {
    const auto bits = std::bit_cast<std::uint64_t>(x);
    const std::uint64_t negative = 0 - (bits >> 63);
    return math::is_nan(x) ? nan_key : sign + (((bits & ~sign) ^ negative) - negative);
  }
  static double value_of(std::uint64_t key) {
    return std::bit_cast<double>(key >= sign ? key - sign : sign | (sign - key));
  }

  /// Gives up soon after a value that is neither NaN nor a whole number below `limit`.
  template <class Scalar>
  bool count_whole_numbers(std::span<const Scalar> column, std::uint32_t limit) {
    // Neighbours have different counters, so that a run of one value does not wait on itself.
    constexpr std::size_t ways = 4;
    std::array<std::uint32_t, 512> numbers;
    for (std::size_t first = 0; first < column.size(); first += numbers.size()) {
      const auto some = column.subspan(first, std::min(numbers.size(), column.size() - first));
      if (!as_whole_numbers(isa_, some, limit, numbers.data())) return false;
      if (first == 0) small_counts_.assign((limit + 1) * ways, 0);
      std::uint32_t* counts = small_counts_.data();
      std::size_t i = 0;
      for (; i + ways <= some.size(); i += ways) {
#pragma GCC unroll 4
        for (std::size_t way = 0; way < ways; ++way) ++counts[numbers[i + way] * ways + way];
      }
      for (; i < some.size(); ++i) ++counts[numbers[i] * ways];
    }
    const auto rows_of = [this](std::size_t number) {
      const std::uint32_t* own = &small_counts_[number * ways];
      return std::size_t{own[0]} + own[1] + own[2] + own[3];
    };
    counts_.missing = rows_of(limit);
    for (std::size_t number = 0, seen = counts_.missing; seen < column.size(); ++number) {
      const std::size_t rows = rows_of(number);
      if (rows > 0) counts_.values.push_back({static_cast<double>(number), rows});
      seen += rows;
    }
    return true;
  }

  /// Gives up once the table is a quarter full.
  template <class Scalar>
  bool count_by_hashing(std::span<const Scalar> column) {
    constexpr int table_bits = 13;
    table_.resize(std::size_t{1} << table_bits);
    used_.clear();
    // Zero and NaN take no room, so that dense and sparse input fill the table alike.
    std::size_t room = table_.size() / 4;
    for (const double x : column) {
      const std::uint64_t key = key_of(x);  // never 0, which marks a free place
      std::size_t place = (key ^ (key >> 32)) * 0x9e3779b97f4a7c15 >> (64 - table_bits);
      while (table_[place].first != key && table_[place].first != 0) {
        place = (place + 1) & (table_.size() - 1);
      }
      if (table_[place].second++ == 0) {
        table_[place].first = key;
        used_.push_back(place);
        if (key != sign && key != nan_key && --room == 0) break;
      }
    }
    return empty_table(room > 0);
  }

  /// Keeps the counts unless hashing gave up.
  [[gnu::noinline]] bool empty_table(bool complete) {
    if (complete) {
      std::sort(used_.begin(), used_.end(),
                [this](std::size_t a, std::size_t b) { return table_[a].first < table_[b].first; });
    }
    for (const std::size_t place : used_) {
      const auto [key, rows] = std::exchange(table_[place], {});
      if (complete) counts_.values.push_back({value_of(key), rows});
    }
    return complete;
  }

  /// Of the first `count` keys, one is drawn from each `step`.
  void count_by_sorting(std::size_t count, std::size_t step) {
    const std::size_t drawn = ceil_div(count, step);
    for (std::size_t i = 0; i < drawn && step > 1; ++i)
      keys_[i] = keys_[std::min(count - 1, i * step + ((scramble(i) >> 32) * step >> 32))];
    keys_.resize(drawn);
    if (keys_.size() < few_values) {
      std::sort(keys_.begin(), keys_.end());
    } else {
      radix_sort();
    }
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (i == 0 || keys_[i] != keys_[i - 1])
        counts_.values.emplace_back().value = value_of(keys_[i]);
      counts_.values.back().rows += step;
    }
    if (drawn > 0) counts_.values.back().rows -= drawn * step - count;
  }

  /// Skips the low bits that no key uses, so floats take three passes.
  void radix_sort() {
    constexpr int digit_bits = 12;
    constexpr std::uint64_t digit_mask = (1 << digit_bits) - 1;
    std::uint64_t used_bits = 0;
    for (const std::uint64_t key : keys_) used_bits |= key;
    spare_.resize(keys_.size());
    for (int shift = std::countr_zero(used_bits); shift < 64; shift += digit_bits) {
      std::array<std::uint32_t, digit_mask + 1> next{};
      for (const std::uint64_t key : keys_) ++next[key >> shift & digit_mask];
      std::uint32_t total = 0;
      for (std::uint32_t& count : next) total += std::exchange(count, total);
      for (const std::uint64_t key : keys_) spare_[next[key >> shift & digit_mask]++] = key;
      keys_.swap(spare_);
    }
  }

  Isa isa_;
  ValueCounts counts_;
  std::vector<std::uint32_t> small_counts_;
  std::vector<std::pair<std::uint64_t, std::size_t>> table_;
  std::vector<std::size_t> used_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> spare_;
};

}  // namespace spinney::detail
