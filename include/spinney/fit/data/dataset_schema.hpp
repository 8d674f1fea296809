#pragma once

// A dataset's schema, from its options or from named columns.

#include <set>
#include <string>
#include <string_view>

#include "spinney/fit/data/dataset_options.hpp"
#include "spinney/table/columns.hpp"

namespace spinney {
namespace detail {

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
  if (!options.start_from) check_distinct(options.feature_names, "feature_names");
  const std::size_t names = options.feature_names.size();
  if (names != 0 && names != columns) {
    fail(ErrorCode::invalid_option, "option feature_names has ", names, " names for ", columns,
         " columns");
  }
  for (std::size_t j = 0; j < names; ++j) {
    // Among named features, only one that a model has dropped may have no name.
    const bool lacks_name = options.feature_names[j].empty() && !options.start_from;
    schema.features[j].name = lacks_name ? concat("Column_", j) : options.feature_names[j];
  }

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

/// The columns, with what the options say of them. Numbers in a `categorical` column stay codes.
inline Columns declared_columns(const Columns& table, const DatasetOptions& options) {
  Columns declared;
  for (int j = 0; NamedColumn column : table.all()) {
    if (const auto order = options.ordered.find(j); order != options.ordered.end()) {
      column.declared.categories = order->second;
    } else if (column.is_text() && std::ranges::count(options.categorical, j) > 0) {
      column.declared.categorical = true;
    }
    declared.add(std::move(column));
    ++j;
  }
  return declared;
}

/// The options for `infer_schema`. A model with no names says nothing of these columns.
inline SchemaOptions schema_options(const DatasetOptions& options) {
  SchemaOptions own{options.weights.span(), options.missing_marks};
  if (!options.start_from) return own;
  const ModelInputs inputs = options.start_from->inputs();
  inputs.check_labels();
  if (std::ranges::all_of(inputs.schema->features, &std::string::empty, &Feature::name)) return own;
  own.earlier = &options.start_from->schema();
  own.imported = inputs.imported;
  return own;
}

/// With the categories of all ranks.
inline Schema schema_of_columns(const Columns& table, const DatasetOptions& options,
                                const Execution& execution) {
  return infer_schema(declared_columns(table, options), schema_options(options), execution).schema;
}

}  // namespace detail

/// A table that is ready for training as a matrix.
struct TrainingMatrix {
  Eigen::MatrixXd X = {};
  /// For `Origin::complete_features`.
  std::vector<std::size_t> complete_features = {};
  std::vector<Warning> warnings = {};
};

/// Does what `Dataset` does with named columns, and makes the options give the features found.
inline TrainingMatrix training_matrix(const Columns& table, DatasetOptions& options,
                                      const Execution& execution = {}) {
  const SchemaOptions own = detail::schema_options(options);
  auto [schema, warnings] = infer_schema(detail::declared_columns(table, options), own, execution);
  InputTally tally;
  Eigen::MatrixXd X = table.matrix(schema, own.imported, tally, execution);
  if (own.earlier != nullptr) {
    for (const Warning& warning : unknown_category_warnings(tally, schema))
      warnings.push_back(warning);
  }
  describe_features(schema, options);
  return {std::move(X), tally.complete_features(schema.features.size()), std::move(warnings)};
}

}  // namespace spinney
