#pragma once

// What another library's file leaves open, and how the user settles it. Both follow from the
// forest's notes, so they outlast a conversion.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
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
inline bool has_unmatched_lists(const Forest& forest, std::span<const lightgbm::LabelList> lists) {
  const auto is_unlabelled = [](const Feature& feature) { return feature.categories.empty(); };
  return !std::ranges::all_of(lists, lightgbm::are_own_codes) &&
         std::ranges::all_of(forest.schema.features, is_unlabelled) &&
         !forest.attributes.contains(codes_for_labels.key());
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
  about(unsaved_labels, WarningCode::unused_model_note,
        "XGBoost before 3.1 saves no labels, so the values of ",
        " are taken for codes, as in pandas' cat.codes; if that is what they are, say so with "
        "`codes`");
  about(rival_labels, WarningCode::uncertain_labels,
        "the model's lists of pandas categories are taken to be those of its categorical features, "
        "but one also fits ",
        ", if that was a pandas category; to settle it, name the columns that were in "
        "`category_columns`");
}

inline void warn_of_early_stopping(const Forest& forest, std::vector<Warning>& warnings) {
  const auto note = forest.attributes.find("best_iteration");
  if (note == forest.attributes.end()) return;
  const std::size_t rounds = forest.rounds();
  const std::size_t best = parsed<std::uint32_t>(note->second).value_or(UINT32_MAX);
  if (best + 1 >= rounds) return;
  warn(warnings, WarningCode::unused_model_note, "all ", rounds,
       " rounds are used, though the model's best_iteration is ", best,
       "; to stop there, as XGBoost's scikit-learn classes do, set `rounds` to ", best + 1);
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
  std::ranges::replace(plain, ' ', '_');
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
  std::set<std::size_t> columns;
  for (const std::string& name : names) columns.insert(category_column(forest.schema, name));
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
  std::erase_if(forest.attributes,
                [](const auto& note) { return note.first.starts_with(LabelNote::prefix); });
  for (Feature& feature : forest.schema.features) feature.categories.clear();
  if (!codes) return give_lists_to(columns, forest);
  forest.attributes[codes_for_labels.key()] = "";
}

}  // namespace spinney::detail
