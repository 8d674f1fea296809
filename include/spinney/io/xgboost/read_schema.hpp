#pragma once

// The features of an XGBoost model, and the labels of their categories.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "spinney/io/label_notes.hpp"
#include "spinney/io/xgboost/document.hpp"
#include "spinney/io/xgboost/objective.hpp"
#include "spinney/model/sparse_indices.hpp"

namespace spinney::detail::xgboost {

/// UBJSON has no wide unsigned numbers, so their bits are stored as signed ones.
inline std::vector<std::string> whole_labels(const Json& encoding) {
  const Json* given = find(encoding, "type");
  const auto is_type = [&](int type) { return given != nullptr && *given == type; };
  const int unsigned_bits = is_type(12) ? 16 : is_type(14) ? 32 : is_type(16) ? 64 : 0;
  std::vector<std::string> labels;
  for (const std::int64_t value : integers(encoding, "values")) {
    const auto bits = static_cast<std::uint64_t>(value);
    labels.push_back(unsigned_bits == 0 ? concat(value)
                                        : concat(bits & (UINT64_MAX >> (64 - unsigned_bits))));
  }
  return labels;
}

/// The file has their bytes end to end, and their offsets.
inline std::vector<std::string> text_labels_of(const Json& encoding) {
  const std::vector<std::int64_t> bytes = integers(encoding, "values");
  const std::vector<std::int64_t> offsets = integers(encoding, "offsets");
  std::vector<std::string> labels;
  for (std::size_t i = 1; i < offsets.size(); ++i) {
    if (offsets[i - 1] < 0 || offsets[i] < offsets[i - 1] || offsets[i] > std::ssize(bytes)) {
      fail(ErrorCode::invalid_model, "the labels of the categories are out of range");
    }
    std::string& label = labels.emplace_back();
    for (std::int64_t b = offsets[i - 1]; b < offsets[i]; ++b)
      label += static_cast<char>(bytes[to_size(b)]);
  }
  return labels;
}

inline void read_labels(const Json& encoding, const Version& version, std::size_t feature,
                        Forest& forest) {
  std::vector<std::string>& labels = forest.schema.features[feature].categories;
  const bool is_text = find(encoding, "offsets") != nullptr;
  labels = is_text ? text_labels_of(encoding) : whole_labels(encoding);
  const auto is_ascii = [](const std::string& label) {
    return std::ranges::all_of(label, [](char c) { return static_cast<std::uint8_t>(c) < 128; });
  };
  // Before 3.4 the offsets count characters, and only that many bytes are saved.
  if (version < Version{3, 4} && !std::ranges::all_of(labels, is_ascii)) {
    labels.clear();
    lost_labels.add(forest, feature);
  }
  if (is_text && !labels.empty()) text_labels.add(forest, feature);
}

/// Some files describe no features. Every feature takes memory, so if very many columns have
/// no split, only the others become features, and the last, which keeps the table's width.
inline void make_plain_features(std::size_t stated, Forest& forest) {
  constexpr std::size_t most_unused = std::size_t{1} << 20;
  if (stated <= most_unused) return forest.schema.features.resize(stated);
  std::set<std::int32_t> used{static_cast<std::int32_t>(stated - 1)};
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) used.insert(static_cast<std::int32_t>(node.feature));
  }
  if (to_size(*used.rbegin()) >= stated)
    fail(ErrorCode::invalid_model, "a tree has an unknown feature");
  if (stated - used.size() <= most_unused) return forest.schema.features.resize(stated);
  forest.schema = sparse_schema({used.begin(), used.end()});
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) {
      node.feature = static_cast<std::uint32_t>(count_below<std::int32_t>(
          forest.schema.sparse_indices, static_cast<std::int32_t>(node.feature)));
    }
  }
}

/// The forest must have its trees already.
inline void read_schema(const Json& learner, const Json& model, const Version& version,
                        Forest& forest) {
  const std::size_t stated = parameter(member(learner, "learner_model_param"), "num_feature", 0);
  if (stated > max_features) fail(ErrorCode::invalid_model, "there are over 16777216 features");
  const auto one_for_each = [stated](const Json& owner, const char* key) -> const Json::array_t& {
    const Json::array_t& list = items(owner, key);
    if (list.empty() || list.size() == stated) return list;
    fail(ErrorCode::invalid_model, key, " has ", list.size(), " items for ", stated, " features");
  };
  const Json::array_t& names = one_for_each(learner, "feature_names");
  const Json::array_t& types = one_for_each(learner, "feature_types");
  const Json* cats = find(model, "cats");
  const Json::array_t& encodings = one_for_each(cats == nullptr ? model : *cats, "enc");

  if (names.empty() && types.empty() && encodings.empty())
    return make_plain_features(stated, forest);
  std::vector<Feature>& features = forest.schema.features;
  features.resize(stated);
  for (std::size_t j = 0; j < names.size(); ++j) features[j].name = text_of(names[j], "a name");
  for (std::size_t j = 0; j < types.size(); ++j) {
    features[j].categorical = types[j] == "c";
    const bool has_labels = !encodings.empty() && !items(encodings[j], "values").empty();
    // Names are the sign of a data frame.
    if (features[j].categorical && !has_labels && !names.empty()) unsaved_labels.add(forest, j);
  }
  for (std::size_t j = 0; j < encodings.size(); ++j) read_labels(encodings[j], version, j, forest);
}

}  // namespace spinney::detail::xgboost
