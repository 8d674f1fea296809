#pragma once

// What a model expects of named input, and the warnings where the input is otherwise.

#include <algorithm>
#include <cstddef>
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

  /// The counts of each feature, up to the last that has any.
  std::vector<Counts> features = {};

  Counts& operator[](std::size_t feature) {
    if (feature >= features.size()) features.resize(feature + 1);
    return features[feature];
  }

  [[nodiscard]] bool is_complete(std::size_t feature) const {
    return feature >= features.size() || features[feature].missing + features[feature].unknown == 0;
  }

  /// Those of the first `count` features in which every cell gave a value.
  [[nodiscard]] std::vector<std::size_t> complete_features(std::size_t count) const {
    std::vector<std::size_t> complete;
    for (std::size_t j = 0; j < count; ++j) {
      if (is_complete(j)) complete.push_back(j);
    }
    return complete;
  }
};

namespace detail {

inline std::string column_text(const Schema& schema, std::size_t feature) {
  const std::string& name = schema.features[feature].name;
  return name.empty() ? concat("feature ", feature) : concat("column ", excerpt(name));
}

}  // namespace detail

/// A warning for each feature that met categories that the schema lacks.
inline std::vector<Warning> unknown_category_warnings(const InputTally& tally,
                                                      const Schema& schema) {
  std::vector<Warning> warnings;
  for (std::size_t feature = 0; feature < tally.features.size(); ++feature) {
    const InputTally::Counts& counts = tally.features[feature];
    if (counts.unknown == 0) continue;
    detail::warn(warnings, WarningCode::unknown_categories, detail::column_text(schema, feature),
                 " has ", counts.unknown, counts.unknown == 1 ? " cell" : " cells",
                 " with a category that the model does not know",
                 counts.example.empty() ? "" : ", such as ", counts.example,
                 "; those are read as missing, so check the spelling, or train on them");
  }
  return warnings;
}

/// `Model::inputs` makes this for `NamedRow` and `Columns::read`. It keeps the schema alive.
struct ModelInputs {
  std::shared_ptr<const Schema> schema = {};
  /// Another library made the model, and may have respelt its names and labels.
  bool imported = false;
  /// The features that the model's notes or its splits show to have had no missing value in
  /// training, in rising order.
  std::vector<std::size_t> complete_features = {};
  /// `Model::warnings`.
  std::vector<Warning> doubts = {};

  [[nodiscard]] TextRules rules() const { return {schema->missing_marks, false, imported}; }

  /// The first of the doubts that has this code, or null.
  [[nodiscard]] const Warning* doubt(WarningCode code) const {
    for (const Warning& warning : doubts) {
      if (warning.code == code) return &warning;
    }
    return nullptr;
  }

  /// Throws if the model has lost its labels, since a label would then be taken for a code.
  void check_labels() const {
    if (const Warning* lost = doubt(WarningCode::unusable_labels))
      detail::fail(ErrorCode::invalid_model, lost->message);
  }

  /// Throws if the model's labels were guessed. An unknown category tells against the guess.
  void check_may_be_unknown(std::size_t feature) const {
    if (doubt(WarningCode::uncertain_labels) == nullptr) return;
    detail::fail(ErrorCode::invalid_data, detail::column_text(*schema, feature),
                 " does not fit the labels that were taken to be its own; name the columns that "
                 "were pandas categories in `category_columns`");
  }

  /// Warns of unknown categories, which `check_may_be_unknown` must allow, and of missing values in
  /// the complete features.
  [[nodiscard]] std::vector<Warning> warnings(const InputTally& tally) const {
    std::vector<Warning> found = unknown_category_warnings(tally, *schema);
    for (std::size_t j = 0; j < tally.features.size(); ++j) {
      const InputTally::Counts& counts = tally.features[j];
      if (counts.unknown > 0) check_may_be_unknown(j);
      if (counts.missing == 0 ||
          !std::binary_search(complete_features.begin(), complete_features.end(), j))
        continue;
      detail::warn(found, WarningCode::unexpected_missing, detail::column_text(*schema, j), " has ",
                   counts.missing, counts.missing == 1 ? " missing value" : " missing values",
                   ", and had none in training; fill them in, or train on rows that have some");
    }
    return found;
  }
};

}  // namespace spinney
