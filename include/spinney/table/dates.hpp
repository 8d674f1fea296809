#pragma once

// ISO 8601 dates and times as seconds, which keep their order, and back. Reading does not allocate.

#include <array>
#include <charconv>
#include <chrono>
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
    const std::chrono::year_month_day day =
        std::chrono::year(parts_.tm_year + 1900) / (parts_.tm_mon + 1) / parts_.tm_mday;
    if (!day.ok()) return {};
    const auto midnight = static_cast<double>(
        std::chrono::sys_seconds(std::chrono::sys_days(day)).time_since_epoch().count());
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

/// Since 1970 for a date, and since midnight for a time. Text with no zone is taken as UTC.
inline std::optional<double> seconds(std::string_view text, Notation notation) {
  detail::DateReader reader(trimmed(text));
  return notation == Notation::date ? reader.date() : reader.time();
}

/// The reverse, in UTC, down to the millisecond and with no more parts than are needed. Nothing for
/// a number, a date outside the years 1 to 9999, or a time outside the day.
inline std::optional<std::string> iso_text(double seconds, Notation notation) {
  using std::chrono::days;
  const bool is_date = notation == Notation::date;
  const bool fits = is_date ? seconds >= -62135596800 && seconds < 253402300799
                            : notation == Notation::time && seconds >= 0 && seconds <= 86400;
  if (!fits) return {};
  const auto padded = [](long long number, std::size_t width = 2) {
    const std::string digits = detail::concat(number);
    return std::string(width - digits.size(), '0') + digits;
  };
  const std::chrono::milliseconds instant(std::llround(1000 * seconds));
  const days whole = is_date ? std::chrono::floor<days>(instant) : days(0);
  const long long rest = (instant - whole).count();
  std::string time = detail::concat(padded(rest / 3'600'000), ":", padded(rest / 60'000 % 60));
  if (rest % 60'000 != 0) time += ":" + padded(rest / 1000 % 60);
  if (rest % 1000 != 0) time += "." + padded(rest % 1000, 3);
  if (!is_date) return time;
  const std::chrono::year_month_day date = std::chrono::sys_days(whole);
  return detail::concat(padded(static_cast<int>(date.year()), 4), "-",
                        padded(static_cast<unsigned>(date.month())), "-",
                        padded(static_cast<unsigned>(date.day())), rest == 0 ? "" : " " + time);
}

}  // namespace spelling
}  // namespace spinney
