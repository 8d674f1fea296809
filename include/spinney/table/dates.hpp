#pragma once

// ISO 8601 dates and times as seconds, which keep their order, and back. Reading does not allocate.

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "spinney/table/schema.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney {
namespace detail {

/// The days from 1970 to the first of a month, which counts from 0 and may be 12.
inline long days_before(int year, int month) {
  // With years that start in March, a leap day comes last. 400 more years keep them positive.
  const long march_year = year + 400 - (month < 2 ? 1 : 0);
  const long leap_days = march_year / 4 - march_year / 100 + march_year / 400;
  return 365 * march_year + leap_days + (153 * ((month + 10) % 12) + 2) / 5 - 865'565;
}

/// Takes the parts of a date or time from the front of a text.
class DateReader {
 public:
  explicit DateReader(std::string_view text) : size_(text.size()) {
    text.copy(text_.data(), text_.size() - 1);
  }

  /// 2020-01, 2020-01-31, or that and a time after a T or a space.
  std::optional<double> date() {
    if (!take("%Y-%m", 7)) return {};
    if (!take("-%d", 3)) parts_.tm_mday = 1;
    const int year = parts_.tm_year + 1900;
    const long day = days_before(year, parts_.tm_mon) + parts_.tm_mday - 1;
    if (day >= days_before(year, parts_.tm_mon + 1)) return {};
    const auto midnight = static_cast<double>(day * 86400);
    if (at_ == size_) return midnight;
    const std::optional<double> later = take("T", 1) || take(" ", 1) ? time() : std::nullopt;
    return later ? std::optional(midnight + *later) : std::nullopt;
  }

  /// 13:45, 13:45:30 or 13:45:30.25, and perhaps a zone such as Z or +01:00.
  std::optional<double> time() {
    if (!take("%H:%M", 5)) return {};
    double fraction = 0;
    if (take(":%S", 3) && text_[at_] == '.') {
      const char* end =
          std::from_chars(rest(), &text_.back(), fraction, std::chars_format::fixed).ptr;
      at_ += static_cast<std::size_t>(end - rest());
    }
    if (at_ != size_ && !take("%z", size_ - at_)) return {};
    const long whole =
        (parts_.tm_hour * 60L + parts_.tm_min) * 60 + parts_.tm_sec - parts_.tm_gmtoff;
    return static_cast<double>(whole) + fraction;
  }

 private:
  [[nodiscard]] const char* rest() const { return &text_[at_]; }

  /// `strptime` would also take fewer digits, and so codes such as 1-2-3.
  bool take(const char* format, std::size_t width) {
    const char* end = strptime(rest(), format, &parts_);
    if (end == nullptr || static_cast<std::size_t>(end - rest()) != width) return false;
    at_ += width;
    return true;
  }

  std::array<char, 48> text_{};
  std::size_t size_;
  std::size_t at_ = 0;
  std::tm parts_{};
};

}  // namespace detail

namespace spelling {

/// The seconds since 1970 for a date, and since midnight for a time. Text with no zone is taken as
/// UTC.
inline std::optional<double> seconds(std::string_view text, Notation notation) {
  detail::DateReader reader(trimmed(text));
  return notation == Notation::date ? reader.date() : reader.time();
}

/// The number, the truth value or the seconds that a text stands for, if any.
inline std::optional<double> value_of(std::string_view text) {
  if (const std::optional<double> number = quantity(text))
    return math::is_nan(*number) ? std::nullopt : number;
  if (text.find_first_of("-:") == std::string_view::npos) return {};
  const std::optional<double> date = seconds(text, Notation::date);
  return date ? date : seconds(text, Notation::time);
}

inline bool has_value(std::string_view text) { return value_of(text).has_value(); }

/// The reverse of `seconds`, in UTC, down to the millisecond and with no more parts than are
/// needed. Nothing for a number, a date outside the years 1 to 9999, or a time outside the day.
inline std::optional<std::string> iso_text(double seconds, Notation notation) {
  const bool is_date = notation == Notation::date;
  const bool fits = is_date ? seconds >= -62135596800 && seconds < 253402300799
                            : notation == Notation::time && seconds >= 0 && seconds <= 86400;
  if (!fits) return {};
  const auto padded = [](long long number, std::size_t width = 2) {
    const std::string digits = detail::concat(number);
    return std::string(width - digits.size(), '0') + digits;
  };
  constexpr long long per_day = 86'400'000;
  const long long instant = std::llround(1000 * seconds);
  const long long rest = is_date ? (instant % per_day + per_day) % per_day : instant;
  std::string time = detail::concat(padded(rest / 3'600'000), ":", padded(rest / 60'000 % 60));
  if (rest % 60'000 != 0) time += ":" + padded(rest / 1000 % 60);
  if (rest % 1000 != 0) time += "." + padded(rest % 1000, 3);
  if (!is_date) return time;
  const auto midnight = static_cast<std::time_t>((instant - rest) / 1000);
  std::tm date{};
  gmtime_r(&midnight, &date);
  return detail::concat(padded(date.tm_year + 1900, 4), "-", padded(date.tm_mon + 1), "-",
                        padded(date.tm_mday), rest == 0 ? "" : " " + time);
}

}  // namespace spelling
}  // namespace spinney
