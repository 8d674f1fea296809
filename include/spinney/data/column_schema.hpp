#pragma once

// The features of a dataset that is made from named columns.

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "spinney/core/columns.hpp"
#include "spinney/core/digest.hpp"
#include "spinney/core/ranks.hpp"
#include "spinney/data/dataset_options.hpp"

namespace spinney::detail {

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
