#pragma once

// Writes LightGBM's text models. docs/formats.md gives the rules.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/lightgbm/label_types.hpp"
#include "spinney/io/lightgbm/parameters.hpp"
#include "spinney/io/lightgbm/rules.hpp"
#include "spinney/model/lower.hpp"
#include "spinney/model/sparse_indices.hpp"

namespace spinney::detail::lightgbm {

template <class Items, class Value = std::identity>
std::string list_line(std::string_view key, const Items& items, const Value& value = {}) {
  std::string line = concat(key, "=");
  for (const auto& item : items) {
    append_text(line, std::invoke(value, item));
    line += ' ';
  }
  if (!items.empty()) line.pop_back();
  return line + '\n';
}

inline void check_writable(const Forest& forest, std::size_t t) {
  for (const Node& node : forest.trees[t].nodes) {
    const auto refuse = [&](const auto&... why) {
      fail(ErrorCode::invalid_model, "LightGBM cannot express tree ", t, ": a node on ",
           describe_column(forest.schema, node.feature), why...);
    };
    if (node.categorical && node.missing_left)
      refuse(" sends missing values with its listed categories");
    if (!node.categorical && parts_tiny_values(node.threshold)) {
      refuse(" has the threshold ", node.threshold,
             ", and it reads so small a value as zero; train on that column scaled up");
    }
  }
}

/// A set takes a word, of at least two bytes, for every 32 codes up to its highest.
inline void check_set_sizes(std::span<const Tree> trees) {
  std::size_t words = 0;
  for (const Tree& tree : trees) {
    for (const Node& node : tree.nodes) {
      if (node.category_count > 0) words += to_size(tree.left_categories(node).back() / 32);
    }
  }
  if (2 * words <= max_imported_bytes) return;
  fail(ErrorCode::invalid_model,
       "the category codes are so high that LightGBM's file would be over the limit of 2 GiB");
}

inline std::string write_tree(const Tree& tree, std::size_t index, double shrinkage) {
  std::vector<double> thresholds;
  std::vector<std::size_t> bounds{0};
  std::vector<std::uint32_t> words;
  for (const Node& node : tree.nodes) {
    thresholds.push_back(node.categorical ? static_cast<double>(bounds.size() - 1)
                                          : with_zero_band(node.threshold));
    if (!node.categorical) continue;
    const auto codes = tree.left_categories(node);
    words.resize(words.size() + (codes.empty() ? 0 : to_size(codes.back() / 32)) + 1);
    for (const std::int32_t code : codes)
      words[bounds.back() + to_size(code / 32)] |= 1U << code % 32;
    bounds.push_back(words.size());
  }
  const auto decision_type = [](const Node& n) {
    return static_cast<int>(n.missing) << 2 | (n.missing_left ? 2 : 0) | (n.categorical ? 1 : 0);
  };
  const auto count = [](const Leaf& leaf) {
    return std::min<std::uint64_t>(leaf.rows, std::numeric_limits<std::int32_t>::max());
  };
  const auto& nodes = tree.nodes;
  return concat(
      "Tree=", index, "\nnum_leaves=", tree.leaves.size(), "\nnum_cat=", bounds.size() - 1, "\n",
      list_line("split_feature", nodes, &Node::feature),
      list_line("split_gain", nodes, &Node::gain), list_line("threshold", thresholds),
      list_line("decision_type", nodes, decision_type), list_line("left_child", nodes, &Node::left),
      list_line("right_child", nodes, &Node::right),
      list_line("leaf_value", tree.leaves, &Leaf::value),
      list_line("leaf_weight", tree.leaves, &Leaf::hessian),
      list_line("leaf_count", tree.leaves, count),
      list_line("internal_value", nodes, [](const Node& n) { return n.unsplit.value; }),
      list_line("internal_weight", nodes, [](const Node& n) { return n.unsplit.hessian; }),
      list_line("internal_count", nodes, [&](const Node& n) { return count(n.unsplit); }),
      words.empty() ? "" : list_line("cat_boundaries", bounds) + list_line("cat_threshold", words),
      "is_linear=0\nshrinkage=", shrinkage, "\n\n\n");
}

/// LightGBM takes one tree for each output in turn, and has no start scores outside its trees.
inline std::vector<std::string> write_trees(const Forest& forest) {
  for (std::size_t t = 0; t < forest.trees.size(); ++t) check_writable(forest, t);
  std::vector<Tree> trees = trees_in_turn(forest);
  if (forest.averaged && trees.size() != forest.rounds() * forest.outputs()) {
    fail(ErrorCode::invalid_model, "LightGBM cannot average rounds of parallel trees");
  }
  for (std::size_t k = 0; k < forest.outputs() && forest.trees.empty(); ++k) {
    trees.push_back({.leaves = {{forest.start_scores[k]}}});
  }
  check_set_sizes(trees);
  std::vector<std::string> blocks(trees.size());
  // LightGBM's refit takes steps of this size, and full ones where the start scores are.
  const double rate = origin_of(forest).learning_rate.value_or(1);
  for (std::size_t i = 0; i < trees.size(); ++i) {
    blocks[i] = write_tree(trees[i], i, i < forest.outputs() ? 1 : rate);
  }
  return blocks;
}

/// LightGBM gives the ranges of the training data here; a forest knows only those of its splits.
inline std::vector<std::string> feature_infos(const Forest& forest) {
  const std::vector<Feature>& features = forest.schema.features;
  // These are keys of doubles: a categorical feature's codes, and another's thresholds.
  std::vector<std::vector<std::int64_t>> seen(features.size());
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) {
      if (node.categorical != features[node.feature].categorical) continue;
      for (const double code : tree.left_categories(node))
        seen[node.feature].push_back(key_of(code));
      if (!node.categorical) seen[node.feature].push_back(key_of(with_zero_band(node.threshold)));
    }
  }
  std::vector<std::string> infos(features.size(), "none");
  for (std::size_t j = 0; j < features.size(); ++j) {
    std::int64_t* const first = seen[j].data();
    std::sort(first, first + seen[j].size());
    const std::int64_t* const end = std::unique(first, first + seen[j].size());
    if (features[j].categorical) {
      infos[j] = concat(-1);
      for (const std::int64_t* key = first; key != end; ++key)
        infos[j] += concat(":", static_cast<std::int32_t>(from_key<double>(*key)));
    } else if (first != end) {
      infos[j] = concat("[", from_key<double>(*first), ":", from_key<double>(end[-1]), "]");
    }
  }
  return infos;
}

