#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/model/forest.hpp"
#include "spinney/model/loss_names.hpp"

namespace spinney {

/// How a model's trees were made.
enum class TrainingMethod {
  boosting,         ///< In rounds that are all alike, with trees that each feed one output.
  vector_boosting,  ///< Some trees have vector leaves.
  random_forest,
  impurity,  ///< By `grow_decision_tree`.
  other,
  blend,  ///< Several boosted models in one, by `auto_train`.
};

/// A loss, as a model names it.
struct NamedLoss {
  /// As the model's file spells it; empty if it does not say.
  std::string name = {};
  LossKind kind = LossKind::other;
  /// Such as a quantile's level, where the name includes it.
  std::optional<double> parameter = {};
  /// All the words after the name, such as "0.1 0.5 0.9" or "normal 1.5".
  std::string settings = {};

  /// The numbers among the settings.
  [[nodiscard]] std::vector<double> numbers() const {
    std::vector<double> found;
    for (const std::string_view word : detail::words_of(settings)) {
      if (const auto number = detail::parsed<double>(word)) found.push_back(*number);
    }
    return found;
  }
};

/// What a model is, and how it was trained. It is stored in `Forest::attributes`.
struct Origin {
  /// Of its first trees.
  Library library = Library::spinney;
  /// Another library's objective, with its options.
  std::string objective = {};
  TrainingMethod method = TrainingMethod::boosting;
  /// `AnyLoss::name` in the rounds that spinney added last; empty if it added none.
  std::string own_loss = {};
  std::optional<double> l2 = {};
  /// If all the rounds share one.
  std::optional<double> learning_rate = {};
  /// Whether the raw scores lack the offsets that they were trained with.
  bool has_offsets = false;
  /// The columns of the training table, if the program that trained it has noted them.
  std::string label_column = {};
  std::vector<std::string> offset_columns = {};
  /// Its logarithm was added to the offsets.
  std::string exposure_column = {};
  std::string weight_column = {};
  std::string group_column = {};
  /// Whether the program weighted the rows, by a column or otherwise.
  bool has_weights = false;
  /// The features in which the program met no missing value, in rising order.
  std::vector<std::size_t> complete_features = {};
  /// Those whose labels stood after a space in the file, which the program trimmed.
  std::vector<std::size_t> spaced_features = {};
  /// For survival, the column that told whether each event was seen.
  std::string event_column = {};

  /// That of the last rounds.
  [[nodiscard]] NamedLoss loss() const {
    std::string_view words = own_loss.empty() ? objective : own_loss;
    const std::string_view name = detail::take_until(words, ' ');
    return {std::string(name), loss_kind(name), detail::parsed<double>(words), std::string(words)};
  }

  /// LightGBM's files hold the start scores only within the first trees.
  [[nodiscard]] bool hides_start_scores() const { return library == Library::lightgbm; }
};

namespace detail {

inline TrainingMethod method_of(const Forest& forest) {
  if (const auto note = forest.attributes.find("grown_by"); note != forest.attributes.end()) {
    if (note->second == "blend") return TrainingMethod::blend;
    return note->second == "impurity" ? TrainingMethod::impurity : TrainingMethod::other;
  }
  if (forest.averaged) return TrainingMethod::random_forest;
  if (forest.has_vector_leaves()) return TrainingMethod::vector_boosting;
  return forest.places.empty() ? TrainingMethod::boosting : TrainingMethod::other;
}

[[gnu::cold]] inline std::map<std::string, std::string> notes_of(const Origin& origin) {
  std::map<std::string, std::string> notes;
  if (origin.library == Library::lightgbm) notes["lightgbm_objective"] = origin.objective;
  if (origin.library == Library::xgboost) notes["xgboost_objective"] = origin.objective;
  if (origin.library == Library::catboost) notes["catboost_objective"] = origin.objective;
  if (origin.method == TrainingMethod::impurity) notes["grown_by"] = "impurity";
  if (origin.method == TrainingMethod::blend) notes["grown_by"] = "blend";
  if (!origin.own_loss.empty()) notes["loss"] = origin.own_loss;
  if (origin.l2) notes["l2"] = concat(*origin.l2);
  if (origin.learning_rate) notes["learning_rate"] = concat(*origin.learning_rate);
  if (origin.has_offsets) notes["offsets"] = "left out";
  if (!origin.label_column.empty()) notes["label"] = origin.label_column;
  for (std::size_t k = 0; k < origin.offset_columns.size(); ++k) {
    notes[concat("offset_", k)] = origin.offset_columns[k];
  }
  if (!origin.exposure_column.empty()) notes["exposure_column"] = origin.exposure_column;
  if (!origin.weight_column.empty()) notes["weight_column"] = origin.weight_column;
  if (!origin.group_column.empty()) notes["group_column"] = origin.group_column;
  if (!origin.event_column.empty()) notes["event_column"] = origin.event_column;
  if (origin.has_weights) notes["row_weights"] = "used";
  const auto list = [&](const char* key, const std::vector<std::size_t>& features) {
    for (const std::size_t j : features) notes[key] += concat(notes[key].empty() ? "" : " ", j);
  };
  list("complete_features", origin.complete_features);
  list("spaced_features", origin.spaced_features);
  return notes;
}

}  // namespace detail

/// A note that cannot be read counts as absent, since XGBoost's users may note anything.
[[gnu::cold]] inline Origin origin_of(const Forest& forest) {
  const auto has = [&](const std::string& key) { return forest.attributes.contains(key); };
  const auto note = [&](const std::string& key) {
    return has(key) ? forest.attributes.at(key) : "";
  };
  Origin origin{.method = detail::method_of(forest),
                .own_loss = note("loss"),
                .l2 = detail::parsed<double>(note("l2")),
                .learning_rate = detail::parsed<double>(note("learning_rate")),
                .has_offsets = has("offsets"),
                .label_column = note("label"),
                .exposure_column = note("exposure_column"),
                .weight_column = note("weight_column"),
                .group_column = note("group_column"),
                .has_weights = has("row_weights"),
                .event_column = note("event_column")};
  for (const auto& [library, key] : {std::pair{Library::xgboost, "xgboost_objective"},
                                     {Library::lightgbm, "lightgbm_objective"},
                                     {Library::catboost, "catboost_objective"}}) {
    if (!has(key)) continue;
    origin.library = library;
    origin.objective = note(key);
  }
  for (std::size_t k = 0; has(detail::concat("offset_", k)); ++k) {
    origin.offset_columns.push_back(note(detail::concat("offset_", k)));
  }
  const auto read_list = [](const std::string& words, std::vector<std::size_t>& features) {
    for (const std::string_view word : detail::words_of(words)) {
      if (const auto j = detail::parsed<std::size_t>(word)) features.push_back(*j);
    }
  };
  read_list(note("complete_features"), origin.complete_features);
  read_list(note("spaced_features"), origin.spaced_features);
  return origin;
}

/// Changes only the notes on which the origins differ. Of the methods only `impurity` and `blend`
/// are noted; the others show in the trees.
[[gnu::cold]] inline void set_origin(Forest& forest, const Origin& origin) {
  const auto before = detail::notes_of(origin_of(forest));
  const auto after = detail::notes_of(origin);
  for (const auto& [key, note] : before) {
    if (!after.contains(key)) forest.attributes.erase(key);
  }
  for (const auto& [key, note] : after) {
    if (!before.contains(key) || before.at(key) != note) forest.attributes[key] = note;
  }
}

}  // namespace spinney
