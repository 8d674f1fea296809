#pragma once

// How the features act: the report's SHAP summary and partial dependence.

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "spinney/explain/partial_dependence.hpp"
#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

/// For each row, the fifth of the column that its value lies in; 5 if it has no place in an order.
inline std::vector<std::size_t> fifths_of(const Subject& s, std::size_t feature) {
  const auto column = s.sample.col(static_cast<Eigen::Index>(feature));
  std::vector<double> sorted(column.begin(), column.end());
  std::erase_if(sorted, math::is_nan);
  std::ranges::sort(sorted);
  std::vector<std::size_t> fifths(to_size(column.size()), 5);
  for (Eigen::Index i = 0; i < column.size(); ++i) {
    if (math::is_nan(column[i]) || s.forest().schema.features[feature].categorical) continue;
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), column[i]);
    // The least and the greatest value get the end colours, however common they are.
    fifths[to_size(i)] =
        first == sorted.begin() ? 0
        : last == sorted.end()
            ? 4
            : to_size(5 * (first - sorted.begin() + (last - first) / 2)) / sorted.size();
  }
  return fifths;
}

/// A dot for each row and feature. Dots that would cover one another spread up and down.
inline Html swarm(const Subject& s, std::size_t output) {
  const Eigen::Index features = s.model.features();
  const auto shap = s.shap.middleCols(static_cast<Eigen::Index>(output) * (features + 1), features);
  std::vector<double> sizes(to_size(features));
  for (Eigen::Index j = 0; j < features; ++j)
    sizes[to_size(j)] = mean_size(shap.col(j).data(), shap.rows());
  std::vector<std::size_t> shown = top(sizes, 12);
  std::erase_if(shown, [&](std::size_t j) { return sizes[j] == 0; });
  constexpr double pitch = 30;
  const double bottom = pitch * static_cast<double>(shown.size());
  const auto [least, greatest] = std::minmax_element(shap.data(), shap.data() + shap.size());
  const Scale x({*least, 0, *greatest}, 190, 885);

  Html content = x_axis(x, 0, bottom);
  // The six colours are laid in eight layers, so that none hides the others.
  std::array<Html, 48> dots;
  double y = pitch / 2;
  for (const std::size_t j : shown) {
    content += label(180, y + 4, printable(feature_text(s.forest(), j), 26), "end");
    const auto values = shap.col(static_cast<Eigen::Index>(j));
    const std::vector<std::size_t> fifths = fifths_of(s, j);
    std::map<long, int> piles;
    int tallest = 1;
    for (const double value : values)
      tallest = std::max(tallest, ++piles[std::lround(x(value) / 4)]);
    const double spacing = std::min(1.6, (pitch / 2 - 4) / tallest);
    for (Eigen::Index i = 0; i < values.size(); ++i) {
      const int place = --piles[std::lround(x(values[i]) / 4)];
      const double offset = spacing * (place % 2 == 0 ? place : -place - 1);
      dots[to_size(i % 8 * 6) + fifths[to_size(i)]] +=
          html("M", std::lround(x(values[i])), " ", std::lround(y + offset), "h0");
    }
    y += pitch;
  }
  for (std::size_t v = 0; v < dots.size(); ++v) {
    if (dots[v].source.empty()) continue;
    content += html("<path class='swarm v", v % 6, "' d='", dots[v], "'/>");
  }
  const std::string title = concat("Effect on the raw score: ", output_text(s.forest(), output));
  return figure(title, html("<div class=scroll>", svg(900, bottom + 22, title, content), "</div>"));
}

inline Html shap_summary(const Subject& s) {
  std::vector<Tab> all;
  for (std::size_t k = 0; k < std::min(s.forest().outputs(), most_classes); ++k) {
    all.push_back({output_text(s.forest(), k), swarm(s, k)});
  }
  return html(
      note(concat("A dot is one of ", s.sample.rows(),
                  " rows, placed by how much the feature "
                  "moved its score, and coloured by the feature's value.",
                  note_on_derived(s))),
      tabs("shap", all),
      "<div class=legend><span><i class=v0></i>low</span><span><i class=v2></i>middle</span>"
      "<span><i class=v4></i>high</span><span><i class=v5></i>missing, or a category</span></div>");
}

/// The name of a prediction, which for an interval is not the raw score in its place.
inline std::string prediction_text(const Subject& s, std::size_t output) {
  return s.forest().interval ? s.model.output_names()[output] : output_text(s.forest(), output);
}

/// Labels with an order keep it. Others go from the greatest mean of `leading` down.
inline Html dependence_by_label(const Feature& feature, const std::string& title,
                                std::vector<Series> series, const std::vector<double>& leading) {
  std::vector<std::size_t> order = top(leading, leading.size());
  if (!feature.categorical) std::ranges::sort(order);
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const std::size_t i : order) names.push_back(category_text(feature, series[0].x[i]));
  for (Series& each : series) {
    for (std::size_t place = 0; place < order.size(); ++place) each.x[place] = each.y[order[place]];
  }
  return draw_by_name(title, names, series, 350);
}

inline Html dependence_plot(const Subject& s, std::size_t feature) {
  const Feature& about = s.forest().schema.features[feature];
  const bool has_labels = about.categorical || !about.categories.empty();
  const PartialDependence found = partial_dependence(s.model, s.sample, static_cast<int>(feature),
                                                     {.points = has_labels ? 16 : 24}, s.execution);
  if (found.values.empty()) return {};
  std::vector<double> swings;
  swings.reserve(found.means.size());
  for (const auto& means : found.means)
    swings.push_back(std::ranges::max(means) - std::ranges::min(means));
  std::vector<std::size_t> outputs = top(swings, 5);
  const std::size_t leading = s.forest().interval ? 0 : outputs[0];
  std::ranges::sort(outputs);
  Plot plot{.title = feature_text(s.forest(), feature), .x_name = "", .x_notation = about.notation};
  for (const std::size_t k : outputs) {
    plot.series.push_back(
        {swings.size() > 1 ? prediction_text(s, k) : "", found.values, found.means[k]});
  }
  if (!has_labels) return draw(plot, 350);
  if (found.values.size() < about.categories.size()) {
    plot.title += concat(": ", found.values.size(), " of ", about.categories.size(),
                         about.categorical ? ", the commonest" : "");
  }
  return dependence_by_label(about, plot.title, plot.series, found.means[leading]);
}

inline Html dependence(const Subject& s) {
  Html charts;
  for (const std::size_t j : top(s.shap_sizes, 6)) {
    if (s.shap_sizes[j] > 0) charts += dependence_plot(s, j);
  }
  if (charts.source.empty()) return {};
  const bool binary = s.forest().classes() > 0 && s.model.outputs() == 1;
  return html(
      note(concat("The mean ", binary ? "probability of " : "",
                  s.model.outputs() == 1 ? output_text(s.forest(), 0) : "prediction",
                  " if each of ", s.sample.rows(), " rows had one value of the feature",
                  s.origin.has_offsets ? ", and offsets of 0." : ".",
                  s.model.outputs() > 5 ? " Each chart has the five outputs that change most." : "",
                  " Categories are in the order of their effect.")),
      "<div class=row>", charts, "</div>");
}

}  // namespace spinney::detail::report