inline std::string importance_lines(const Forest& forest, const std::vector<std::string>& names) {
  // A key is the feature, less 2^24 for each of its splits, so the most used come first.
  constexpr auto a_split = static_cast<std::int64_t>(max_features);
  std::vector<std::int64_t> keys(names.size());
  for (std::size_t j = 0; j < names.size(); ++j) keys[j] = static_cast<std::int64_t>(j);
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) keys[node.feature] -= node.gain > 0 ? a_split : 0;
  }
  std::sort(keys.data(), keys.data() + keys.size());
  std::string lines;
  for (const std::int64_t key : keys) {
    const std::int64_t j = key & (a_split - 1);
    if (key < 0) lines += concat(names[to_size(j)], "=", (j - key) / a_split, "\n");
  }
  return lines;
}

/// Keys and values in turn: how the model was trained, and what is known of its labels.
inline std::vector<std::string> kept_notes(const Forest& forest) {
  auto notes = notes_of(origin_of(forest));
  for (const auto& note : forest.attributes) {
    if (note.first.starts_with(LabelNote::prefix) || note.first == "floor_is_far")
      set_note(notes, note.first, note.second);
  }
  std::vector<std::string> words;
  for (const auto& [key, note] : notes) {
    words.push_back(key);
    words.push_back(note);
  }
  return words;
}

/// Lines for the header, with what LightGBM has no place for.
inline std::string own_lines(const Forest& forest, const std::vector<std::string>& plain) {
  const std::vector<Feature>& features = forest.schema.features;
  std::vector<std::string> names;
  std::vector<std::string> labels;
  bool unnamed = true;
  bool has_notations = false;
  for (const Feature& feature : features) {
    names.push_back(feature.name);
    for (const std::string& label : feature.categories) labels.push_back(label);
    unnamed &= feature.name.empty();
    has_notations |= feature.notation != Notation::number;
  }
  std::string lines = concat(list_line("spinney_start_scores", forest.start_scores),
                             "spinney_notes=", escape_words(kept_notes(forest)), "\n");
  if (!unnamed && (names != plain || names[0] == "Column_0")) {
    lines += concat("spinney_feature_names=", escape_words(names), "\n");
  }
  if (!forest.schema.class_labels.empty()) {
    lines += concat("spinney_class_labels=", escape_words(forest.schema.class_labels), "\n");
  }
  if (forest.class_threshold != 0.5)
    lines += concat("spinney_class_threshold=", forest.class_threshold, "\n");
  if (forest.floor) lines += concat("spinney_floor=", *forest.floor, "\n");
  if (!forest.schema.missing_marks.empty()) {
    lines += concat("spinney_missing_marks=", escape_words(forest.schema.missing_marks), "\n");
  }
  const auto notation = [](const Feature& feature) { return static_cast<int>(feature.notation); };
  if (has_notations) lines += list_line("spinney_notations", features, notation);
  if (labels.empty() && !forest.attributes.contains(pandas_key)) return lines;
  const auto label_count = [](const Feature& feature) { return feature.categories.size(); };
  return concat(lines, list_line("spinney_category_counts", features, label_count),
                "spinney_categories=", escape_words(labels), "\n");
}

inline std::string write(const Forest& forest) {
  refuse_derived(forest);
  if (!forest.schema.sparse_indices.empty()) return write(with_all_columns(forest));
  const std::string objective = write_objective(forest);
  refuse_floor(forest);
  const std::vector<std::string> blocks = write_trees(forest);
  const std::vector<std::string> names = plain_names(forest.schema.features);
  std::string text = concat(
      "tree\nversion=v4\nnum_class=", forest.outputs(),
      "\nnum_tree_per_iteration=", forest.outputs(),
      "\nlabel_index=0\nmax_feature_idx=", names.size() - 1, "\n",
      objective == "custom" ? "" : concat("objective=", objective, "\n"),
      forest.averaged ? "average_output\n" : "", list_line("feature_names", names),
      list_line("feature_infos", feature_infos(forest)), own_lines(forest, names),
      list_line("tree_sizes", blocks, [](const std::string& block) { return block.size(); }), "\n");
  for (const std::string& block : blocks) text += block;
  text += concat("end of trees\n\nfeature_importances:\n", importance_lines(forest, names),
                 parameter_lines(forest, objective), "\n", pandas_key, ":",
                 write_label_lists(forest), "\n");
  return text;
}

}  // namespace spinney::detail::lightgbm
