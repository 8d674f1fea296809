#pragma once

// A dataset's schema, from its options or from named columns.

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "spinney/data/dataset_options.hpp"
#include "spinney/math/digest.hpp"
#include "spinney/parallel/shards.hpp"
#include "spinney/table/columns.hpp"

namespace spinney::detail {

inline void check_distinct(const std::vector<std::string>& names, std::string_view option) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) {
      fail(ErrorCode::invalid_option, "option ", option, " holds \"", name, "\" twice");
    }
  }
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

/// Fills what `own` leaves unsaid from the model's schema, and refuses what contradicts it.
/// New categories may follow the model's.
inline void inherit_schema(const Schema& earlier, Schema& own) {
  const auto refuse = [](const auto&... why) {
    fail(ErrorCode::invalid_option, "the model in start_from ", why...);
  };
  if (earlier.features.size() != own.features.size()) {
    refuse("has ", earlier.features.size(), " features, but the data has ", own.features.size());
  }
  for (std::size_t j = 0; j < own.features.size(); ++j) {
    const Feature& known = earlier.features[j];
    Feature& feature = own.features[j];
    if (feature.name.empty()) feature.name = known.name;
    if (!known.name.empty() && known.name != feature.name) {
      refuse("has \"", known.name, "\" where the data has ", describe_column(own, j));
    }
    feature.categorical |= known.categorical;
    if (feature.categories.empty()) feature.categories = known.categories;
    if (std::ranges::mismatch(known.categories, feature.categories).in1 != known.categories.end()) {
      refuse("has other codes for the categories of ", describe_column(own, j));
    }
  }
  if (own.class_labels.empty()) own.class_labels = earlier.class_labels;
  if (!earlier.class_labels.empty() && own.class_labels != earlier.class_labels) {
    refuse("has other class labels");
  }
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
                                const Shards& shards) {
  Schema schema = table.schema(options.weights.span());
  Digest digest;
  for (const Feature& feature : schema.features) digest.add(feature.name, feature.categorical);
  shards.require_same(digest.value, "their columns");
  for (Feature& feature : schema.features) {
    if (!feature.categorical || !shards.are_several()) continue;
    std::set<std::string> labels(feature.categories.begin(), feature.categories.end());
    shards.unite(labels);
    feature.categories.assign(labels.begin(), labels.end());
  }
  const bool follows = options.start_from && !options.start_from->schema().features[0].name.empty();
  return follows ? extended_schema(options.start_from->schema(), schema) : schema;
}

}  // namespace spinney::detail
