#pragma once

// Reads LightGBM's text models. docs/formats.md gives the rules.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/io/lightgbm/match_lists.hpp"
#include "spinney/io/lightgbm/parameters.hpp"
#include "spinney/io/lightgbm/rules.hpp"
#include "spinney/io/lightgbm/section.hpp"

namespace spinney::detail::lightgbm {

[[gnu::noinline]] inline void require(bool holds, const char* fault) {
  if (!holds) fail(ErrorCode::invalid_model, fault);
}

/// A categorical node's threshold is the number of its bit set.
[[gnu::cold]] inline void read_categories(const Section& lines, Tree& tree) {
  const auto bounds = lines.integers("cat_boundaries", Section::any);
  const auto words = lines.integers("cat_threshold", Section::any, 0, UINT32_MAX);
  constexpr const char* misfit = "cat_boundaries does not fit cat_threshold";
  require(!bounds.empty() && bounds.back() == std::ssize(words), misfit);
  std::vector<std::uint32_t> starts(bounds.size());
  for (std::size_t set = 0; set + 1 < bounds.size(); ++set) {
    require(bounds[set] <= bounds[set + 1] && bounds[set + 1] <= bounds.back(), misfit);
    for (std::int64_t w = bounds[set]; w < bounds[set + 1]; ++w) {
      for (auto bits = static_cast<std::uint32_t>(words[to_size(w)]); bits != 0; bits &= bits - 1) {
        const auto code =
            static_cast<std::int32_t>(32 * (w - bounds[set]) + std::countr_zero(bits));
        tree.categories.push_back(code);
      }
    }
    starts[set + 1] = static_cast<std::uint32_t>(tree.categories.size());
  }
  for (Node& node : tree.nodes) {
    if (!node.categorical) continue;
    const double set = std::exchange(node.threshold, 0);
    if (!math::is_finite(set) || set < 0 || set >= static_cast<double>(starts.size() - 1)) {
      fail(ErrorCode::invalid_model, "a node names set ", set,
           " of categories, which is not there");
    }
    node.first_category = starts[static_cast<std::size_t>(set)];
    node.category_count = starts[static_cast<std::size_t>(set) + 1] - node.first_category;
  }
}

/// Copies a line's numbers to a member of each item, unless the line is absent or empty.
/// `member_of(i)` refers to item i's.
template <class MemberOf>
void read_column(const Section& lines, std::string_view key, std::size_t count,
                 const MemberOf& member_of) {
  using Member = std::remove_reference_t<decltype(member_of(0))>;
  if (lines.value_or(key, "").empty()) return;
  if constexpr (std::is_same_v<Member, double>) {
    const std::vector<double> numbers = lines.reals(key, count);
    for (std::size_t i = 0; i < count; ++i) member_of(i) = numbers[i];
  } else {
    const std::vector<std::int64_t> numbers = lines.integers(key, count);
    for (std::size_t i = 0; i < count; ++i) member_of(i) = static_cast<Member>(numbers[i]);
  }
}

[[gnu::cold]] inline void read_nodes(const Section& lines, Tree& tree) {
  const std::size_t count = tree.nodes.size();
  const auto features = lines.integers("split_feature", count, INT32_MIN, INT32_MAX);
  const auto thresholds = lines.reals("threshold", count);
  const auto lefts = lines.integers("left_child", count, INT32_MIN, INT32_MAX);
  const auto rights = lines.integers("right_child", count, INT32_MIN, INT32_MAX);
  const auto types = lines.has("decision_type") ? lines.integers("decision_type", count, 0, 255)
                                                : std::vector<std::int64_t>(count);
  bool has_categories = false;
  Node* const nodes = tree.nodes.data();
  for (std::size_t i = 0; i < count; ++i) {
    Node& node = nodes[i];
    node.feature = static_cast<std::uint32_t>(features[i]);
    node.left = static_cast<std::int32_t>(lefts[i]);
    node.right = static_cast<std::int32_t>(rights[i]);
    node.categorical = (types[i] & 1) != 0;
    node.missing_left = (types[i] & 3) == 2;
    node.missing = static_cast<Missing>(types[i] >> 2);
    const double x = thresholds[i];
    node.threshold = node.categorical || math::is_nan(x) ? x : with_zero_band(x);
    has_categories |= node.categorical;
  }
  using I = std::size_t;
  read_column(
      lines, "split_gain", count, [=](I i) -> auto& { return nodes[i].gain; });
  read_column(
      lines, "internal_value", count, [=](I i) -> auto& { return nodes[i].unsplit.value; });
  read_column(
      lines, "internal_weight", count, [=](I i) -> auto& { return nodes[i].unsplit.hessian; });
  read_column(
      lines, "internal_count", count, [=](I i) -> auto& { return nodes[i].unsplit.rows; });
  if (has_categories) read_categories(lines, tree);
}

[[gnu::cold]] inline void read_tree(const Section& lines, Tree& tree) {
  require(lines.value_or("is_linear", "0") == "0", "linear trees are not supported");
  // Such trees look like later ones, but treat zeros and categories otherwise.
  require(!lines.has("leaf_parent") || lines.has("num_cat"),
          "it is from one of LightGBM's first releases, whose models LightGBM no longer loads");
  const std::size_t count = lines.count("num_leaves");
  require(count > 0 && count <= lines["leaf_value"].size(),
          "leaf_value does not have num_leaves numbers");
  std::vector<Node>(count - 1).swap(tree.nodes);
  std::vector<Leaf>(count).swap(tree.leaves);
  Leaf* const leaves = tree.leaves.data();
  using I = std::size_t;
  read_column(
      lines, "leaf_value", count, [=](I i) -> auto& { return leaves[i].value; });
  read_column(
      lines, "leaf_weight", count, [=](I i) -> auto& { return leaves[i].hessian; });
  read_column(
      lines, "leaf_count", count, [=](I i) -> auto& { return leaves[i].rows; });
  if (count > 1) read_nodes(lines, tree);
}

[[gnu::noinline]] inline void check_items(std::string_view key, std::size_t items,
                                          std::size_t features) {
  if (items == features) return;
  fail(ErrorCode::invalid_model, key, " has ", items, " items for ", features, " features");
}

[[gnu::cold]] inline void read_schema(const Section& header, Schema& schema) {
  const std::size_t count = header.count("max_feature_idx") + 1;
  require(count <= max_features, "there are over 16777216 features");
  const auto names = words_of(header["feature_names"]);
  const auto infos = words_of(header["feature_infos"]);
  check_items("feature_names", names.size(), count);
  check_items("feature_infos", infos.size(), count);
  std::vector<Feature>(count).swap(schema.features);
  bool named = false;
  for (std::size_t j = 0; j < count && !named; ++j) named = names[j] != concat("Column_", j);
  for (std::size_t j = 0; j < count; ++j) {
    if (named) schema.features[j].name = names[j];
    schema.features[j].categorical = infos[j] != "none" && !infos[j].starts_with('[');
  }
  if (header.has("spinney_feature_names")) {
    std::vector<std::string> exact = unescape_words(header["spinney_feature_names"]);
    check_items("spinney_feature_names", exact.size(), count);
    for (std::size_t j = 0; j < count; ++j) schema.features[j].name.swap(exact[j]);
  }
  unescape_words(header.value_or("spinney_class_labels", "")).swap(schema.class_labels);
  unescape_words(header.value_or("spinney_missing_marks", "")).swap(schema.missing_marks);
  if (!header.has("spinney_notations")) return;
  const auto notations = header.integers("spinney_notations", count, 0, 255);
  for (std::size_t j = 0; j < count; ++j)
    schema.features[j].notation = static_cast<Notation>(notations[j]);
}

/// spinney's own lines give the labels of all features end to end, and how many each has.
[[gnu::cold]] inline void read_exact_labels(const Section& header, std::vector<Feature>& features) {
  std::vector<std::string> labels = unescape_words(header["spinney_categories"]);
  const auto counts = header.integers("spinney_category_counts", features.size());
  for (std::size_t j = 0, used = 0; j < features.size(); ++j) {
    require(to_size(counts[j]) <= labels.size() - used, "spinney_categories is short");
    std::vector<std::string>(to_size(counts[j])).swap(features[j].categories);
    for (std::string& label : features[j].categories) label.swap(labels[used++]);
  }
}

/// spinney's own line has keys and values in turn. They replace what the rest of the file implies.
[[gnu::cold]] inline void read_notes(std::string_view line, Forest& forest) {
  const std::vector<std::string> words = unescape_words(line);
  require(words.size() % 2 == 0, "spinney_notes lacks a value");
  forest.attributes.clear();
  for (std::size_t i = 0; i < words.size(); i += 2)
    set_note(forest.attributes, words[i], words[i + 1]);
}

[[gnu::cold]] inline void read_trailer(std::string_view text, const Section& header,
                                       Forest& forest) {
  std::string_view pandas = "null";
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view key = take_until(line, ':');
    if (key == pandas_key) pandas = line;
    if (key.starts_with('[')) read_parameter(key.substr(1), line, forest);
  }
  const bool has_notes = header.has("spinney_notes");
  if (has_notes) read_notes(header["spinney_notes"], forest);
  if (header.has("spinney_categories")) {
    read_exact_labels(header, forest.schema.features);
    // Unless LightGBM wrote the lists first, they were made from these labels.
    if (!has_notes || library_of(forest) != Library::lightgbm) return;
  } else {
    match_lists(LabelListReader(pandas).read(), words_of(header["feature_infos"]), forest);
  }
  if (pandas != "null") set_note(forest.attributes, pandas_key, pandas);
}

