#pragma once

// What makes a forest safe to walk, wherever it came from.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail {

inline void check_tree(const Tree& tree, std::size_t index, std::size_t features) {
  const auto require = [index](bool holds, std::string_view fault) {
    if (!holds) fail(ErrorCode::invalid_model, "tree ", index, " has ", fault);
  };
  const std::size_t nodes = tree.nodes.size();
  require(tree.leaves.size() == nodes + 1, "the wrong number of leaves for its nodes");
  require(tree.leaf_ids.empty() || tree.leaf_ids.size() == nodes + 1,
          "the wrong number of leaf ids");
  require(tree.values.empty() ||
              (tree.width() > 1 && tree.values.size() == tree.width() * (2 * nodes + 1)),
          "vector leaves that are not two or more values for each node and leaf");
  for (std::size_t leaf = 0; leaf <= nodes; ++leaf) {
    require(std::ranges::all_of(tree.values_at(leaf_child(leaf)), math::is_finite),
            "a non-finite leaf");
  }

  std::vector<bool> has_parent(2 * nodes + 1);  // nodes, then leaves
  std::size_t listed = 0;
  for (std::size_t i = 0; i < nodes; ++i) {
    const Node& node = tree.nodes[i];
    require(node.feature < features, "an unknown feature");
    require(node.missing <= Missing::nan, "an unknown missing mode");
    require(!math::is_nan(node.threshold), "a NaN threshold");
    require(std::size_t{node.first_category} + node.category_count <= tree.categories.size(),
            "a set of categories out of range");
    listed += node.category_count;
    require(listed <= tree.categories.size(), "sets of categories that overlap");
    const auto codes = tree.left_categories(node);
    require(std::adjacent_find(codes.begin(), codes.end(), std::greater_equal<>{}) == codes.end() &&
                (codes.empty() || codes.front() >= 0),
            "categories that are negative or out of order");
    require(!node.float_codes || codes.empty() || codes.back() <= max_category_code,
            "a category that a float cannot hold");
    for (const std::int32_t child : {node.left, node.right}) {
      const std::size_t slot = slot_of(tree, child);
      require(slot > i && slot < (is_leaf(child) ? has_parent.size() : nodes) && !has_parent[slot],
              "a child that is out of range or shared");
      has_parent[slot] = true;
    }
  }
}

inline void require_of_model(bool holds, std::string_view fault) {
  if (!holds) fail(ErrorCode::invalid_model, "the model has ", fault);
}

/// For trees that have been checked.
inline void check_rounds(const Forest& forest) {
  const auto require = require_of_model;
  const Rounds rounds = forest.arrangement();
  require(forest.parallel_trees > 0, "no trees in a round");
  if (forest.places.empty()) {
    require(!forest.has_vector_leaves(), "vector leaves, but no places for its trees");
    return require(rounds.trees_before(rounds.count()) == forest.trees.size(),
                   "an incomplete round");
  }
  require(forest.places.size() == forest.trees.size(), "the wrong number of places for its trees");
  require(forest.parallel_trees == 1, "both places and parallel trees");
  std::vector<bool> is_fed(forest.outputs());
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    const std::size_t round = rounds.round_of(t);
    require(t == 0 ? round == 0 : round - rounds.round_of(t - 1) <= 1,
            "rounds that are empty or out of order");
    const Range outputs = rounds.outputs_of(t);
    require(outputs.end <= forest.outputs(), "a tree that feeds an unknown output");
    for (std::size_t k = outputs.begin; k < outputs.end && round == 0; ++k) is_fed[k] = true;
  }
  require(std::find(is_fed.begin(), is_fed.end(), false) == is_fed.end(),
          "an output with no tree in the first round");
}

inline void check_schema(const Schema& schema) {
  const auto require = require_of_model;
  for (const Feature& feature : schema.features) {
    require(feature.notation <= Notation::time, "an unknown notation");
  }
  const std::vector<std::int32_t>& indices = schema.sparse_indices;
  if (indices.empty()) return;
  require(indices.size() == schema.features.size(), "the wrong number of sparse indices");
  require(
      std::adjacent_find(indices.begin(), indices.end(), std::greater_equal<>{}) == indices.end() &&
          indices.front() >= 0 && schema.columns() <= max_features,
      "sparse indices that are out of range or out of order");
}

inline void check_interval(const Interval& interval, const Forest& forest) {
  const auto require = require_of_model;
  require(forest.link == Link::sorted && forest.outputs() == 3,
          "an interval, but not three sorted outputs");
  require(interval.level > 0 && interval.level < 1, "an interval whose level is out of range");
  require(math::is_finite(interval.margin), "an interval whose margin is not finite");
}

inline bool is_well_formed(const DerivedColumn& column) {
  const std::size_t sources = column.sources.size();
  const std::vector<double>& numbers = column.numbers;
  if (column.kind != Derivation::lookup && !column.keys.empty()) return false;
  switch (column.kind) {
    case Derivation::standard:
      return sources == 1 && numbers.size() == 4 && numbers[0] <= numbers[1];
    case Derivation::linear:
      return numbers.size() == sources + 1;
    case Derivation::ratio:
      return sources == 2 && numbers.empty();
    case Derivation::lookup:
      return (sources == 1 || sources == 2) && numbers.size() == column.keys.size() + 1 &&
             std::ranges::adjacent_find(column.keys, std::greater_equal<>{}) == column.keys.end();
  }
  return false;
}

inline void check_derived(const Forest& forest) {
  const auto require = require_of_model;
  require(forest.columns() <= max_columns_with_derived,
          "derived columns, and more than 4096 columns in all");
  require(forest.schema.sparse_indices.empty(), "both derived columns and sparse indices");
  for (std::size_t earlier = forest.schema.features.size(); const auto& column : forest.derived) {
    require(is_well_formed(column), "a derived column of an unknown kind or the wrong shape");
    require(std::ranges::all_of(column.numbers, math::is_finite),
            "a derived column with a number that is not finite");
    require(std::ranges::all_of(column.sources, [=](std::size_t j) { return j < earlier; }),
            "a derived column whose source is not an earlier column");
    ++earlier;
  }
}

inline void check_forest(const Forest& forest) {
  const auto require = require_of_model;
  require(forest.outputs() > 0, "no outputs");
  require(!forest.schema.features.empty(), "no features");
  require(forest.outputs() <= max_outputs, "more than 131072 outputs");
  require(forest.schema.features.size() <= max_features, "more than 16777216 features");
  check_schema(forest.schema);
  require(forest.link <= Link::mean_and_variance, "an unknown link");
  require(math::is_finite(forest.link_scale) && forest.link_scale > 0,
          "a link scale that is not positive");
  if (forest.interval) check_interval(*forest.interval, forest);
  require(math::is_finite(forest.floor.value_or(0)), "a floor that is not finite");
  require(forest.class_threshold >= 0 && forest.class_threshold <= 1,
          "a class threshold that is not from 0 to 1");
  if (!forest.derived.empty()) check_derived(forest);

  require(std::all_of(forest.start_scores.begin(), forest.start_scores.end(), math::is_finite),
          "a non-finite start score");
  require(forest.classes() != 1, "only one class");
  const std::size_t labels = forest.schema.class_labels.size();
  require(labels == 0 || forest.classes() == 0 || labels == forest.classes(),
          "the wrong number of class labels");
  std::size_t leaves = 0;
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    check_tree(forest.trees[t], t, forest.columns());
    leaves += forest.trees[t].leaves.size();
  }
  require(leaves <= max_model_leaves, "more than 2147483647 leaves");
  check_rounds(forest);
}

}  // namespace spinney::detail
