#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "spinney/explain/audit.hpp"
#include "spinney/explain/model_loss.hpp"
#include "spinney/explain/report/markup.hpp"
#include "spinney/explain/report/options.hpp"
#include "spinney/explain/rows.hpp"

namespace spinney::detail::report {

/// The most classes that get a tab, or a column in a table.
inline constexpr std::size_t most_classes = 40;

struct Figure {
  std::string name;
  double value;
};

/// Class k against the rest.
struct ClassAreas {
  std::size_t k;
  double share;
  double auc;
  double average_precision;
};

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
  /// Rows x outputs, with the rows' offsets. These three are empty too if there are no metrics.
  Eigen::MatrixXd predictions = {};
  std::vector<Figure> figures = {};
  std::vector<ClassAreas> areas = {};
  std::optional<GainAudit> audit = {};
  std::string why_no_audit = {};
  /// A few rows, their SHAP values, and for each feature the mean size of those, summed over
  /// outputs.
  Eigen::MatrixXd sample = {};
  Eigen::MatrixXd shap = {};
  std::vector<double> shap_sizes = {};

  [[nodiscard]] const Forest& forest() const { return model.forest(); }
  [[nodiscard]] Targets targets() const { return targets_of(rows, count_labels(model, rows)); }
  [[nodiscard]] bool has_labels() const { return !rows.labels.span().empty(); }
  [[nodiscard]] bool classifies() const {
    return predictions.size() > 0 && labels_are_classes(model, targets());
  }
  [[nodiscard]] int likeliest_class_of(Eigen::Index row) const {
    const std::vector<double> own(predictions.row(row).begin(), predictions.row(row).end());
    return likeliest_class(own, forest().class_threshold);
  }
  /// The accuracy of always answering the commonest class, for rows whose labels are classes.
  [[nodiscard]] double commonest_share() const {
    const Targets own = targets();
    std::vector<double> weights(forest().classes());
    for (std::size_t row = 0; row < own.rows(); ++row) {
      if (own.weight(row) > 0)
        weights[static_cast<std::size_t>(own.labels[row])] += own.weight(row);
    }
    return std::ranges::max(weights) / std::accumulate(weights.begin(), weights.end(), 0.0);
  }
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

inline const char* note_on_derived(const Subject& s) {
  return s.forest().derived.empty()
             ? ""
             : " What a derived column does is shared among the features that it is made from.";
}

/// A heading that stands upright unless it is short.
inline Html narrow_heading(const std::string& text, bool crowded) {
  return html("<th><span class='", crowded && text.size() > 3 ? "upright" : "", "'>",
              printable(text, 20), "</span></th>");
}

}  // namespace spinney::detail::report
