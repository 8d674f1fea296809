#pragma once

// The features of a CatBoost model, which numbers the numeric and the categorical ones apart and
// knows a label only by its hash.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spinney/io/catboost/counts.hpp"
#include "spinney/io/catboost/keys.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::catboost {

inline constexpr std::string_view how_to_save_labels =
    "; use save_model(path, format=\"json\", pool=training_pool), with all the training rows";

/// CatBoost rounds a value to a float, and asks whether that is above the border. Yes goes right.
inline Node above(std::uint32_t column, float border) {
  return {.feature = column,
          .missing = Missing::nan,
          .missing_left = true,
          .threshold = greatest_rounding_below(from_key<float>(key_of(border) + 1))};
}

/// Whether a categorical feature has one label.
struct OneHot {
  std::uint32_t column = 0;
  std::int32_t code = 0;
};

class Features {
 public:
  Features(const Json& info, const CountTables& tables, Schema& schema) {
    for (const char* kind : {"text_features", "embedding_features"}) {
      if (!items(info, kind).empty()) refuse("the model has ", kind, ", which are not supported");
    }
    const Json::array_t& numeric = items(info, "float_features");
    const Json::array_t& categorical = items(info, "categorical_features");
    most_columns_ = numeric.size() + categorical.size() + most_unlisted;
    for (const Json& feature : numeric) {
      const std::string& nan = text_field(feature, "nan_value_treatment");
      if (nan != "AsIs" && nan != "AsFalse" && nan != "AsTrue")
        refuse("the nan_value_treatment ", excerpt(nan), " is not supported");
      numeric_[index_field(feature, "feature_index")] = {add(feature, schema), nan == "AsTrue"};
    }
    for (const Json& feature : categorical) {
      const std::uint32_t column = add(feature, schema);
      schema.features[column].categorical = true;
      categorical_[index_field(feature, "feature_index")].column = column;
    }
    if (!categorical.empty()) give_labels(info, tables, schema);
  }

  /// It takes a split, or a part of a combination, that has float_feature_index and border.
  [[nodiscard]] Node numeric_test(const Json& test) const {
    const Numeric& feature = entry(numeric_, test, "float_feature_index");
    Node node = above(feature.column, float_field(test, "border"));
    node.missing_left = !feature.nan_is_above;
    return node;
  }

  /// It takes a split or a part that has cat_feature_index and value.
  [[nodiscard]] OneHot one_hot_test(const Json& test) const {
    const Categorical& feature = entry(categorical_, test, "cat_feature_index");
    const std::size_t label = label_with(key_of_one(hash_of(member(test, "value"))));
    const std::size_t code = count_below<std::size_t>(feature.labels, label);
    if (code == feature.labels.size() || feature.labels[code] != label)
      refuse("a split tests a label that its feature does not have");
    return {feature.column, static_cast<std::int32_t>(code)};
  }

  /// It takes a part of a combination that has cat_feature_index.
  [[nodiscard]] Factor factor(const Json& part) const {
    const Categorical& feature = entry(categorical_, part, "cat_feature_index");
    return {feature.column, feature.hashes};
  }

 private:
  /// CatBoost can drop unused features from its lists, but the others keep their columns.
  static constexpr std::size_t most_unlisted = std::size_t{1} << 20;
  static constexpr std::size_t most_label_bytes = std::size_t{1} << 30;

  struct Numeric {
    std::uint32_t column = 0;
    bool nan_is_above = false;
  };

  struct Categorical {
    std::uint32_t column = 0;
    /// By code: the place in the file's labels, which rises, and the hash.
    std::vector<std::size_t> labels = {};
    std::vector<std::uint64_t> hashes = {};
  };

  template <class Entry>
  static const Entry& entry(const std::map<std::size_t, Entry>& entries, const Json& owner,
                            const char* key) {
    const auto found = entries.find(index_field(owner, key));
    if (found == entries.end()) refuse(key, " names an unknown feature");
    return found->second;
  }

