#pragma once

// From text to a feature's values. `Columns`, `NamedRow` and the program all read by these rules.

#include <algorithm>
#include <array>
#include <charconv>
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
    unreadable,  ///< It is not the number, date or time that the feature takes.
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
    if (spelling::is_listed_mark(text, rules_)) return {missing};
    if (!feature_->categories.empty()) {
      // A label wins over the usual marks, since NA may be a country.
      if (const auto code = labels_.find(text)) return {value, static_cast<double>(*code)};
      return {spelling::is_missing(text, rules_) ? missing : unknown};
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
    std::array<char, 400> text;  // any double fits, with no exponent
    char* const end =
        std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed).ptr;
    if (rules_.decimal_comma) std::replace(text.data(), end, '.', ',');
    return read(std::string_view(text.data(), end));
  }

 private:
  const Feature* feature_;
  TextRules rules_;
  LabelIndex labels_;
};

/// `date` or `time` if all the texts but the usual marks are one; otherwise `number`.
inline Notation notation_of(std::span<const std::string> texts) {
  for (const Notation notation : {Notation::date, Notation::time}) {
    const auto is_one = [&](const std::string& text) {
      return spelling::seconds(text, notation).has_value();
    };
    const auto fits = [&](const std::string& text) {
      return is_one(text) || spelling::is_usual_mark(text);
    };
    if (std::all_of(texts.begin(), texts.end(), fits) &&
        std::any_of(texts.begin(), texts.end(), is_one)) {
      return notation;
    }
  }
  return Notation::number;
}

/// The feature for a column that holds these texts: dates, times, or else categories.
inline Feature text_feature(const std::string& name, std::span<const std::string> texts,
                            const TextRules& rules = {}) {
  const Notation notation = notation_of(texts);
  if (notation != Notation::number) return {.name = name, .notation = notation};
  return {name, true, distinct_labels(texts, rules)};
}

/// Adds the texts that are new to a categorical feature with labels, after its own.
inline void add_categories(Feature& feature, std::vector<std::string> texts,
                           const TextRules& rules = {}) {
  if (!feature.categorical || feature.categories.empty()) return;
  std::erase_if(texts, [known = LabelIndex(feature.categories, rules)](const std::string& text) {
    return known.find(text).has_value();
  });
  const std::vector<std::string> fresh = distinct_labels(texts, rules);
  feature.categories.insert(feature.categories.end(), fresh.begin(), fresh.end());
}

}  // namespace spinney
