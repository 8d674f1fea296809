#pragma once

// Reads CatBoost's JSON models. docs/formats.md gives the rules.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/io/catboost/read_tree.hpp"
#include "spinney/io/catboost/statistics.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail::catboost {

/// A nested tree takes a level for each of its own.
inline constexpr json::Rules json_rules{.max_depth = 128};

/// The loss's parameter, as a word to follow its name; empty if it has none that spinney's takes.
inline std::string loss_setting(const std::string& name, const Json& loss) {
  const Json* settings = find(loss, "params");
  for (const auto& [owner, key] :
       {std::pair{"Quantile", "alpha"}, {"Tweedie", "variance_power"}, {"Huber", "delta"}}) {
    if (name != owner || settings == nullptr || find(*settings, key) == nullptr) continue;
    if (const auto value = parsed<double>(text_field(*settings, key))) return concat(" ", *value);
  }
  return name == "Quantile" ? " 0.5" : "";
}

inline void take_loss(const Json& loss, Forest& forest) {
  const std::string& name = text_field(loss, "type");
  forest.link = link_of_objective(Library::catboost, name);
  set_origin(forest, {Library::catboost, name + loss_setting(name, loss)});
}

/// A sum of models holds its loss as text. If theirs differ it has none, and predicts raw scores.
inline void read_loss(const Json& info, Forest& forest) {
  if (const Json* parameters = find(info, "params"))
    return take_loss(member(*parameters, "loss_function"), forest);
  if (const Json* loss = find(info, "loss_function"))
    return take_loss(json::parse(text_of(*loss, "loss_function"), json_rules), forest);
  set_origin(forest, {Library::catboost});
}

inline std::string class_label(const Json& name) {
  if (name.is_boolean()) return name.get<bool>() ? "True" : "False";
  if (name.is_number_integer()) return concat(name.get<std::int64_t>());
  return name.is_number() ? concat(name.get<double>()) : text_of(name, "a class's name");
}

/// A class that was declared, but had no rows, has no output.
inline void read_class_labels(const Json& info, Forest& forest) {
  const Json* classes = find(info, "class_params");
  if (classes == nullptr || forest.classes() == 0) return;
  const Json::array_t& names = items(*classes, "class_names");
  for (const double place : numbers(*classes, "class_to_label")) {
    if (!names.empty() && (place < 0 || place >= static_cast<double>(names.size())))
      refuse("class_to_label names an unknown class");
    forest.schema.class_labels.push_back(
        names.empty() ? concat(place) : class_label(names[static_cast<std::size_t>(place)]));
    if (forest.schema.class_labels.size() > forest.classes())
      refuse("class_to_label has more classes than the model");
  }
}

inline void read_threshold(const Json& info, Forest& forest) {
  constexpr const char* key = "binclass_probability_threshold";
  const Json* threshold = find(info, key);
  if (threshold == nullptr || forest.classes() != 2 || forest.outputs() != 1) return;
  forest.class_threshold = threshold->is_string() ? number_in<double>(text_of(*threshold, key), key)
                                                  : number_of(*threshold, key);
}

/// CatBoost counts the labels once for each target, and for each way of cutting a target into
/// classes. Its JSON keeps only one of those tables for a combination of categories. The statistics
/// of one table are listed in rising order, so a fall shows that a second table was lost.
inline void refuse_lost_tables(const Json::array_t& statistics, const Forest& forest) {
  const std::string loss = origin_of(forest).loss().name;
  const bool has_targets =
      loss == "SurvivalAft" ||
      (forest.outputs() > 1 && (loss.starts_with("MultiRMSE") || loss == "MultiLogloss" ||
                                loss == "MultiCrossEntropy" || loss.ends_with("MultiTarget")));
  std::map<std::string, std::vector<float>> last_by_table;
  for (const Json& statistic : statistics) {
    const std::string& type = text_field(statistic, "ctr_type");
    if (has_targets && type != "Counter" && type != "FeatureFreq") {
      refuse(
          "CatBoost's JSON has lost the category statistics of all but one of the model's "
          "targets; train with a one_hot_max_size that covers the categories, or a model for "
          "each target");
    }
    std::vector<float> order;
    for (const char* key :
         {"target_border_idx", "prior_numerator", "prior_denomerator", "shift", "scale"})
      order.push_back(float_field(statistic, key));
    if (order > std::exchange(last_by_table[text_field(statistic, "identifier")], order)) continue;
    refuse("CatBoost's JSON has kept only one of several tables of the category statistic ", type,
           "; train with one TargetBorderCount for it, and sum models without KeepAllTables");
  }
}

inline void read_trees(const Json& document, const Questions& questions, double scale,
                       Forest& forest) {
  const bool is_symmetric = find(document, "trees") == nullptr;
  if (is_symmetric) member(document, "oblivious_trees");
  for (const Json& json : items(document, is_symmetric ? "oblivious_trees" : "trees")) {
    const auto t = static_cast<std::uint32_t>(forest.trees.size());
    try {
      TreeReader reader(questions, forest.outputs());
      forest.trees.push_back(is_symmetric ? std::move(reader).symmetric(json)
                                          : std::move(reader).nested(json));
    } catch (const Error& error) {
      refuse("tree ", t, ": ", error.what());
    }
    change_values(forest.trees[t], [scale](double value) { return math::product(scale, value); });
    if (t == 0) add_to_values(forest.trees[t], forest.start_scores);
    forest.places.push_back({t, 0});
  }
}

inline Forest read(std::string_view bytes) {
  const Json document = json::parse(bytes, json_rules);
  const Json& info = member(document, "features_info");
  const Json::array_t& scale_and_bias = items(document, "scale_and_bias");
  if (scale_and_bias.size() != 2 || !scale_and_bias[1].is_array() || scale_and_bias[1].empty()) {
    refuse(
        "scale_and_bias must be a number and a list of biases; load the model in CatBoost 1.0 or "
        "later, and save it again");
  }
  Forest forest;
  for (const Json& bias : scale_and_bias[1].get_ref<const Json::array_t&>())
    forest.start_scores.push_back(number_of(bias, "a bias"));
  read_loss(member(document, "model_info"), forest);
  read_class_labels(member(document, "model_info"), forest);
  read_threshold(member(document, "model_info"), forest);

  const CountTables tables = read_count_tables(document);
  const Features features(info, tables, forest.schema);
  const std::vector<std::uint32_t> statistics =
      StatisticsReader(features, tables, forest).read(items(info, "ctrs"), bytes.size());
  refuse_lost_tables(items(info, "ctrs"), forest);
  read_trees(document, Questions(info, features, statistics),
             number_of(scale_and_bias[0], "the scale"), forest);
  return forest;
}

}  // namespace spinney::detail::catboost
