#pragma once

// Reads LightGBM's text models. docs/formats.md gives the rules.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/io/lightgbm/match_lists.hpp"
#include "spinney/io/lightgbm/parameters.hpp"
#include "spinney/io/lightgbm/rules.hpp"
#include "spinney/io/lightgbm/section.hpp"

namespace spinney::detail::lightgbm {

/// A categorical node's threshold is the number of its bit set.
inline void read_categories(const Section& lines, Tree& tree) {
  const auto bounds = numbers_in<std::size_t>(lines["cat_boundaries"], "cat_boundaries");
  const auto words = numbers_in<std::uint32_t>(lines["cat_threshold"], "cat_threshold");
  if (bounds.empty() || bounds.back() != words.size() || !std::ranges::is_sorted(bounds)) {
    fail(ErrorCode::invalid_model, "cat_boundaries does not fit cat_threshold");
  }
  std::vector<std::uint32_t> starts{0};
  for (std::size_t set = 0; set + 1 < bounds.size(); ++set) {
    for (std::size_t w = bounds[set]; w < bounds[set + 1]; ++w) {
      for (std::uint32_t bits = words[w]; bits != 0; bits &= bits - 1) {
        const std::size_t code = 32 * (w - bounds[set]) + to_size(std::countr_zero(bits));
        tree.categories.push_back(static_cast<std::int32_t>(code));
      }
    }
    starts.push_back(static_cast<std::uint32_t>(tree.categories.size()));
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

inline Tree read_tree(const Section& lines) {
  if (lines.find("is_linear").value_or("0") != "0") {
    fail(ErrorCode::invalid_model, "linear trees are not supported");
  }
  // Such trees look like later ones, but treat zeros and categories otherwise.
  if (lines.find("leaf_parent") && !lines.find("num_cat")) {
    fail(ErrorCode::invalid_model,
         "it is from one of LightGBM's first releases, whose models LightGBM no longer loads");
  }
  const auto leaves = lines.number<std::size_t>("num_leaves");
  if (leaves == 0 || leaves > lines["leaf_value"].size()) {
    fail(ErrorCode::invalid_model, "leaf_value does not have num_leaves numbers");
  }
  Tree tree{std::vector<Node>(leaves - 1), std::vector<Leaf>(leaves)};
  lines.fill<double>("leaf_value", tree.leaves, [](Leaf& l, double x) { l.value = x; });
  const auto is_given = [&](std::string_view key) { return !lines.find(key).value_or("").empty(); };
  if (is_given("leaf_weight")) {
    lines.fill<double>("leaf_weight", tree.leaves, [](Leaf& l, double x) { l.hessian = x; });
  }
  if (is_given("leaf_count")) {
    lines.fill<std::uint64_t>("leaf_count", tree.leaves, [](Leaf& l, auto n) { l.rows = n; });
  }
  if (leaves == 1) return tree;

  for (const char* needed : {"split_feature", "threshold", "left_child", "right_child"})
    lines[needed];
  std::vector<Node>& nodes = tree.nodes;
  lines.fill<int>("split_feature", nodes,
                  [](Node& n, int j) { n.feature = static_cast<std::uint32_t>(j); });
  lines.fill<int>("left_child", nodes, [](Node& n, int child) { n.left = child; });
  lines.fill<int>("right_child", nodes, [](Node& n, int child) { n.right = child; });
  lines.fill<std::uint8_t>("decision_type", nodes, [](Node& n, std::uint8_t type) {
    n.categorical = (type & 1) != 0;
    n.missing_left = (type & 3) == 2;
    n.missing = static_cast<Missing>(type >> 2);
  });
  lines.fill<double>("threshold", nodes, [](Node& n, double x) {
    n.threshold = n.categorical || math::is_nan(x) ? x : with_zero_band(x);
  });
  lines.fill<double>("split_gain", nodes, [](Node& n, double x) { n.gain = x; });
  lines.fill<double>("internal_value", nodes, [](Node& n, double x) { n.unsplit.value = x; });
  lines.fill<double>("internal_weight", nodes, [](Node& n, double x) { n.unsplit.hessian = x; });
  lines.fill<std::uint64_t>("internal_count", nodes, [](Node& n, auto x) { n.unsplit.rows = x; });
  if (std::ranges::any_of(nodes, &Node::categorical)) read_categories(lines, tree);
  return tree;
}

inline Schema read_schema(const Section& header) {
  const auto count = header.number<std::size_t>("max_feature_idx") + 1;
  if (count > max_features) fail(ErrorCode::invalid_model, "there are over 16777216 features");
  const auto one_for_each = [&](std::string_view key, auto items) {
    if (items.size() != count) {
      fail(ErrorCode::invalid_model, key, " has ", items.size(), " items for ", count, " features");
    }
    return items;
  };
  const auto names = one_for_each("feature_names", words_of(header["feature_names"]));
  const auto infos = one_for_each("feature_infos", words_of(header["feature_infos"]));
  Schema schema{std::vector<Feature>(count)};
  bool named = false;
  for (std::size_t j = 0; j < count && !named; ++j) named = names[j] != concat("Column_", j);
  for (std::size_t j = 0; j < count; ++j) {
    if (named) schema.features[j].name = names[j];
    schema.features[j].categorical = infos[j] != "none" && !infos[j].starts_with('[');
  }
  if (const auto line = header.find("spinney_feature_names")) {
    const auto exact = one_for_each("spinney_feature_names", unescape_words(*line));
    for (std::size_t j = 0; j < count; ++j) schema.features[j].name = exact[j];
  }
  schema.class_labels = unescape_words(header.find("spinney_class_labels").value_or(""));
  schema.missing_marks = unescape_words(header.find("spinney_missing_marks").value_or(""));
  header.fill<std::uint8_t>("spinney_notations", schema.features, [](Feature& f, std::uint8_t n) {
    f.notation = static_cast<Notation>(n);
  });
  return schema;
}

/// Our own line: the labels of all features end to end, and how many each has.
inline void read_exact_labels(const Section& header, std::vector<Feature>& features) {
  const std::vector<std::string> labels = unescape_words(header["spinney_categories"]);
  std::size_t used = 0;
  header.fill<std::size_t>("spinney_category_counts", features, [&](Feature& f, std::size_t count) {
    if (count > labels.size() - used) fail(ErrorCode::invalid_model, "spinney_categories is short");
    f.categories.assign(labels.data() + used, labels.data() + used + count);
    used += count;
  });
}

/// Our own line: keys and values in turn. They replace what the rest of the file implies.
inline void read_notes(std::string_view line, Forest& forest) {
  const std::vector<std::string> words = unescape_words(line);
  if (words.size() % 2 != 0) fail(ErrorCode::invalid_model, "spinney_notes lacks a value");
  forest.attributes.clear();
  for (std::size_t i = 0; i < words.size(); i += 2) forest.attributes[words[i]] = words[i + 1];
}

inline void read_trailer(std::string_view text, const Section& header, Forest& forest) {
  std::string_view pandas = "null";
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view key = take_until(line, ':');
    if (key == pandas_key) pandas = line;
    if (key.starts_with('[')) read_parameter(key.substr(1), line, forest);
  }
  const auto notes = header.find("spinney_notes");
  if (notes) read_notes(*notes, forest);
  if (header.find("spinney_categories")) {
    read_exact_labels(header, forest.schema.features);
    // Unless LightGBM wrote the lists first, they were made from these labels.
    if (!notes || origin_of(forest).library != Library::lightgbm) return;
  } else {
    match_lists(LabelListReader(pandas).read(), words_of(header["feature_infos"]), forest);
  }
  if (pandas != "null") forest.attributes[pandas_key] = pandas;
}

inline void read_outputs(const Section& header, Forest& forest) {
  const char* key = header.find("num_tree_per_iteration") ? "num_tree_per_iteration" : "num_class";
  const auto outputs = header.number<std::size_t>(key);
  if (outputs > max_outputs) fail(ErrorCode::invalid_model, "there are over 131072 outputs");
  forest.start_scores.resize(outputs);
  header.fill<double>("spinney_start_scores", forest.start_scores,
                      [](double& s, double x) { s = x; });
  if (header.find("spinney_floor")) forest.floor = header.number<double>("spinney_floor");
  if (header.find("spinney_class_threshold"))
    forest.class_threshold = header.number<double>("spinney_class_threshold");
  forest.averaged = header.find("average_output").has_value();
  const std::string_view objective = header.find("objective").value_or("custom");
  std::tie(forest.link, forest.link_scale) = read_objective(objective);
  set_origin(forest, {Library::lightgbm, std::string(objective)});
}

inline Forest read(std::string_view text) {
  text = without_byte_order_mark(text);
  const Section header(text);
  Forest forest;
  try {
    read_outputs(header, forest);
    forest.schema = read_schema(header);
  } catch (const Error& error) {
    fail(error.code(), text.empty() ? "the model is cut short: " : "the header: ", error.what());
  }
  bool last_is_whole = false;
  while (text.starts_with("Tree=")) {
    try {
      const Section lines((take_line(text), text));
      forest.trees.push_back(read_tree(lines));
      last_is_whole = lines.ends_with("shrinkage");
    } catch (const Error& error) {
      fail(error.code(), text.empty() ? "the model is cut short in " : "", "tree ",
           forest.trees.size(), ": ", error.what());
    }
  }
  // Without the closing line, only the list of sizes can tell that no tree is missing.
  const auto sizes = header.find("tree_sizes");
  const std::size_t listed = words_of(sizes.value_or("")).size();
  if (sizes && listed != forest.trees.size()) {
    fail(ErrorCode::invalid_model, text.empty() ? "the model is cut short: " : "",
         "tree_sizes lists ", listed, " trees, but there are ", forest.trees.size());
  }
  if (text.empty() && !(sizes && last_is_whole)) {
    fail(ErrorCode::invalid_model, "the model is cut short: it has no line \"end of trees\"");
  }
  read_trailer(text, header, forest);
  return forest;
}

}  // namespace spinney::detail::lightgbm
