#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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
  /// The name as the model's file spells it. It is empty if the file does not say.
  std::string name = {};
  LossKind kind = LossKind::other;
  /// A number such as a quantile's level, where the name includes it.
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
  /// The library that grew the first trees.
  Library library = Library::spinney;
  /// Another library's objective, with its options.
  std::string objective = {};
  TrainingMethod method = TrainingMethod::boosting;
  /// `AnyLoss::name` in the rounds that spinney added last; empty if it added none.
  std::string own_loss = {};
  std::optional<double> l2 = {};
  /// It is noted only if all the rounds share one.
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
  /// The features whose labels stood after a space in the file, which the program trimmed.
  std::vector<std::size_t> spaced_features = {};
  /// For survival, the column that told whether each event was seen.
  std::string event_column = {};

  /// The loss of the last rounds.
  [[nodiscard]] NamedLoss loss() const {
    std::string_view words = own_loss.empty() ? objective : own_loss;
    const std::string_view name = detail::take_until(words, ' ');
    return {std::string(name), loss_kind(name), detail::parsed<double>(words), std::string(words)};
  }

  /// LightGBM's files hold the start scores only within the first trees.
  [[nodiscard]] bool hides_start_scores() const { return library == Library::lightgbm; }
};

namespace detail {

using Notes = std::map<std::string, std::string>;

/// Returns null if there is no such note.
[[gnu::noinline]] inline const std::string* find_note(const Notes& notes, std::string_view key) {
  const auto found = notes.find(std::string(key));
  return found == notes.end() ? nullptr : &found->second;
}

/// Returns no text if there is no such note.
[[gnu::noinline]] inline std::string_view note_in(const Notes& notes, std::string_view key) {
  const std::string* note = find_note(notes, key);
  return note == nullptr ? std::string_view() : *note;
}

[[gnu::noinline]] inline void set_note(Notes& notes, std::string_view key, std::string_view text) {
  notes[std::string(key)] = text;
}

/// The library must not be spinney.
constexpr std::string_view objective_key(Library library) {
  if (library == Library::lightgbm) return "lightgbm_objective";
  return library == Library::xgboost ? "xgboost_objective" : "catboost_objective";
}

// Loading and serving need only these parts of an `Origin`, and so compile only these.

inline Library library_of(const Forest& forest) {
  for (const Library library : {Library::catboost, Library::lightgbm, Library::xgboost}) {
    if (find_note(forest.attributes, objective_key(library)) != nullptr) return library;
  }
  return Library::spinney;
}

inline bool has_offsets(const Forest& forest) {
  return find_note(forest.attributes, "offsets") != nullptr;
}

/// A model with any other note on its offsets predicts without them.
inline bool needs_offsets(const Forest& forest) {
  return note_in(forest.attributes, "offsets") == "needed";
}

/// Whether the model notes that the feature had no missing value in training.
inline bool is_complete(const Forest& forest, std::size_t feature) {
  std::string_view rest = note_in(forest.attributes, "complete_features");
  while (!rest.empty()) {
    if (parsed<std::size_t>(take_until(rest, ' ')) == feature) return true;
  }
  return false;
}

inline void note_l2(Notes& notes, double l2) { set_note(notes, "l2", concat(l2)); }

inline TrainingMethod method_of(const Forest& forest) {
  if (const std::string* note = find_note(forest.attributes, "grown_by")) {
    if (*note == "blend") return TrainingMethod::blend;
    return *note == "impurity" ? TrainingMethod::impurity : TrainingMethod::other;
  }
  if (forest.averaged) return TrainingMethod::random_forest;
  if (forest.has_vector_leaves()) return TrainingMethod::vector_boosting;
  return forest.places.empty() ? TrainingMethod::boosting : TrainingMethod::other;
}

template <class Value>
struct OriginNote {
  std::string_view key;
  Value Origin::*member;
};

/// The members that are noted as they are, unless they are empty.
inline constexpr auto text_notes =
    std::to_array<OriginNote<std::string>>({{"loss", &Origin::own_loss},
                                            {"label", &Origin::label_column},
                                            {"exposure_column", &Origin::exposure_column},
                                            {"weight_column", &Origin::weight_column},
                                            {"group_column", &Origin::group_column},
                                            {"event_column", &Origin::event_column}});

/// The members that are noted as numbers with spaces between them.
inline constexpr auto list_notes = std::to_array<OriginNote<std::vector<std::size_t>>>(
    {{"complete_features", &Origin::complete_features},
     {"spaced_features", &Origin::spaced_features}});

[[gnu::cold]] inline Notes notes_of(const Origin& origin) {
  Notes notes;
  if (origin.library != Library::spinney)
    set_note(notes, objective_key(origin.library), origin.objective);
  if (origin.method == TrainingMethod::impurity) set_note(notes, "grown_by", "impurity");
  if (origin.method == TrainingMethod::blend) set_note(notes, "grown_by", "blend");
  if (origin.l2) note_l2(notes, *origin.l2);
  if (origin.learning_rate) set_note(notes, "learning_rate", concat(*origin.learning_rate));
  if (origin.has_offsets) set_note(notes, "offsets", "needed");
  if (origin.has_weights) set_note(notes, "row_weights", "used");
  for (std::size_t k = 0; k < origin.offset_columns.size(); ++k)
    set_note(notes, concat("offset_", k), origin.offset_columns[k]);
  for (const auto& [key, member] : text_notes) {
    if (!(origin.*member).empty()) set_note(notes, key, origin.*member);
  }
  for (const auto& [key, member] : list_notes) {
    std::string words;
    for (const std::size_t j : origin.*member) words += concat(words.empty() ? "" : " ", j);
    if (!words.empty()) set_note(notes, key, words);
  }
  return notes;
}

}  // namespace detail

