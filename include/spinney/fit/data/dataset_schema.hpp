#pragma once

// A dataset's schema, from its options or from named columns.

#include <set>
#include <string>
#include <string_view>

#include "spinney/base/math/digest.hpp"
#include "spinney/base/parallel/shards.hpp"
#include "spinney/fit/data/dataset_options.hpp"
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

[[gnu::cold]] inline Schema schema_from(const DatasetOptions& options, std::size_t columns) {
  Schema schema{std::vector<Feature>(columns), options.class_labels, options.missing_marks,
                options.sparse_indices};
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
  const auto numeric = [&](int column, std::string_view option) -> Feature& {
    Feature& feature = schema.features[checked_column(column, columns, option)];
    if (!feature.categorical) return feature;
    fail(ErrorCode::invalid_option, "option ", option, " names column ", column,
         ", which is categorical");
  };
  for (const auto& [column, labels] : options.ordered) {
    check_distinct(labels, "ordered");
    numeric(column, "ordered").categories = labels;
  }
  for (const auto& [column, notation] : options.notations) {
    numeric(column, "notations").notation = notation;
  }
  return schema;
}

/// Fills what `own` leaves unsaid from the model's schema, and refuses what contradicts it.
/// New categories may follow the model's.
[[gnu::cold]] inline void inherit_schema(const Schema& earlier, Schema& own) {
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
    if (feature.notation == Notation::number) feature.notation = known.notation;
    if (feature.categories.empty()) feature.categories = known.categories;
    if (std::ranges::mismatch(known.categories, feature.categories).in1 != known.categories.end()) {
      refuse("has other codes for the categories of ", describe_column(own, j));
    }
  }
  if (own.missing_marks.empty()) own.missing_marks = earlier.missing_marks;
  if (own.sparse_indices.empty()) own.sparse_indices = earlier.sparse_indices;
  if (own.class_labels.empty()) own.class_labels = earlier.class_labels;
  if (!earlier.class_labels.empty() && own.class_labels != earlier.class_labels) {
    refuse("has other class labels");
  }
}

/// The model's features, with the categories that only `found` has added after its own.
inline Schema extended_schema(Schema schema, const Schema& found) {
  std::vector<std::string> header;
  header.reserve(found.features.size());
  for (const Feature& feature : found.features) header.push_back(feature.name);
  const auto columns = FeatureNames(schema.features).columns_in(header);
  for (std::size_t j = 0; const std::optional<std::size_t> column : columns) {
    if (column) add_categories(schema.features[j], found.features[*column].categories);
    ++j;
  }
  return schema;
}

/// Turns the distinct texts of each column into the feature that they and the options call for.
inline Schema settled_schema(Schema schema, const DatasetOptions& options) {
  for (int column = 0; Feature & feature : schema.features) {
    if (const auto order = options.ordered.find(column); order != options.ordered.end()) {
      const LabelIndex labels(order->second);
      for (const std::string& text : feature.categories) {
        if (labels.find(text)) continue;
        fail(ErrorCode::invalid_data, "column \"", feature.name, "\" holds ", excerpt(text),
             ", which option ordered lacks");
      }
      feature = {feature.name, false, order->second};
    } else if (std::ranges::count(options.categorical, column) > 0) {
      feature.categories = distinct_labels(feature.categories);
    } else if (feature.categorical) {
      feature = text_feature(feature.name, feature.categories);
    }
    ++column;
  }
  return schema;
}

/// With the categories of all ranks.
inline Schema schema_of_columns(const Columns& table, const DatasetOptions& options,
                                const Shards& shards) {
  Schema schema = table.spellings(options.weights.span());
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
  schema.missing_marks = follows && options.missing_marks.empty()
                             ? options.start_from->schema().missing_marks
                             : options.missing_marks;
  for (Feature& feature : schema.features) {
    std::erase_if(feature.categories, [&](const std::string& text) {
      return spelling::is_listed_mark(text, {schema.missing_marks});
    });
  }
  if (!follows) return settled_schema(std::move(schema), options);
  Schema extended = extended_schema(options.start_from->schema(), schema);
  extended.missing_marks = schema.missing_marks;
  return extended;
}

}  // namespace spinney::detail
