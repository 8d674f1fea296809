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
#include "spinney/math/random.hpp"

namespace spinney::detail::report {

/// The most classes that get a tab, or a column in a table.
inline constexpr std::size_t most_classes = 40;

/// Rows spread evenly over the data, for the parts whose cost grows fastest.
struct Sample {
  Eigen::MatrixXd X;
  std::vector<double> labels;
  std::vector<double> weights;

  /// Of the rows that have weight: at most `most`, and fewer of wide data.
  Sample(const LabelledRows& data, std::size_t most, const Forest& forest, std::uint64_t seed) {
    const Targets targets = targets_of(data);
    std::vector<Row> all = rows_in({0, data.X.rows()});
    std::erase_if(all, [&](Row row) { return targets.weight(row) == 0; });
    const std::size_t fitting = std::max<std::size_t>(50, (1 << 19) / data.X.columns());
    std::vector<Row> rows(std::min({most, fitting, all.size()}));
    const RandomStream random(seed, Purpose::report_sample);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = all[random.stratified(i, rows.size(), all.size())];
      if (targets.rows() > 0) labels.push_back(targets.labels[rows[i]]);
      weights.push_back(targets.weight(rows[i]));
    }
    X.resize(std::ssize(rows), static_cast<Eigen::Index>(data.X.columns()));
    data.X.read(rows, {0, data.X.columns()}, forest.absent_value(), X.data(), rows.size());
  }
};

/// What the report is about, and the findings that several of its sections use.
struct Subject {
  const Model& model;
  const LabelledRows& rows;
  const ReportOptions& options;
  const Execution& execution;

  Origin origin = model.origin();
  std::optional<GainAudit> audit = {};
  std::string why_no_audit = {};
  /// A few rows, their SHAP values, and for each feature the mean size of those, summed over
  /// outputs.
  Eigen::MatrixXd sample = {};
  Eigen::MatrixXd shap = {};
  std::vector<double> shap_sizes = {};

  [[nodiscard]] const Forest& forest() const { return model.forest(); }
  [[nodiscard]] bool has_labels() const { return targets_of(rows).rows() > 0; }
  /// Whether a row's one label can be compared with its predictions.
  [[nodiscard]] bool can_score() const {
    return has_labels() && (model.outputs() == 1 || forest().classes() > 0);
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
