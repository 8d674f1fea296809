#pragma once

// From text to a feature's values. `Columns` and `NamedRow` both read by these rules.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/table/dates.hpp"
#include "spinney/table/labels.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// What a feature makes of a text.
struct Reading {
  enum class Kind : std::uint8_t {
    value,
    missing,
    unknown,     ///< The feature has labels, and this is none of them.
    unreadable,  ///< It is not the number, date or time that the feature takes, or fits two labels.
  };

  Kind kind = Kind::missing;
  /// NaN for every kind but `value`.
  double value = math::nan;
};

class FeatureReader {
 public:
  /// The feature and the rules' marks must outlive it.
  explicit FeatureReader(const Feature& feature, const TextRules& rules = {})
      : feature_(&feature), rules_(rules), labels_(feature.categories, rules) {}

  /// It does not allocate.
  [[nodiscard]] Reading read(std::string_view text) const {
    using enum Reading::Kind;
    const bool has_labels = !feature_->categories.empty();
    // A label wins over blank text and the usual marks, since NA may be a country.
    if (spelling::is_listed_mark(text, rules_) && !(has_labels && spelling::trimmed(text).empty()))
      return {missing};
    if (has_labels) {
      if (const auto code = labels_.find(text)) return {value, static_cast<double>(*code)};
      if (spelling::is_missing(text, rules_)) return {missing};
      return {labels_.is_ambiguous(text) ? unreadable : unknown};
    }
    const std::optional<double> number = feature_->notation == Notation::number
                                             ? spelling::quantity(text, rules_.decimal_comma)
                                             : spelling::seconds(text, feature_->notation);
    if (number) return math::is_nan(*number) ? Reading{missing} : Reading{value, *number};
    return {spelling::is_usual_mark(text) ? missing : unreadable};
  }

  /// To a feature with labels a number is a label, as it would be in a file. To a date or a time
  /// it is seconds. It does not allocate.
  [[nodiscard]] Reading read(double number) const {
    using enum Reading::Kind;
    if (math::is_nan(number) || spelling::is_listed_mark(number, rules_)) return {missing};
    if (feature_->categories.empty()) return {value, number};
    const spelling::NumberText text(number);
    return read(text.view());
  }

 private:
  const Feature* feature_;
  TextRules rules_;
  LabelIndex labels_;
};

namespace detail {

/// Where no label is a number or a date, numbers are most likely codes, given by mistake.
inline bool takes_numbers(const Feature& feature) {
  for (const std::string& label : feature.categories) {
    if (spelling::has_value(label)) return true;
  }
  return feature.categories.empty();
}

[[gnu::cold]] inline std::string why_no_number(std::string_view text, bool is_from_file) {
  const bool may_have_comma =
      is_from_file && !spelling::number(text) && spelling::number(text, true);
  return concat(excerpt(text), " is not a plain number",
                may_have_comma ? "; if its comma is a decimal mark, use `decimal_comma`" : "");
}

[[gnu::cold]] inline std::string why_no_date(std::string_view text) {
  return concat(excerpt(text), " looks like a date or a time, but is not in ISO 8601; convert the ",
                "column to a form such as 2020-01-31 or 09:45, or name it in `categorical`");
}

[[gnu::cold]] inline std::string why_unreadable(const Feature& feature, std::string_view text,
                                                bool is_from_file) {
  if (!feature.categories.empty())
    return concat(excerpt(text),
                  " fits several of the model's labels; spell it just as one of them");
  if (feature.categorical)
    return concat(excerpt(text),
                  " is not a plain number, and the model has only codes for these categories");
  return concat(feature.notation == Notation::number ? why_no_number(text, is_from_file)
                : feature.notation == Notation::date
                    ? excerpt(text) + " is not an ISO 8601 date, such as 2020-01-31"
                    : excerpt(text) + " is not an ISO 8601 time, such as 09:45",
                "; if it marks a missing value, name it in `missing_marks`");
}

}  // namespace detail

}  // namespace spinney
