#pragma once

// From a column that is no feature to a value for each row: labels, weights, groups and times.
// None of these may be missing, so each refusal names its cell.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/table/column_survey.hpp"

namespace spinney {

/// More distinct labels than this are numbers or identifiers, not classes.
inline constexpr std::size_t max_classes = 10'000;

namespace detail {

/// `read(text, row)` for each row of a column of text, in which a null is empty. It is called once
/// for each label of a coded column.
inline std::vector<double> read_texts(const NamedColumn& column,
                                      Callback<double(std::string_view, std::size_t)> read) {
  std::vector<double> values(column.rows());
  if (column.is_from_file()) {
    for (std::size_t row = 0; row < values.size(); ++row) values[row] = read(column.cell(row), row);
    return values;
  }
  column.copy({0, values.size()}, values.data());
  std::vector<double> by_code(column.labels().size() + 1, math::nan);
  for (std::size_t row = 0; row < values.size(); ++row) {
    double& known = by_code[values[row] >= 0 ? static_cast<std::size_t>(values[row]) + 1 : 0];
    if (math::is_nan(known)) known = read(column.text_at(row), row);
    values[row] = known;
  }
  return values;
}

/// The number in each row, or NaN where there is none. Other text is refused.
inline std::vector<double> read_quantities(const NamedColumn& column, const TextRules& rules) {
  std::vector<double> values(column.is_text() ? 0 : column.rows());
  if (column.is_text()) {
    values = read_texts(column, [&](std::string_view text, std::size_t row) {
      if (const auto number = spelling::quantity(text, rules.decimal_comma)) return *number;
      if (spelling::is_listed_mark(text, rules)) return math::nan;
      column.refuse(row, why_no_number(text, column.is_from_file()));
    });
  } else {
    column.copy({0, values.size()}, values.data());
  }
  // Where 0 marks a missing feature, a label or a weight may still be 0.
  for (std::size_t row = 0; !rules.missing_marks.empty() && row < values.size(); ++row) {
    if (values[row] != 0 && spelling::is_listed_mark(values[row], rules)) values[row] = math::nan;
  }
  return values;
}

[[noreturn]] inline void refuse_missing(const NamedColumn& column, std::size_t row,
                                        std::string_view what) {
  const std::string text = column.text_at(row);
  if (spelling::trimmed(text).empty()) column.refuse(row, concat("the ", what, " is missing"));
  column.refuse(row, concat("the ", what, " is missing, since ", excerpt(text),
                            " is a mark for that; `missing_marks` sets the marks"));
}

/// Whether a text is no label. A mark that is a number may yet be a class, as -1 often is, and so
/// may NA where the column has nulls to say what is missing.
inline bool lacks_label(const NamedColumn& column, std::string_view text, const TextRules& rules) {
  if (!column.is_from_file()) return spelling::trimmed(text).empty();
  return spelling::is_missing(text, rules) &&
         math::is_nan(spelling::number(text, rules.decimal_comma).value_or(math::nan));
}

}  // namespace detail

/// Whether the column holds numbers or truth values. Numbers with a few stray words are refused.
inline bool holds_numbers(const NamedColumn& column, const Shards& shards = {}) {
  if (column.declared.categorical) return false;
  detail::NumberEvidence evidence;
  evidence.add(column, column.rules());
  return std::move(evidence).holds_numbers(
      shards, "; if the labels are classes, name the column in `categorical`");
}

/// Each must be finite. `what` names one in a message.
inline std::vector<double> read_numbers(const NamedColumn& column,
                                        std::string_view what = "value") {
  std::vector<double> values = detail::read_quantities(column, column.rules());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (math::is_nan(values[row])) detail::refuse_missing(column, row, what);
    if (!math::is_finite(values[row]))
      column.refuse(row, detail::concat("the ", what, " is infinite"));
  }
  return values;
}

inline std::vector<double> read_weights(const NamedColumn& column) {
  std::vector<double> weights = read_numbers(column, "weight");
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (weights[row] < 0) column.refuse(row, "the weight is negative");
  }
  return weights;
}

