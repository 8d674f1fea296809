#pragma once

// Lines and dots in SVG.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/report/axes.hpp"

namespace spinney::detail::report {

struct Series {
  enum class Style {
    line,
    /// A line with a dot at each point.
    marked,
    /// Many faint dots.
    cloud,
    /// A dashed, grey line to compare with.
    guide,
  };

  std::string name = {};
  std::vector<double> x = {};
  std::vector<double> y = {};
  Style style = Style::line;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

inline Series guide(std::string name, double x1, double y1, double x2, double y2) {
  return {std::move(name), {x1, x2}, {y1, y2}, Series::Style::guide};
}

struct Plot {
  std::string title;
  std::string x_name;
  std::vector<Series> series = {};
  bool whole_x = false;
  std::string y_name = {};
  Notation x_notation = Notation::number;
};

/// The class of the style sheet that colours a series.
inline Html colour_of(const std::vector<Series>& series, std::size_t s) {
  return html("c", series[s].style == Series::Style::guide ? 5 : s);
}

inline Html legend(const std::vector<Series>& series) {
  Html keys;
  for (std::size_t s = 0; s < series.size(); ++s) {
    if (series[s].name.empty()) continue;
    keys += html("<span><i class=", colour_of(series, s), "></i>", printable(series[s].name, 40),
                 "</span>");
  }
  return html("<div class=legend>", keys, "</div>");
}

inline Html trace(const Series& series, const Html& colour, const Scale& x, const Scale& y) {
  using Style = Series::Style;
  Html line;
  Html dots;
  for (std::size_t i = 0; i < series.x.size(); ++i) {
    if (!math::is_finite(series.x[i]) || !math::is_finite(series.y[i])) continue;
    line += html(line.source.empty() ? "M" : "L", x(series.x[i]), " ", y(series.y[i]));
    dots += html("M", x(series.x[i]), " ", y(series.y[i]), "h0");
  }
  const auto path = [&](const char* kind, const Html& steps) {
    return html("<path class='", kind, " ", colour, "' d='", steps, "'/>");
  };
  if (series.style == Style::cloud) return path("cloud", dots);
  if (series.style == Style::guide) return path("guide", line);
  const bool has_dots = series.style == Style::marked || series.x.size() <= 8;
  return html(path("line", line), has_dots ? path("dots", dots) : Html{});
}

/// It takes at most six series.
inline Html draw(const Plot& plot, double width = 500) {
  constexpr double top = 6;
  const double bottom = plot.y_name.empty() ? 200 : 240;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : plot.series) {
    xs.insert(xs.end(), series.x.begin(), series.x.end());
    ys.insert(ys.end(), series.y.begin(), series.y.end());
  }
  const Scale y(ys, bottom, top);
  const std::vector<Tick> levels = y.ticks({.upright = true});
  const double left = widest(levels) + (plot.y_name.empty() ? 10 : 28);
  const Scale x(xs, left, width - 14);

  Html content = x_axis(x, top, bottom, {.notation = plot.x_notation, .whole = plot.whole_x});
  for (const auto& [value, text] : levels) {
    content += rule(left, y(value), width - 14, y(value), value == 0 ? "zero" : "grid");
    content += label(left - 6, y(value) + 4, text, "end dim");
  }
  for (std::size_t s = plot.series.size(); s-- > 0;) {  // the first on top
    content += trace(plot.series[s], colour_of(plot.series, s), x, y);
  }
  content += label((left + width - 14) / 2, bottom + 33, plot.x_name, "mid dim");
  if (!plot.y_name.empty()) {
    content += html("<g transform='translate(10 ", (top + bottom) / 2, ")rotate(-90)'>",
                    label(0, 0, plot.y_name, "mid dim"), "</g>");
  }
  return figure(plot.title,
                html(svg(width, bottom + 38, plot.title, content), legend(plot.series)));
}

/// A line for each name, with a dot for each series at its `x`. The names stand level and whole.
inline Html draw_by_name(const std::string& title, const std::vector<std::string>& names,
                         const std::vector<Series>& series, double width) {
  constexpr double pitch = 17;
  std::vector<double> xs;
  for (const Series& each : series) xs.insert(xs.end(), each.x.begin(), each.x.end());
  double longest = 0;
  for (const std::string& name : names) longest = std::max(longest, width_of(name));
  const double left = std::min(longest + 12, 0.56 * width);
  const Scale x(xs, left, width - 14);

  Html content;
  std::vector<double> middles;
  double bottom = 4;
  for (const std::string& name : names) {
    const std::vector<std::string> lines = wrapped(name, left - 12);
    const double height = pitch + 12 * static_cast<double>(lines.size() - 1);
    middles.push_back(bottom + height / 2);
    for (double y = bottom + 12; const std::string& line : lines) {
      content += label(left - 8, y, line, "end small");
      y += 12;
    }
    content += rule(left, middles.back(), width - 14, middles.back());
    bottom += height;
  }
  content += x_axis(x, 0, bottom + 2);
  for (std::size_t s = series.size(); s-- > 0;) {
    Html dots;
    for (std::size_t i = 0; i < names.size(); ++i)
      dots += html("M", x(series[s].x[i]), " ", middles[i], "h0");
    content += html("<path class='dots c", s, "' d='", dots, "'/>");
  }
  return figure(title, html(svg(width, bottom + 24, title, content), legend(series)));
}

}  // namespace spinney::detail::report