/// A note that cannot be read counts as absent, since XGBoost's users may note anything.
[[gnu::cold]] inline Origin origin_of(const Forest& forest) {
  using detail::find_note, detail::note_in, detail::parsed;
  const detail::Notes& notes = forest.attributes;
  Origin origin{.library = detail::library_of(forest),
                .method = detail::method_of(forest),
                .l2 = parsed<double>(note_in(notes, "l2")),
                .learning_rate = parsed<double>(note_in(notes, "learning_rate")),
                .has_offsets = detail::has_offsets(forest),
                .has_weights = find_note(notes, "row_weights") != nullptr};
  if (origin.library != Library::spinney)
    origin.objective = note_in(notes, detail::objective_key(origin.library));
  std::vector<std::string>& offsets = origin.offset_columns;
  while (const std::string* name = find_note(notes, detail::concat("offset_", offsets.size())))
    offsets.push_back(*name);
  for (const auto& [key, member] : detail::text_notes) origin.*member = note_in(notes, key);
  for (const auto& [key, member] : detail::list_notes) {
    for (const std::string_view word : detail::words_of(note_in(notes, key))) {
      if (const auto j = parsed<std::size_t>(word)) (origin.*member).push_back(*j);
    }
  }
  return origin;
}

/// Changes only the notes on which the origins differ. Of the methods only `impurity` and `blend`
/// are noted; the others show in the trees.
[[gnu::cold]] inline void set_origin(Forest& forest, const Origin& origin) {
  const detail::Notes before = detail::notes_of(origin_of(forest));
  const detail::Notes after = detail::notes_of(origin);
  for (const auto& [key, note] : before) {
    if (detail::find_note(after, key) == nullptr) forest.attributes.erase(key);
  }
  for (const auto& [key, note] : after) {
    const std::string* earlier = detail::find_note(before, key);
    if (earlier == nullptr || *earlier != note) detail::set_note(forest.attributes, key, note);
  }
}

}  // namespace spinney
