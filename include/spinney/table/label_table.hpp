#pragma once

// From the columns that hold a table's labels to the numbers that a loss takes.

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/table/column_values.hpp"
#include "spinney/table/survival_labels.hpp"
#include "spinney/table/total_row.hpp"

namespace spinney {

struct LabelTable {
  /// One for each target. For survival they are the time, or the two bounds on it.
  std::vector<NamedColumn> columns = {};
  /// Beside a time: 1 where the event was seen, and 0 where it was not.
  std::optional<NamedColumn> event = {};

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns[0].rows(); }
};

/// Refuses a spreadsheet's closing total among labels that are numbers.
inline void check_has_no_total(const NamedColumn& labels, const Shards& shards = {}) {
  const bool decimal_comma = labels.rules().decimal_comma;
  std::vector<double> values(labels.is_text() ? 0 : labels.rows());
  if (labels.is_text()) {
    values = detail::read_texts(labels, [&](std::string_view text, std::size_t /*row*/) {
      return spelling::quantity(text, decimal_comma).value_or(0);
    });
  } else {
    labels.copy({0, values.size()}, values.data());
  }
  if (const auto row = detail::total_row(values, shards))
    labels.refuse(*row, detail::total_row_problem);
}

/// Rows x targets: each row's place among the `classes`, or its numbers if there are none.
inline Eigen::MatrixXd read_labels(const LabelTable& labels, std::span<const std::string> classes,
                                   const Shards& shards = {}) {
  Eigen::MatrixXd all(static_cast<Eigen::Index>(labels.rows()), std::ssize(labels.columns));
  for (double* out = all.data(); const NamedColumn& column : labels.columns) {
    if (column.rows() != labels.rows())
      detail::fail(ErrorCode::invalid_data, "the columns of labels differ in length");
    if (!classes.empty()) check_has_no_total(column, shards);
    const std::vector<double> own =
        classes.empty() ? read_numbers(column, "label") : read_classes(column, classes);
    if (const auto row = classes.empty() ? detail::total_row(own, shards) : std::nullopt)
      column.refuse(*row, detail::total_row_problem);
    out = std::copy(own.begin(), own.end(), out);
  }
  return all;
}

/// Rows x 2: the bounds on each row's time. They come from its time and its event, or else from two
/// columns, of which the upper may be missing or infinite.
inline Eigen::MatrixXd read_time_bounds(const LabelTable& labels, const Shards& shards = {}) {
  if (labels.columns.size() != (labels.event ? 1 : 2)) {
    detail::fail(ErrorCode::invalid_option, "for survival, give a time and its event with ",
                 "`survival_labels`, or the lower and the upper bound as two labels");
  }
  const NamedColumn& second = labels.event ? *labels.event : labels.columns[1];
  const std::vector<double> times = read_numbers(labels.columns[0], "label");
  if (second.rows() != times.size())
    detail::fail(ErrorCode::invalid_data, "the columns of labels differ in length");
  if (const auto row = detail::total_row(times, shards))
    labels.columns[0].refuse(*row, detail::total_row_problem);
  if (labels.event) {
    const TextRules rules = second.rules();
    const std::vector<double> events =
        detail::read_texts(second.as_text(), [&](std::string_view text, std::size_t row) {
          const double seen = spelling::quantity(text, rules.decimal_comma).value_or(-1);
          if (seen == 0 || seen == 1) return seen;
          second.refuse(row, "the event must be 1 where it was seen and 0 where not, but is " +
                                 detail::excerpt(text));
        });
    return survival_labels(times, events);
  }
  Eigen::MatrixXd bounds(std::ssize(times), 2);
  double* out = std::copy(times.begin(), times.end(), bounds.data());
  for (const double upper : detail::read_quantities(second, second.rules()))
    *out++ = math::is_nan(upper) ? math::infinity : upper;
  detail::check_are_no_events({{bounds.data(), 2 * times.size()}, {}, {}, 2, shards});
  return bounds;
}

}  // namespace spinney