[[gnu::cold]] inline void read_outputs(const Section& header, Forest& forest) {
  const std::size_t outputs =
      header.count(header.has("num_tree_per_iteration") ? "num_tree_per_iteration" : "num_class");
  require(outputs <= max_outputs, "there are over 131072 outputs");
  std::vector<double>(outputs).swap(forest.start_scores);
  if (header.has("spinney_start_scores"))
    header.reals("spinney_start_scores", outputs).swap(forest.start_scores);
  if (header.has("spinney_floor")) forest.floor = header.reals("spinney_floor", 1)[0];
  if (header.has("spinney_class_threshold"))
    forest.class_threshold = header.reals("spinney_class_threshold", 1)[0];
  forest.averaged = header.has("average_output");
  const std::string_view objective = header.value_or("objective", "custom");
  const auto [link, scale] = read_objective(objective);
  forest.link = link;
  forest.link_scale = scale;
  set_note(forest.attributes, objective_key(Library::lightgbm), objective);
}

/// No other line starts as a tree's first does.
inline std::size_t count_trees(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty() && !is_trailer(text); take_line(text))
    count += text.starts_with("Tree=") ? 1U : 0U;
  return count;
}

[[gnu::cold]] inline Forest read(std::string_view text) {
  text = without_byte_order_mark(text);
  const Section header(text);
  Forest forest;
  try {
    read_outputs(header, forest);
    read_schema(header, forest.schema);
  } catch (const Error& error) {
    fail(error.code(), text.empty() ? "the model is cut short: " : "the header: ", error.what());
  }
  bool last_is_whole = false;
  // A tree takes over 16 bytes, so a file of bare titles cannot claim much memory.
  std::vector<Tree>(std::min(count_trees(text), text.size() / 16 + 1)).swap(forest.trees);
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    try {
      const Section lines((take_line(text), text));
      read_tree(lines, forest.trees[t]);
      last_is_whole = lines.ends_with("shrinkage");
    } catch (const Error& error) {
      fail(error.code(), text.empty() ? "the model is cut short in " : "", "tree ", t, ": ",
           error.what());
    }
  }
  // Without the closing line, only the list of sizes can tell that no tree is missing.
  const bool sizes = header.has("tree_sizes");
  const std::size_t listed = words_of(header.value_or("tree_sizes", "")).size();
  if (sizes && listed != forest.trees.size()) {
    fail(ErrorCode::invalid_model, text.empty() ? "the model is cut short: " : "",
         "tree_sizes lists ", listed, " trees, but there are ", forest.trees.size());
  }
  require(!text.empty() || (sizes && last_is_whole),
          "the model is cut short: it has no line \"end of trees\"");
  read_trailer(text, header, forest);
  return forest;
}

}  // namespace spinney::detail::lightgbm
