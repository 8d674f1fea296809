#pragma once

// Axes and lines in SVG.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/report/markup.hpp"

namespace spinney::detail::report {

/// From values to pixels, along one axis.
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

  /// A few round values, at least `least_step` apart.
  [[nodiscard]] std::vector<double> ticks(double least_step = 0) const {
    const double rough = std::max(least_step, (high_ - low_) / 6);
    if (!math::is_finite(rough) || rough < 1e-300) return {};
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough <= power       ? 1
                                 : rough <= 2 * power ? 2
                                 : rough <= 5 * power ? 5
                                                      : 10);
    std::vector<double> values;
    for (int i = 0; i < 8 && (std::ceil(low_ / step) + i) * step <= high_; ++i) {
      values.push_back((std::ceil(low_ / step) + i) * step);
    }
    return values;
  }

 private:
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
inline Html x_axis(const Scale& x, double top, double bottom, double least_step = 0) {
  Html axis;
  for (const double tick : x.ticks(least_step)) {
    axis += rule(x(tick), top, x(tick), bottom, tick == 0 ? "zero" : "grid");
    axis += label(x(tick), bottom + 15, number_text(tick, 10), "mid dim");
  }
  return axis;
}

struct Series {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
};

struct Plot {
  std::string title;
  std::string x_name;
  std::vector<Series> series = {};
  bool whole_x = false;
  /// If given, x counts these from 0, and the points are not joined.
  std::vector<std::string> categories = {};
};

inline Html legend(const std::vector<Series>& series) {
  Html keys;
  for (std::size_t s = 0; s < series.size(); ++s) {
    if (series[s].name.empty()) continue;
    keys += html("<span><i class=c", s, "></i>", printable(series[s].name, 32), "</span>");
  }
  return html("<div class=legend>", keys, "</div>");
}

/// For at most six series.
inline Html draw(const Plot& plot, double width = 500) {
  constexpr double top = 6;
  constexpr double bottom = 200;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : plot.series) {
    xs.insert(xs.end(), series.x.begin(), series.x.end());
    ys.insert(ys.end(), series.y.begin(), series.y.end());
  }
  const bool named = !plot.categories.empty();
  if (named) xs = {-0.4, static_cast<double>(plot.categories.size()) - 0.6};
  const Scale x(xs, 52, width - 10);
  const Scale y(ys, bottom, top);

  Html content = named ? Html{} : x_axis(x, top, bottom, plot.whole_x ? 1 : 0);
  for (std::size_t i = 0; i < plot.categories.size(); ++i) {
    const double at = x(static_cast<double>(i));
    content +=
        html(rule(at, top, at, bottom), "<g transform='translate(", at + 4, " ", bottom + 12,
             ")rotate(-35)'>", label(0, 0, printable(plot.categories[i], 14), "end dim"), "</g>");
  }
  for (const double tick : y.ticks()) {
    content += rule(52, y(tick), width - 10, y(tick), tick == 0 ? "zero" : "grid");
    content += label(46, y(tick) + 4, number_text(tick, 10), "end dim");
  }
  for (std::size_t s = plot.series.size(); s-- > 0;) {  // the first on top
    const Series& series = plot.series[s];
    Html line;
    Html dots;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      if (!math::is_finite(series.y[i])) continue;
      line += html(line.source.empty() ? "M" : "L", x(series.x[i]), " ", y(series.y[i]));
      dots += html("M", x(series.x[i]), " ", y(series.y[i]), "h0");
    }
    if (!named) content += html("<path class='line c", s, "' d='", line, "'/>");
    if (named || series.x.size() <= 8)
      content += html("<path class='dots c", s, "' d='", dots, "'/>");
  }
  if (!named) content += label(width / 2 + 21, bottom + 33, plot.x_name, "mid dim");
  return figure(plot.title, html(svg(width, bottom + (named ? 66 : 38), plot.title, content),
                                 legend(plot.series)));
}

}  // namespace spinney::detail::report