  std::uint32_t add(const Json& feature, Schema& schema) {
    const std::size_t column = index_field(feature, "flat_feature_index");
    if (column >= most_columns_ || !columns_.insert(column).second)
      refuse("flat_feature_index ", column, " is out of range or shared");
    if (column >= schema.features.size()) schema.features.resize(column + 1);
    if (find(feature, "feature_id") != nullptr)
      schema.features[column].name = text_field(feature, "feature_id");
    return static_cast<std::uint32_t>(column);
  }

  [[nodiscard]] std::size_t label_with(std::uint64_t key) const {
    const auto found = label_by_key_.find(key);
    if (found == label_by_key_.end())
      refuse("the file lacks some labels of its categories", how_to_save_labels);
    return found->second;
  }

  /// Returns all the labels of each feature that has a statistic of its own, by feature_index.
  [[nodiscard]] std::map<std::size_t, std::set<std::size_t>> own_labels(
      const Json& info, const CountTables& tables) const {
    std::map<std::size_t, std::set<std::size_t>> own;
    std::set<std::string_view> seen;
    for (const Json& statistic : items(info, "ctrs")) {
      const Json::array_t& parts = items(statistic, "elements");
      const std::string& identifier = text_field(statistic, "identifier");
      if (parts.size() != 1 || !seen.insert(identifier).second) continue;
      for (const auto& [key, counts] : tables.at(identifier).counts_by_key)
        own[index_field(parts[0], "cat_feature_index")].insert(label_with(key));
    }
    for (const Json& feature : items(info, "categorical_features")) {
      const auto labels = own.find(index_field(feature, "feature_index"));
      if (labels == own.end()) continue;
      for (const Json& hash : items(feature, "values"))
        labels->second.insert(label_with(key_of_one(hash_of(hash))));
    }
    return own;
  }

  /// The file has one list of labels for all features. One whose own are not known takes them all.
  void give_labels(const Json& info, const CountTables& tables, Schema& schema) {
    std::vector<std::pair<std::string_view, std::uint64_t>> all;
    for (const Json& label : items(info, "cat_features_hash"))
      all.emplace_back(text_field(label, "value"), hash_of(member(label, "hash")));
    if (all.empty()) refuse("the file has no labels for its categories", how_to_save_labels);
    std::sort(all.begin(), all.end());
    for (std::size_t i = 0; i < all.size(); ++i) label_by_key_[key_of_one(all[i].second)] = i;

    const std::map<std::size_t, std::set<std::size_t>> own = own_labels(info, tables);
    std::size_t sharers = 0;
    for (const auto& [index, feature] : categorical_) sharers += own.contains(index) ? 0U : 1U;
    std::size_t bytes = 0;
    for (const auto& [text, hash] : all) bytes += sizeof(std::string) + text.size();
    if (sharers * bytes > most_label_bytes) {
      refuse(sharers, " features share a list of ", all.size(),
             " labels, whose copies would be over the limit of 1 GiB");
    }
    for (auto& [index, feature] : categorical_) {
      if (const auto labels = own.find(index); labels != own.end()) {
        feature.labels.assign(labels->second.begin(), labels->second.end());
      } else {
        for (std::size_t i = 0; i < all.size(); ++i) feature.labels.push_back(i);
      }
      if (feature.labels.size() > no_category) refuse("a feature has over 16777216 labels");
      for (const std::size_t label : feature.labels) {
        schema.features[feature.column].categories.emplace_back(all[label].first);
        feature.hashes.push_back(all[label].second);
      }
    }
  }

  std::size_t most_columns_ = 0;
  std::set<std::size_t> columns_;
  /// By feature_index.
  std::map<std::size_t, Numeric> numeric_;
  std::map<std::size_t, Categorical> categorical_;
  std::unordered_map<std::uint64_t, std::size_t> label_by_key_;
};

}  // namespace spinney::detail::catboost
