#pragma once

// What a model expects of named input, and the warnings where the input is otherwise.

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/table/schema.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney {

/// The cells that gave their feature no value.
struct InputTally {
  struct Counts {
    std::size_t missing = 0;
    std::size_t unknown = 0;
    /// The first unknown category, in quotes, and perhaps where it stood.
    std::string example = {};
  };

  /// By feature; only those that have any.
  std::map<std::size_t, Counts> features = {};
};

namespace detail {

inline std::string column_text(const Schema& schema, std::size_t feature) {
  const std::string& name = schema.features[feature].name;
  return name.empty() ? concat("feature ", feature) : concat("column ", excerpt(name));
}

/// Throws that the feature cannot take this text.
[[noreturn]] inline void refuse_text(const Schema& schema, std::size_t feature,
                                     std::string_view text) {
  const Feature& own = schema.features[feature];
  if (!own.categories.empty()) {
    fail(ErrorCode::invalid_data, column_text(schema, feature), " has no category ", excerpt(text));
  }
  fail(ErrorCode::invalid_data, column_text(schema, feature), " must hold ",
       own.categorical                    ? "the codes of its categories"
       : own.notation == Notation::number ? "numbers"
                                          : "ISO 8601 dates or times",
       ", not text such as ", excerpt(text));
}

}  // namespace detail

/// One for each feature that met categories that the schema lacks.
inline std::vector<Warning> unknown_category_warnings(const InputTally& tally,
                                                      const Schema& schema) {
  std::vector<Warning> warnings;
  for (const auto& [feature, counts] : tally.features) {
    if (counts.unknown == 0) continue;
    detail::warn(warnings, WarningCode::unknown_categories, detail::column_text(schema, feature),
                 " has ", counts.unknown, counts.unknown == 1 ? " cell" : " cells",
                 " with a category that the model does not know",
                 counts.example.empty() ? "" : ", such as ", counts.example,
                 "; those are read as missing, so check the spelling, or train on them");
  }
  return warnings;
}

/// From `Model::inputs`, for `NamedRow` and `Columns::read`. It keeps the schema alive.
struct ModelInputs {
  std::shared_ptr<const Schema> schema = {};
  /// Another library made the model, and may have respelt its names and labels.
  bool imported = false;
  /// Those that are known, from the model's notes or its splits, to have had no missing value in
  /// training. In rising order.
  std::vector<std::size_t> complete_features = {};
  /// `Model::warnings`.
  std::vector<Warning> doubts = {};

  [[nodiscard]] TextRules rules() const { return {schema->missing_marks, false, imported}; }

  /// Throws if the model has lost its labels, since a label would then be taken for a code.
  void check_labels() const {
    const auto lost = std::ranges::find(doubts, WarningCode::unusable_labels, &Warning::code);
    if (lost != doubts.end()) detail::fail(ErrorCode::invalid_model, lost->message);
  }

  /// Throws if the model's labels were guessed. An unknown category tells against the guess.
  void check_may_be_unknown(std::size_t feature) const {
    if (std::ranges::count(doubts, WarningCode::uncertain_labels, &Warning::code) == 0) return;
    detail::fail(ErrorCode::invalid_data, detail::column_text(*schema, feature),
                 " does not fit the labels that were taken to be its own; name the columns that "
                 "were pandas categories in `category_columns`");
  }

  /// Of unknown categories, which `check_may_be_unknown` must allow, and of missing values in the
  /// complete features.
  [[nodiscard]] std::vector<Warning> warnings(const InputTally& tally) const {
    std::vector<Warning> found = unknown_category_warnings(tally, *schema);
    for (const auto& [j, counts] : tally.features) {
      if (counts.unknown > 0) check_may_be_unknown(j);
      if (counts.missing == 0 || !std::ranges::binary_search(complete_features, j)) continue;
      const Feature& feature = schema->features[j];
      const bool is_plain = !feature.categorical && feature.categories.empty() &&
                            feature.notation == Notation::number;
      detail::warn(found, WarningCode::unexpected_missing, detail::column_text(*schema, j), " has ",
                   counts.missing, counts.missing == 1 ? " missing value" : " missing values",
                   ", and had none in training", is_plain ? ", so those are read as 0" : "",
                   "; fill them in, or train on rows that have some");
    }
    return found;
  }
};

}  // namespace spinney
