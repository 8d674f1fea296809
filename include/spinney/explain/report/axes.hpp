#pragma once

// Scales, ticks and labels in SVG.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/explain/report/markup.hpp"

namespace spinney::detail::report {

inline bool continues_letter(char c) { return (c & 0xc0) == 0x80; }

/// About how many pixels a label takes. Letters of three bytes or more are mostly twice as wide.
inline double width_of(std::string_view text) {
  int halves = 0;
  for (const char c : text) halves += continues_letter(c) ? 0 : (c & 0xe0) == 0xe0 ? 2 : 1;
  return 6.5 * halves;
}

/// The text is cut into lines of at most `width` pixels, broken after a space or a dash where there
/// is one.
inline std::vector<std::string> wrapped(std::string_view text, double width) {
  std::vector<std::string> lines;
  while (width_of(text) > width + 1) {
    std::size_t end = 1;
    while (continues_letter(text[end]) || width_of(text.substr(0, end + 1)) <= width) ++end;
    const std::size_t gap = text.substr(0, end).find_last_of(" -_");
    if (gap != std::string_view::npos && 2 * gap > end) end = gap + 1;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end);
  }
  lines.emplace_back(text);
  return lines;
}

struct Tick {
  double value;
  std::string text;
};

inline double widest(const std::vector<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks) width = std::max(width, width_of(tick.text));
  return width;
}

struct TickStyle {
  Notation notation = Notation::number;
  bool whole = false;
  /// Along an upright axis, labels need only their height.
  bool upright = false;
};

/// Maps values to pixels, along one axis.
class Scale {
 public:
  /// Covers the finite `values`.
  Scale(const std::vector<double>& values, double from, double to) : from_(from), to_(to) {
    bool first = true;
    for (const double value : values) {
      if (!math::is_finite(value)) continue;
      low_ = first ? value : std::min(low_, value);
      high_ = first ? value : std::max(high_, value);
      first = false;
    }
    const double size = std::max(std::abs(low_), std::abs(high_));
    const double margin =
        high_ - low_ > 1e-13 * size ? 0.04 * high_ - 0.04 * low_ : std::max(1.0, 0.1 * size);
    low_ -= margin;
    high_ += margin;
  }

  double operator()(double value) const {
    return from_ + (value - low_) / (high_ - low_) * (to_ - from_);
  }

  /// The closest round values whose labels have room.
  [[nodiscard]] std::vector<Tick> ticks(const TickStyle& style = {}) const {
    const double finest = (high_ - low_) / std::abs(to_ - from_) * (style.upright ? 24 : 34);
    if (!math::is_finite(finest) || finest < 1e-300) return {};
    std::vector<Tick> found;
    const auto have_room = [&](double step) {
      return style.upright || (*this)(low_ + step) - from_ >= widest(found) + 12;
    };
    const bool is_timed =
        spelling::iso_text(low_, Notation::date) && spelling::iso_text(high_, Notation::date);
    if (style.notation != Notation::number && (is_timed || style.notation == Notation::time)) {
      for (const double step : {1., 5., 15., 60., 300., 900., 1800., 3600., 3 * 3600., 6 * 3600.,
                                12 * 3600., day, 2 * day, 7 * day, 14 * day}) {
        if (step < finest) continue;
        found = every(step, style.notation);
        if (have_room(step)) return found;
      }
      for (const int months : {1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000}) {
        if (months * 30.5 * day < finest || !is_timed) continue;
        found = every_few_months(months);
        if (have_room(months * 30.5 * day)) return found;
      }
    }
    const double least = std::max(finest, style.whole ? 1.0 : 0.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5, 10, 20, 50}) {
      if (factor * power < least) continue;
      found = every(factor * power, Notation::number);
      if (have_room(factor * power)) break;
    }
    return found;
  }

 private:
  static constexpr double day = 86400;

  [[nodiscard]] std::vector<Tick> every(double step, Notation notation) const {
    std::vector<Tick> ticks;
    for (int i = 0; i < 40 && (std::ceil(low_ / step) + i) * step <= high_; ++i) {
      const double value = (std::ceil(low_ / step) + i) * step;
      ticks.push_back({value, value_text(value, notation, 10)});
    }
    return ticks;
  }

  [[nodiscard]] std::vector<Tick> every_few_months(int step) const {
    using namespace std::chrono;
    const year_month_day first = sys_days(days(static_cast<int>(low_ / day) - 1));
    std::vector<Tick> ticks;
    for (int month = static_cast<int>(first.year()) * 12 / step * step;; month += step) {
      const sys_days start = year(month / 12) / (month % 12 + 1) / 1;
      const double value = day * static_cast<double>(start.time_since_epoch().count());
      if (value > high_) return ticks;
      if (value < low_) continue;
      ticks.push_back({value, value_text(value, Notation::date).substr(0, step < 12 ? 7 : 4)});
    }
  }

  double low_ = 0;
  double high_ = 0;
  double from_;
  double to_;
};

inline Html svg(double width, double height, const std::string& description, const Html& content) {
  return html("<svg role=img aria-label='", description, "' viewBox='0 0 ", width, " ", height,
              "' style='max-width:", 1.25 * width, "px'>", content, "</svg>");
}

/// `kind` is a class of the style sheet.
inline Html label(double x, double y, const std::string& text, const char* kind = "mid") {
  return html("<text x=", x, " y=", y, " class='", kind, "'>", text, "</text>");
}

inline Html rule(double x1, double y1, double x2, double y2, const char* kind = "grid") {
  return html("<path class=", kind, " d='M", x1, " ", y1, "L", x2, " ", y2, "'/>");
}

/// Upright lines at the ticks, labelled below.
inline Html x_axis(const Scale& x, double top, double bottom, const TickStyle& style = {}) {
  Html axis;
  for (const auto& [value, text] : x.ticks(style)) {
    axis += rule(x(value), top, x(value), bottom, value == 0 ? "zero" : "grid");
    axis += label(x(value), bottom + 15, text, "mid dim");
  }
  return axis;
}

}  // namespace spinney::detail::report
