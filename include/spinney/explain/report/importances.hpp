#pragma once

// The report's importances, side by side.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/importance.hpp"
#include "spinney/explain/permutation.hpp"
#include "spinney/explain/report/sample.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

struct ImportanceColumn {
  std::string name;
  std::vector<double> values;
  std::vector<double> spreads = {};
};

inline double greatest_size(const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  return std::max(-low, high);
}

inline ImportanceColumn permutation_column(const Subject& s, const Sample& sample) {
  const PermutationImportance found = permutation_importance_of_sample(
      s.model, sample.rows(), sample.represented, {.metric = s.metrics[0], .seed = s.options.seed},
      s.execution);
  const char* change = s.metrics[0].higher_is_better() ? "fall" : "rise";
  ImportanceColumn column{concat("shuffled: ", change, " in ", found.metric), {}};
  for (const Worsening& worsening : found.overall) {
    column.values.push_back(worsening.mean);
    column.spreads.push_back(worsening.deviation);
  }
  return column;
}

inline Html importance_table(const Forest& forest, const std::vector<std::size_t>& features,
                             const std::vector<ImportanceColumn>& columns) {
  Html header = html("<th>feature</th>");
  for (const ImportanceColumn& column : columns) header += html("<th>", column.name, "</th>");
  Html body;
  for (const std::size_t j : features) {
    body += html("<tr><th>", printable(feature_text(forest, j), 32), "</th>");
    for (const ImportanceColumn& column : columns) {
      const std::string spread =
          column.spreads.empty() ? "" : concat(" ± ", amount_text(column.spreads[j], 2));
      body += bar_cell(column.values[j], greatest_size(column.values),
                       amount_text(column.values[j], 3) + spread);
    }
    body += html("</tr>");
  }
  return table(header, body);
}

inline Html importance_by_class(const Forest& forest, const std::vector<std::size_t>& features,
                                const Importance& importance, const std::string& name) {
  const std::size_t shown = std::min(forest.outputs(), most_classes);
  Html header = html("<th>feature</th>");
  std::vector<double> totals(shown);
  for (std::size_t k = 0; k < shown; ++k) {
    header += narrow_heading(output_text(forest, k), shown > 8);
    for (const double value : importance.by_output[k]) totals[k] += std::abs(value);
  }
  Html body;
  for (const std::size_t j : features) {
    body += html("<tr><th>", printable(feature_text(forest, j), 32), "</th>");
    for (std::size_t k = 0; k < shown; ++k) {
      const double value = importance.by_output[k][j];
      const double share = totals[k] > 0 ? value / totals[k] : 0;
      body += heat_cell(share, std::abs(share) < 0.005 ? "" : concat(std::lround(100 * share)),
                        concat(output_text(forest, k), ": ", amount_text(value)));
    }
    body += html("</tr>");
  }
  return figure(concat("Percent of each ", forest.classes() > 0 ? "class" : "output", "'s ", name),
                table(header, body, shown > 8 ? "heat" : "heat roomy"));
}

inline Html importances(const Subject& s) {
  const Importance gain = total_gain_importance(s.model);
  const Importance realised = s.audit ? realised_importance(*s.audit) : Importance{};
  std::vector<ImportanceColumn> columns;
  std::string method;
  if (s.audit) columns.push_back({"realised fall in loss", realised.overall});
  if (s.can_score(s.rows)) {
    using enum Sample::Kind;
    const auto kind = erased(s.metrics[0]).needs_groups() ? whole_groups
                      : s.classifies()                    ? by_class
                                                          : by_label;
    const Sample sample(s.rows, 2000, s.forest(), s.options.seed, kind);
    columns.push_back(permutation_column(s, sample));
    method = concat(" Shuffling is repeated five times, on ",
                    counted(sample.weights.size(), "row", "rows"), ".");
  }
  columns.push_back({"mean |SHAP|", s.shap_sizes});
  columns.push_back({"total gain", gain.overall});
  columns.push_back({"mean gain", mean_gain_importance(s.model).overall});
  columns.push_back({"splits", split_count_importance(s.model).overall});
  columns.push_back({"mean cover", mean_cover_importance(s.model).overall});

  // The leaders by gain are added, so that a feature that it overrates is not hidden.
  std::vector<std::size_t> features = top(columns[0].values, 20);
  for (const std::size_t j : top(gain.overall, 10)) {
    if (std::ranges::count(features, j) == 0) features.push_back(j);
  }
  if (features.size() < gain.overall.size()) {
    method += concat(" These are ", features.size(), " of the ", gain.overall.size(), " features.");
  }
  return html(
      note("The last four columns describe the training rows, and favour features with many "
           "values. Any before them are measured on these rows." +
           method + note_on_derived(s)),
      importance_table(s.forest(), features, columns),
      s.model.outputs() == 1 || s.forest().has_vector_leaves()
          ? Html{}
          : importance_by_class(s.forest(), features, s.audit ? realised : gain,
                                s.audit ? "realised fall" : "total gain"));
}

}  // namespace spinney::detail::report
