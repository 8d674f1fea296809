#pragma once

// How the model was trained: what it notes, what its trees show, and what the caller adds.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/explain/drawing.hpp"
#include "spinney/explain/importance.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

/// Names and values. Those with no value are left out.
using Particulars = std::vector<std::pair<std::string, std::string>>;

inline Html listing(const std::string& caption, const Particulars& particulars) {
  Html body;
  for (const auto& [name, value] : particulars) {
    if (value.empty()) continue;
    body += html("<tr><th>", printable(name, 48), "</th><td class=words>", printable(value, 400),
                 "</td></tr>");
  }
  if (body.source.empty()) return {};
  return figure(caption, html("<table class=listing>", body, "</table>"));
}

template <class Value>
std::string setting_text(const Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<Value, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<Value, Growth>) {
    return value == Growth::leaf_wise ? "leaf-wise" : "depth-wise";
  } else if constexpr (std::is_same_v<Value, RowSampling>) {
    return value == RowSampling::uniform ? "uniform" : "by gradient";
  } else if constexpr (std::is_arithmetic_v<Value> || requires { value.is_given(); }) {
    return concat(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? setting_text(*value) : "";
  } else {
    const char* separator = std::is_same_v<Value, std::vector<std::vector<int>>> ? "; " : ", ";
    std::string list;
    for (const auto& item : value) list += (list.empty() ? "" : separator) + setting_text(item);
    return list;
  }
}

inline std::string method_text(TrainingMethod method) {
  if (method == TrainingMethod::boosting) return "gradient boosting";
  if (method == TrainingMethod::vector_boosting) return "gradient boosting, with vector leaves";
  if (method == TrainingMethod::random_forest) return "a random forest";
  if (method == TrainingMethod::impurity) return "one decision tree, grown by impurity";
  if (method == TrainingMethod::blend)
    return "a blend of boosted models, weighted by cross-validation";
  return "other than plain boosting";
}

inline Particulars noted_particulars(const Subject& s) {
  const Origin& origin = s.origin;
  std::string library(name(origin.library));
  if (origin.library != Library::spinney && !origin.own_loss.empty()) library += ", then spinney";
  const auto column_or = [](const std::string& column, bool used) {
    return !column.empty() ? column : used ? "used" : "";
  };
  const auto of_blend = [&notes = s.forest().attributes, &origin](const std::string& key) {
    return origin.method == TrainingMethod::blend && notes.contains(key) ? notes.at(key) : "";
  };
  const std::optional<Interval>& interval = s.forest().interval;
  return {
      {"library", library},
      {"method", method_text(origin.method)},
      {"members", of_blend("members")},
      {"folds", of_blend("folds")},
      {"effort", of_blend("effort")},
      {"imported objective", origin.objective},
      {"loss", origin.own_loss},
      {"link", std::string(name(s.model.link()))},
      {"interval", interval ? concat(percent_text(interval->level), ", calibrated by a margin of ",
                                     number_text(interval->margin))
                            : ""},
      {"learning rate", setting_text(origin.learning_rate)},
      {"L2 penalty", setting_text(origin.l2)},
      {"labels", origin.label_column},
      {"events", origin.event_column},
      {"weights", column_or(origin.weight_column, origin.has_weights)},
      {"offsets", column_or(setting_text(origin.offset_columns),
                            origin.has_offsets && origin.exposure_column.empty())},
      {"exposure", origin.exposure_column},
      {"groups", origin.group_column},
      {"marks for missing", setting_text(s.forest().schema.missing_marks)}};
}

/// How many there are, and the names of those with the most gain.
inline std::string derived_text(const Forest& forest) {
  const std::size_t inputs = forest.schema.features.size();
  std::vector<double> gains(forest.derived.size());
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) {
      if (node.feature >= inputs) gains[node.feature - inputs] += node.gain;
    }
  }
  std::string names;
  for (const std::size_t d : top(gains, 3)) {
    if (gains[d] > 0)
      names += (names.empty() ? ", led by " : "; ") + feature_text(forest, inputs + d);
  }
  return gains.empty() ? "" : concat(gains.size(), names);
}

inline Particulars shown_particulars(const Subject& s) {
  const std::vector<Tree>& trees = s.forest().trees;
  if (trees.empty()) return {{"rounds", "0"}};
  std::size_t leaves = 0;
  std::size_t most_leaves = 0;
  int depth = 0;
  std::uint64_t most_rows = 0;
  std::uint64_t fewest_rows = ~std::uint64_t{0};
  for (const Tree& tree : trees) {
    leaves += tree.leaves.size();
    most_leaves = std::max(most_leaves, tree.leaves.size());
    for (const Drawn& drawn : drawing_order(tree, 0)) depth = std::max(depth, drawn.depth);
    std::uint64_t rows = 0;
    for (const Leaf& leaf : tree.leaves) {
      rows += leaf.rows;
      fewest_rows = std::min(fewest_rows, leaf.rows);
    }
    most_rows = std::max(most_rows, rows);
  }
  const std::vector<double> splits = split_count_importance(s.model).overall;
  const double mean_leaves = static_cast<double>(leaves) / static_cast<double>(trees.size());
  return {{"rounds", concat(s.model.rounds())},
          {"trees", concat(trees.size())},
          {"leaves in a tree",
           concat(number_text(mean_leaves, 3), " on average, and at most ", most_leaves)},
          {"greatest depth", concat(depth)},
          {"most rows in a tree", most_rows > 0 ? concat(most_rows) : ""},
          {"fewest rows in a leaf", most_rows > 0 ? concat(fewest_rows) : ""},
          {"features used",
           concat(std::ssize(splits) - std::ranges::count(splits, 0), " of ", splits.size())},
          {"derived columns", derived_text(s.forest())}};
}

/// Lists the options that differ from the defaults.
inline Particulars option_particulars(const TrainOptions& given) {
  const auto list = [](const TrainOptions& options) {
    Particulars all;
    for_each_option(options, [&](const OptionInfo& info, const auto& value) {
      all.emplace_back(info.name, setting_text(value));
    });
    all.emplace_back("schedule", options.schedule ? "given" : "");
    return all;
  };
  Particulars changed = list(given);
  std::erase_if(changed, [defaults = list({})](const auto& option) {
    return std::ranges::count(defaults, option) > 0;
  });
  changed.emplace_back(changed.empty() ? "all" : "all others", "default");
  return changed;
}

inline Html training(const Subject& s) {
  Particulars notes;
  for (const auto& attribute : s.forest().attributes) {
    if (is_utf8(attribute.second) && notes.size() < 50) notes.emplace_back(attribute);
  }
  const std::optional<TrainOptions>& options = s.options.train_options;
  return html(note(options ? "From the model, and from the options that came with it."
                           : "From the model alone, which does not keep all of its options."),
              warning_list(s.options.warnings), warning_list(s.model.warnings()), "<div class=row>",
              listing("What it notes", noted_particulars(s)),
              listing("What its trees show", shown_particulars(s)),
              options ? listing("Options", option_particulars(*options)) : Html{}, "</div>",
              notes.empty() ? Html{}
                            : html("<details><summary>As the file has them</summary>",
                                   listing("Attributes", notes), "</details>"));
}

}  // namespace spinney::detail::report
