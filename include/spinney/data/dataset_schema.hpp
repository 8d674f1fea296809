#pragma once

// A dataset's schema, from its options or from named columns.

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "spinney/core/columns.hpp"
#include "spinney/core/digest.hpp"
#include "spinney/core/ranks.hpp"
#include "spinney/data/dataset_options.hpp"

namespace spinney::detail {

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

/// The model's features, with the categories that only `found` has added after its own.
inline Schema extended_schema(Schema schema, const Schema& found) {
  std::map<std::string_view, const Feature*> by_name;
  for (const Feature& feature : found.features) by_name[feature.name] = &feature;
  for (Feature& feature : schema.features) {
    const auto other = by_name.find(feature.name);
    if (feature.categories.empty() || other == by_name.end()) continue;
    const std::set<std::string> known(feature.categories.begin(), feature.categories.end());
    for (const std::string& label : other->second->categories) {
      if (!known.contains(label)) feature.categories.push_back(label);
    }
  }
  return schema;
}

/// With the categories of all ranks.
inline Schema schema_of_columns(const Columns& table, const DatasetOptions& options,
                                const Ranks& ranks) {
  Schema schema = table.schema(options.weights.span());
  Digest digest;
  for (const Feature& feature : schema.features) digest.add(feature.name, feature.categorical);
  ranks.require_same(digest.value, "their columns");
  for (Feature& feature : schema.features) {
    if (!feature.categorical || !ranks.are_several()) continue;
    std::set<std::string> labels(feature.categories.begin(), feature.categories.end());
    ranks.unite(labels);
    feature.categories.assign(labels.begin(), labels.end());
  }
  const bool follows = options.start_from && !options.start_from->schema().features[0].name.empty();
  return follows ? extended_schema(options.start_from->schema(), schema) : schema;
}

}  // namespace spinney::detail
