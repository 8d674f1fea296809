#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "spinney/base/defaulted.hpp"
#include "spinney/fit/data/start_model.hpp"
#include "spinney/table/numbers.hpp"

namespace spinney {

struct DatasetOptions {
  /// The columns that hold category codes: whole numbers from 0, or NaN.
  std::vector<int> categorical = {};
  /// One for each row. A row of weight 0 is left out altogether.
  Numbers weights = {};
  /// Added to each row's raw scores in training, such as the log of its exposure: one for each row,
  /// or rows x outputs. They take the place of the start scores, and the model leaves them out.
  Numbers offsets = {};
  /// For ranking: the number of rows in each group, in order.
  Numbers group_sizes = {};
  /// For each feature, the bin for missing values included. From 2 to 65535. Unless it is given,
  /// every category with rows enough to be learned gets a bin, however many there are.
  Defaulted<int> max_bins = Defaulted<int>::standard(255);
  Defaulted<int> min_rows_per_bin = Defaulted<int>::standard(3);
  std::vector<std::string> feature_names = {};
  /// The label of each code, by column. These columns are categorical too.
  std::map<int, std::vector<std::string>> categories = {};
  std::vector<std::string> class_labels = {};
  /// Whether an entry that sparse input leaves out is missing, as in XGBoost, rather than 0.
  bool absent_is_missing = false;
  /// Training adds its rounds to this model. It is given here, since it needs the raw features.
  StartModel start_from = {};
  /// Labels from the lowest to the highest, by column. These columns are numeric, so they can be
  /// constrained, and a label's number is its place.
  std::map<int, std::vector<std::string>> ordered = {};
  /// The columns whose numbers stand for dates or times.
  std::map<int, Notation> notations = {};
  /// These two go into the `Schema`, which explains them.
  std::vector<std::string> missing_marks = {};
  std::vector<std::int32_t> sparse_indices = {};
};

/// Makes the options give the schema's features: their names, kinds and categories.
inline void describe_features(const Schema& schema, DatasetOptions& options) {
  options.feature_names.clear();
  for (const Feature& feature : schema.features) {
    const auto column = static_cast<int>(options.feature_names.size());
    if (feature.categorical) {
      options.categories[column] = feature.categories;
    } else if (!feature.categories.empty()) {
      options.ordered[column] = feature.categories;
    }
    if (feature.notation != Notation::number) options.notations[column] = feature.notation;
    options.feature_names.push_back(feature.name);
  }
  if (schema.features.empty() || schema.features[0].name.empty()) options.feature_names.clear();
  if (!schema.missing_marks.empty()) options.missing_marks = schema.missing_marks;
  options.sparse_indices = schema.sparse_indices;
}

/// What rows may have beside their features and labels. `DatasetOptions` explains each.
struct RowOptions {
  Numbers weights = {};
  Numbers offsets = {};
  Numbers group_sizes = {};
};

}  // namespace spinney