/// A column's distinct labels: by value if they are all numbers or truth values, and otherwise by
/// bytes. Far past `max_classes`, the rest are left out.
inline std::vector<std::string> find_classes(const NamedColumn& column, const Shards& shards = {}) {
  constexpr std::size_t most = 10 * max_classes;
  const TextRules rules = column.rules();
  detail::TextSet texts;
  column.as_text(most).for_each_text([&](std::string_view text, std::size_t, std::size_t) {
    if (texts.size() >= most || texts.contains(text)) return;
    if (!detail::lacks_label(column, text, rules)) texts.emplace(text);
  });
  shards.unite(texts);
  std::vector<std::string> labels = distinct_labels(std::vector(texts.begin(), texts.end()), rules);

  std::vector<std::pair<double, std::string>> by_value;
  for (const std::string& label : labels) {
    const std::optional<double> value = spelling::quantity(label, rules.decimal_comma);
    if (!value) return labels;
    if (!math::is_nan(*value)) by_value.emplace_back(*value, label);
  }
  if (by_value.empty()) return labels;
  std::sort(by_value.begin(), by_value.end());
  labels.clear();
  for (std::size_t k = 0; k < by_value.size(); ++k) {
    const auto& [value, label] = by_value[k];
    // A file's 01 or 1.0 is named 1, unless another label has the same value.
    const bool is_shared = (k > 0 && by_value[k - 1].first == value) ||
                           (k + 1 < by_value.size() && by_value[k + 1].first == value);
    const bool is_plain =
        column.is_from_file() && !is_shared && std::abs(value) < 0x1p53 && !spelling::truth(label);
    labels.emplace_back(is_plain ? spelling::NumberText(value).view() : label);
  }
  return labels;
}

/// Each row's place among the classes.
inline std::vector<double> read_classes(const NamedColumn& column,
                                        std::span<const std::string> classes) {
  const TextRules rules = column.rules();
  const LabelIndex index(classes, {.decimal_comma = rules.decimal_comma, .pads_numbers = true});
  return detail::read_texts(column.as_text(), [&](std::string_view text, std::size_t row) {
    if (const std::optional<std::size_t> found = index.find(text))
      return static_cast<double>(*found);
    if (detail::lacks_label(column, text, rules) || spelling::is_usual_mark(text))
      detail::refuse_missing(column, row, "label");
    column.refuse(row, detail::excerpt(text) + " is not a class of the training data");
  });
}

/// One row's group, in a spelling that all the rows of that group share.
inline std::string read_group(const NamedColumn& column, std::size_t row) {
  const std::string id = column.text_at(row);
  if (detail::lacks_label(column, id, column.rules())) detail::refuse_missing(column, row, "group");
  const spelling::Meaning meaning = spelling::meaning(id, column.rules());
  return std::string(meaning.is_number ? spelling::NumberText(meaning.number).view()
                                       : meaning.text);
}

/// A number for each row that is equal where the IDs are, such as a customer's. The numbers follow
/// the order of the IDs' texts, and so do not depend on that of the rows.
inline std::vector<double> read_groups(const NamedColumn& column) {
  const TextRules rules = column.rules();
  const NamedColumn ids = column.as_text();
  detail::TextSet texts;
  ids.for_each_text(
      [&](std::string_view id, std::size_t, std::size_t) { detail::add_text(texts, id); });
  const std::vector<std::string> labels =
      distinct_labels(std::vector(texts.begin(), texts.end()), rules);
  const LabelIndex index(labels, rules);
  return detail::read_texts(ids, [&](std::string_view id, std::size_t row) {
    if (detail::lacks_label(column, id, rules)) detail::refuse_missing(column, row, "group");
    return static_cast<double>(index.find(id).value_or(0));
  });
}

/// Numbers in the order of time, from numbers, ordered labels, or ISO 8601 dates or times.
inline std::vector<double> read_times(const NamedColumn& column) {
  if (!column.is_text() || column.rows() == 0) return read_numbers(column, "time");
  const std::string first = column.text_at(0);
  const Feature feature{.categories = column.declared.categories,
                        .notation = detail::notation_of({&first, 1})};
  const FeatureReader reader(feature, column.rules());
  return detail::read_texts(column, [&](std::string_view text, std::size_t row) {
    const auto [kind, value] = reader.read(text);
    if (kind == Reading::Kind::missing) detail::refuse_missing(column, row, "time");
    if (math::is_finite(value)) return value;
    column.refuse(row, "`times` takes all numbers, all ISO 8601 dates or all ISO 8601 times, not " +
                           detail::excerpt(text));
  });
}

}  // namespace spinney
