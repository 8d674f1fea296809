#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/core/numbers.hpp"
#include "spinney/model.hpp"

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
  /// For each feature, the bin for missing values included. From 2 to 65535.
  int max_bins = 255;
  int min_rows_per_bin = 3;
  std::vector<std::string> feature_names = {};
  /// The label of each code, by column. These columns are categorical too.
  std::map<int, std::vector<std::string>> categories = {};
  std::vector<std::string> class_labels = {};
  /// Whether an entry that sparse input leaves out is missing, as in XGBoost, rather than 0.
  bool absent_is_missing = false;
  /// Training adds its rounds to this model. It is given here, since it needs the raw features.
  std::optional<Model> start_from = {};
};

namespace detail {

inline void check_distinct(const std::vector<std::string>& names, std::string_view option) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      fail(ErrorCode::invalid_option, "option ", option, " holds \"", name, "\" twice");
    }
  }
}

/// Makes the options give these features.
inline void describe_features(const Schema& schema, DatasetOptions& options) {
  options.feature_names.clear();
  for (const Feature& feature : schema.features) {
    const auto column = static_cast<int>(options.feature_names.size());
    if (feature.categorical) options.categories[column] = feature.categories;
    options.feature_names.push_back(feature.name);
  }
  if (schema.features.empty() || schema.features[0].name.empty()) options.feature_names.clear();
}

inline Schema schema_from(const DatasetOptions& options, std::size_t columns) {
  Schema schema{std::vector<Feature>(columns), options.class_labels};
  check_distinct(options.class_labels, "class_labels");
  check_distinct(options.feature_names, "feature_names");
  const std::size_t names = options.feature_names.size();
  if (names != 0 && names != columns) {
    fail(ErrorCode::invalid_option, "option feature_names has ", names, " names for ", columns,
         " columns");
  }
  for (std::size_t j = 0; j < names; ++j) schema.features[j].name = options.feature_names[j];

  const auto make_categorical = [&](int column, std::string_view option) -> Feature& {
    Feature& feature = schema.features[checked_column(column, columns, option)];
    feature.categorical = true;
    return feature;
  };
  for (const int column : options.categorical) make_categorical(column, "categorical");
  for (const auto& [column, labels] : options.categories) {
    check_distinct(labels, "categories");
    make_categorical(column, "categories").categories = labels;
  }
  return schema;
}

}  // namespace detail
}  // namespace spinney
