#pragma once

// What one column is, judged from its texts. A survey takes the table in parts, and twice: first it
// counts the kinds of cell, and only then does it hold the distinct texts of a column that needs
// them.

#include <algorithm>
#include <array>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/base/parallel/shards.hpp"
#include "spinney/base/warning.hpp"
#include "spinney/table/distinct_labels.hpp"
#include "spinney/table/feature_reader.hpp"
#include "spinney/table/lookalikes.hpp"
#include "spinney/table/named_column.hpp"

namespace spinney::detail {

using TextSet = std::set<std::string, std::less<>>;

inline void add_text(TextSet& texts, std::string_view text) {
  if (!texts.contains(text)) texts.emplace(text);
}

/// The evidence on whether a column is one of numbers.
class NumberEvidence {
 public:
  void add(const NamedColumn& column, const TextRules& rules) {
    if (!column.is_text()) return;
    const auto add_cells = [&](std::string_view text, std::size_t count, std::size_t row) {
      if (spelling::is_listed_mark(text, rules)) return;
      if (const std::optional<double> number = spelling::number(text, rules.decimal_comma)) {
        if (!math::is_nan(*number)) numbers_ += count;
        if (column.is_from_file()) return;
        // A frame could have stored numbers, so its texts 007 and NA were kept on purpose.
        const bool is_long = std::abs(*number) >= 0x1p53 && std::ranges::all_of(text, is_digit);
        if (is_long || spelling::is_padded(text)) codes_ += count;
        if (math::is_nan(*number) && !spelling::trimmed(text).empty()) marks_ += count;
      } else if (spelling::truth(text)) {
        truths_ += count;
      } else {
        if (words_ == 0) keep_first_word(column, text, row);
        words_ += count;
        if (looks_like_number(text)) formatted_ += count;
        if (some_words_.size() <= 3) add_text(some_words_, spelling::trimmed(text));
      }
    };
    column.for_each_text(add_cells);
  }

  /// Numbers with a few stray words are refused, not guessed. `remedy` ends that message.
  bool holds_numbers(const Shards& shards, std::string_view remedy) && {
    const std::array counts{&numbers_, &truths_, &codes_, &marks_, &words_, &formatted_};
    std::vector<std::size_t> own;
    own.reserve(counts.size());
    for (std::size_t* count : counts) own.push_back(std::exchange(*count, 0));
    for (std::size_t i = 0; const std::size_t count : shards.join(std::move(own)))
      *counts[i++ % counts.size()] += count;
    if (codes_ > 0) return false;
    if (words_ == 0) return numbers_ + truths_ > 0 || marks_ == 0;
    shards.unite(some_words_);
    const std::size_t plain_words = words_ - formatted_ + truths_;
    const bool are_strays = numbers_ >= words_ + truths_ && some_words_.size() <= 3;
    if (!are_strays && numbers_ + formatted_ <= 9 * plain_words) return false;
    // A rank that has no such word hears of the error from one that has.
    if (refusal_.empty()) return false;
    fail(ErrorCode::invalid_data, refusal_, first_is_date_ ? "" : remedy);
  }

 private:
  void keep_first_word(const NamedColumn& column, std::string_view text, std::size_t row) {
    first_is_date_ = looks_like_date(text) && !spelling::has_value(text);
    refusal_ = column.about(
        row, first_is_date_ ? why_no_date(text) : why_no_number(text, column.is_from_file()));
  }

  std::size_t numbers_ = 0;
  std::size_t truths_ = 0;
  std::size_t codes_ = 0;  // among the numbers
  std::size_t marks_ = 0;
  std::size_t words_ = 0;
  std::size_t formatted_ = 0;  // among the words
  TextSet some_words_;
  std::string refusal_;
  bool first_is_date_ = false;
};

class ColumnSurvey {
 public:
  explicit ColumnSurvey(Feature declared)
      : feature_(std::move(declared)),
        kind_(feature_.categorical           ? Kind::categories
              : !feature_.categories.empty() ? Kind::ordered
                                             : Kind::undecided) {}

  /// For a model's feature, which can only gain categories.
  static ColumnSurvey continuing(const Feature& feature) {
    ColumnSurvey survey(feature);
    survey.kind_ =
        feature.categorical && !feature.categories.empty() ? Kind::continued : Kind::settled;
    return survey;
  }

  /// Rows of weight 0 count here, since they too must be read.
  void count_kinds(const NamedColumn& column, const TextRules& rules,
                   std::span<const double> /*weights*/) {
    if (kind_ == Kind::undecided) evidence_.add(column, rules);
  }

  void decide_kind(const Shards& shards) {
    if (kind_ != Kind::undecided) return;
    const bool is_numeric = std::move(evidence_).holds_numbers(
        shards,
        "; if the column holds categories, name it in `categorical`; if this marks a missing "
        "value, name it in `missing_marks`");
    kind_ = is_numeric ? Kind::settled : Kind::text;
  }

  [[nodiscard]] bool needs_texts() const { return kind_ != Kind::settled; }

