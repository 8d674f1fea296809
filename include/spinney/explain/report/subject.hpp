#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "spinney/explain/audit.hpp"
#include "spinney/explain/report/markup.hpp"
#include "spinney/explain/report/options.hpp"
#include "spinney/explain/rows.hpp"

namespace spinney::detail::report {

/// The most classes that get a tab, or a column in a table.
inline constexpr std::size_t most_classes = 40;

/// What the report is about, and the findings that several of its sections use.
struct Subject {
  const Model& model;
  const LabelledRows& rows;
  const ReportOptions& options;
  const Execution& execution;

  Origin origin = model.origin();
  /// The first is the one that the model is judged by. Empty if the rows cannot be scored.
  std::vector<Metric> metrics = {};
  std::vector<Warning> warnings = {};
  std::optional<GainAudit> audit = {};
  std::string why_no_audit = {};
  /// A few rows, their SHAP values, and for each feature the mean size of those, summed over
  /// outputs.
  Eigen::MatrixXd sample = {};
  Eigen::MatrixXd shap = {};
  std::vector<double> shap_sizes = {};

  [[nodiscard]] const Forest& forest() const { return model.forest(); }
  [[nodiscard]] bool has_labels() const { return targets_of(rows).rows() > 0; }
  [[nodiscard]] bool can_score(const LabelledRows& these) const {
    return !metrics.empty() &&
           (!erased(metrics[0]).needs_groups() || !these.group_sizes.span().empty());
  }
};

/// Summed in order, where Eigen's order would follow the CPU.
inline double mean_size(const double* values, Eigen::Index count) {
  double total = 0;
  for (const double value : std::span(values, to_size(count)))
    total = math::sum(total, std::abs(value));
  return math::quotient(total, static_cast<double>(count));
}

/// The places of the `most` greatest, greatest first.
inline std::vector<std::size_t> top(const std::vector<double>& values, std::size_t most) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order,
                           [&](std::size_t a, std::size_t b) { return values[a] > values[b]; });
  order.resize(std::min(most, order.size()));
  return order;
}

inline std::string counted(std::size_t count, const char* one, const char* many) {
  return concat(count, " ", count == 1 ? one : many);
}

/// A heading that stands upright unless it is short.
inline Html narrow_heading(const std::string& text, bool crowded) {
  return html("<th><span class='", crowded && text.size() > 3 ? "upright" : "", "'>",
              printable(text, 20), "</span></th>");
}

}  // namespace spinney::detail::report
