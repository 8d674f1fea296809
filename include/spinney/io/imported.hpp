#pragma once

// What another library's file leaves open, and how the user settles it. Both follow from the
// forest's notes, so they outlast a conversion.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/io/lightgbm/match_lists.hpp"

namespace spinney::detail {

/// A note that cannot be read counts as absent, since XGBoost's users may note anything.
inline std::vector<lightgbm::LabelList> pandas_lists(const Forest& forest) try {
  const auto note = forest.attributes.find(lightgbm::pandas_key);
  if (note == forest.attributes.end()) return {};
  return lightgbm::LabelListReader(note->second).read();
} catch (const Error&) {
  return {};
}

/// A list that matters is given out only with all the others.
inline bool has_unmatched_lists(const Forest& forest,
                                const std::vector<lightgbm::LabelList>& lists) {
  for (const Feature& feature : forest.schema.features) {
    if (!feature.categories.empty()) return false;
  }
  if (find_note(forest.attributes, codes_for_labels.key()) != nullptr) return false;
  for (const lightgbm::LabelList& list : lists) {
    if (!lightgbm::are_own_codes(list)) return true;
  }
  return false;
}

inline void warn_of_labels(const Forest& forest, std::vector<Warning>& warnings) {
  if (const auto lists = pandas_lists(forest); has_unmatched_lists(forest, lists)) {
    std::string starts;
    for (const lightgbm::LabelList& list : lists) {
      starts += starts.empty() ? "" : "; ";
      starts += list.labels.empty() ? "empty" : excerpt(list.labels[0]) + "...";
    }
    warn(warnings, WarningCode::unusable_labels,
         "the model does not say which columns its lists of pandas categories (", starts,
         ") belong to; name them all in `category_columns`, or give their codes and say so with "
         "`codes`");
  }
  const auto about = [&](const LabelNote& note, WarningCode code, const char* before,
                         const char* after) {
    const std::string columns = describe_columns(forest.schema, note.features(forest));
    if (!columns.empty()) warn(warnings, code, before, columns, after);
  };
  about(lost_labels, WarningCode::unusable_labels, "the file has lost the labels of ",
        ", since XGBoost before 3.4 cuts short those that are not ASCII; train with a later "
        "XGBoost, or give the codes of every categorical column and say so with `codes`");
  about(unsaved_labels, WarningCode::unusable_labels, "the file has no labels for ",
        ", since XGBoost before 3.1 saves no labels; give the codes of every categorical column, "
        "as in pandas' cat.codes, and say so with `codes`");
  about(rival_labels, WarningCode::uncertain_labels,
        "the model's lists of pandas categories are taken to be those of its categorical features, "
        "but one also fits ",
        ", if that was a pandas category; to settle it, name the columns that were in "
        "`category_columns`");
}

/// The rounds up to XGBoost's `best_iteration`, or all of them if the model notes none.
inline std::size_t best_rounds(const Forest& forest) {
  const auto best = parsed<std::size_t>(note_in(forest.attributes, "best_iteration"));
  return best && *best < forest.rounds() ? *best + 1 : forest.rounds();
}

/// XGBoost's scikit-learn classes stop at `best_iteration`, and its `Booster` does not.
inline bool stops_at_best_round(const Forest& forest) {
  return find_note(forest.attributes, "scikit_learn") != nullptr;
}

inline void warn_of_early_stopping(const Forest& forest, std::vector<Warning>& warnings) {
  const std::size_t best = best_rounds(forest);
  if (best == forest.rounds()) return;
  warn(warnings, WarningCode::unused_model_note, "all ", forest.rounds(),
       " rounds are used, though the model's best_iteration is ", best - 1,
       "; to stop there, set `rounds` to ", best);
}

/// A feature with no name, among features that have names, counts as dropped and is not asked for.
/// So one that the model does use gets a name.
inline void name_used_features(Forest& forest) {
  std::vector<Feature>& features = forest.schema.features;
  bool has_names = false;
  for (const Feature& feature : features) has_names |= !feature.name.empty();
  const auto name = [&](std::size_t j) {
    if (has_names && j < features.size() && features[j].name.empty())
      features[j].name = concat("Column_", j);
  };
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) name(node.feature);
  }
  for (const DerivedColumn& column : forest.derived) {
    for (const std::uint32_t j : column.sources) name(j);
  }
}

inline std::vector<Warning> import_warnings(const Forest& forest) {
  std::vector<Warning> warnings;
  warn_of_labels(forest, warnings);
  warn_of_early_stopping(forest, warnings);
  return warnings;
}

/// LightGBM writes a space in a name as an underscore.
inline std::size_t category_column(const Schema& schema, const std::string& name) {
  std::string plain = name;
  for (char& c : plain) c = c == ' ' ? '_' : c;
  for (std::size_t j = 0; j < schema.features.size(); ++j) {
    const std::string& own = schema.features[j].name;
    if (own.empty() ? name == concat(j) || name == concat("Column_", j)
                    : name == own || plain == own) {
      return j;
    }
  }
  fail(ErrorCode::invalid_option, "`category_columns` names ", excerpt(name),
       ", which is not a feature of the model");
}

inline void give_lists_to(std::span<const std::string> names, Forest& forest) {
  constexpr auto code = ErrorCode::invalid_option;
  const std::vector<lightgbm::LabelList> lists = pandas_lists(forest);
  std::vector<std::uint8_t> is_named(forest.schema.features.size());
  for (const std::string& name : names) is_named[category_column(forest.schema, name)] = 1;
  const std::vector<std::size_t> columns = places_of_ones(is_named);
  if (columns.size() != lists.size()) {
    fail(code,
         "`category_columns` must name a column for each list of pandas categories, but it "
         "names ",
         columns.size(), " and the model has ", lists.size());
  }
  const lightgbm::LabelsNeeded needed(forest);
  for (std::size_t i = 0; const std::size_t j : columns) {
    const lightgbm::LabelList& list = lists[i++];
    if (needed[j] > list.labels.size()) {
      fail(code, "`category_columns` names ", describe_column(forest.schema, j),
           ", but the model's splits on it do not fit a list of ", list.labels.size(), " labels");
    }
    lightgbm::give_labels(list, j, forest);
  }
}

/// See `CategoryLabelOptions`.
inline void settle_labels(Forest& forest, std::span<const std::string> columns, bool codes) {
  if (codes && !columns.empty()) {
    fail(ErrorCode::invalid_option, "`category_columns` and `codes` exclude each other");
  }
  for (const LabelNote& note :
       {lost_labels, unsaved_labels, rival_labels, text_labels, codes_for_labels})
    forest.attributes.erase(note.key());
  for (Feature& feature : forest.schema.features) feature.categories.clear();
  if (!codes) return give_lists_to(columns, forest);
  forest.attributes[codes_for_labels.key()] = "";
}

}  // namespace spinney::detail