  void gather_texts(const NamedColumn& column, const TextRules& rules,
                    std::span<const double> weights) {
    if (!needs_texts()) return;
    // Numbers beside a model's words are no new labels. Reading refuses them.
    if (kind_ == Kind::continued && !column.is_text() && !takes_numbers(feature_)) return;
    rules_ = {{}, rules.decimal_comma, rules.pads_numbers};
    const LabelIndex order(std::span(feature_.categories)
                               .first(kind_ == Kind::ordered ? feature_.categories.size() : 0),
                           rules);
    is_from_frame_ = !column.is_from_file();
    weights = weights.first(std::min(weights.size(), column.rows()));
    std::size_t nulls = column.rows() - to_size(std::ranges::count(weights, 0.0));
    const auto add_cells = [&](std::string_view text, std::size_t count, std::size_t row) {
      nulls -= count;
      if (spelling::is_missing(text, rules)) {
        if (rules.missing_marks.empty()) add_text(marks_, spelling::trimmed(text));
        return;
      }
      filled_ += count;
      if (texts_.contains(text)) return;
      texts_.emplace(text);
      if (kind_ == Kind::ordered && !order.find(text))
        column.refuse(row, concat(excerpt(text), " is not among its labels in `ordered`"));
    };
    column.as_text().for_each_text(add_cells, weights);
    if (nulls > 0) add_text(marks_, "");
  }

  Feature feature(const Shards& shards, std::vector<Warning>& warnings) && {
    if (kind_ == Kind::settled || kind_ == Kind::ordered) return std::move(feature_);
    shards.unite(texts_);
    shards.unite(marks_);
    // A mark such as NA among words means missing. But if a frame's column also has nulls or other
    // marks, or has nothing else, then its marks are categories, as NA is for Namibia.
    if (is_from_frame_ && (marks_.size() > 1 || texts_.empty())) {
      marks_.erase("");
      texts_.merge(marks_);
    }
    std::vector<std::string> texts(texts_.begin(), texts_.end());
    if (kind_ == Kind::continued) {
      add_categories(feature_, texts, rules_);
      return std::move(feature_);
    }
    const Notation notation = kind_ == Kind::text ? notation_of(texts) : Notation::number;
    if (notation != Notation::number) return {.name = feature_.name, .notation = notation};
    feature_ = {feature_.name, true, distinct_labels(std::move(texts), rules_)};
    if (kind_ == Kind::text) {
      check_are_no_dates();
      check_are_no_amounts(shards.sum(filled_), warnings);
    }
    if (marks_.size() > 1) {
      warn(warnings, WarningCode::unexpected_missing, "in ", column_text(), ", both ",
           excerpt(*marks_.begin()), " and ", excerpt(*marks_.rbegin()), " are read as missing; ",
           "if one is a category, list the true marks with `missing_marks`");
    }
    return std::move(feature_);
  }

 private:
  enum class Kind { undecided, settled, text, categories, ordered, continued };

  [[nodiscard]] std::string column_text() const { return "column " + excerpt(feature_.name); }

  void check_are_no_dates() const {
    const std::vector<std::string>& labels = feature_.categories;
    const auto dates = std::ranges::count_if(labels, looks_like_date);
    if (dates < 2 || 2 * dates <= std::ssize(labels)) return;
    const auto is_iso = [](const std::string& label) {
      return notation_of({&label, 1}) != Notation::number;
    };
    const auto stray = std::ranges::find_if_not(labels, is_iso);
    if (stray == labels.end()) {
      fail(ErrorCode::invalid_data, column_text(), " mixes dates with times of day; give it one ",
           "form, or name it in `categorical`");
    }
    if (looks_like_date(*stray))
      fail(ErrorCode::invalid_data, column_text(), ": ", why_no_date(*stray));
    fail(ErrorCode::invalid_data, column_text(), ": ", excerpt(*stray), " is no ISO 8601 date or ",
         "time like the rest; mend it, name it in `missing_marks`, or name the column in ",
         "`categorical`");
  }

  /// Warns of identifiers, and of labels that differ only in their numbers, as amounts with a unit
  /// do. Those that start with a letter are taken for codes.
  void check_are_no_amounts(std::size_t cells, std::vector<Warning>& warnings) const {
    const std::vector<std::string>& labels = feature_.categories;
    if (labels.size() < 10) return;
    const auto unit_of = [](std::string label) {
      std::erase_if(label, [](char c) { return is_digit(c) || c == '.' || c == '-'; });
      return label;
    };
    const std::string unit = unit_of(labels[0]);
    const bool are_amounts = std::ranges::all_of(labels, [&](const std::string& label) {
      return !is_letter(label[0]) && unit_of(label) == unit && !spelling::number(label);
    });
    const bool nearly_all_differ = labels.size() >= 20 && 5 * labels.size() > 4 * cells;
    if (!are_amounts && !nearly_all_differ) return;
    warn(warnings, WarningCode::distinct_text, column_text(), " has ", labels.size(),
         " different texts in ", cells, " cells, such as ", excerpt(labels[0]), ", which are read ",
         "as categories with no order; write them as plain numbers, leave the column out, or name ",
         "it in `categorical`");
  }

  Feature feature_;
  Kind kind_;
  NumberEvidence evidence_;
  TextRules rules_;  // without the marks, since their storage may end with a part of the table
  TextSet texts_;
  TextSet marks_;  // the default marks that were met; a null is kept as the empty text
  bool is_from_frame_ = false;
  std::size_t filled_ = 0;  // the cells that are not missing
};

}  // namespace spinney::detail
