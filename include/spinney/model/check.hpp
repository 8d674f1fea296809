#pragma once

// What makes a forest safe to walk, wherever it came from.

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail {

[[noreturn, gnu::noinline]] inline void refuse_tree(std::size_t index, const char* fault) {
  fail(ErrorCode::invalid_model, "tree ", index, " has ", fault);
}

[[gnu::noinline]] inline bool are_finite(std::span<const double> numbers) {
  for (const double number : numbers) {
    if (!math::is_finite(number)) return false;
  }
  return true;
}

/// Whether each of `count` numbers is above the one before it, and none is negative.
template <class Number>
bool are_rising(const Number* numbers, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    if (numbers[i] <= numbers[i - 1]) return false;
  }
  return count == 0 || std::cmp_greater_equal(numbers[0], 0);
}

[[gnu::cold]] inline void check_tree(const Tree& tree, std::size_t index, std::size_t features) {
  const auto require = [index](bool holds, const char* fault) {
    if (!holds) refuse_tree(index, fault);
  };
  const std::size_t nodes = tree.nodes.size();
  require(tree.leaves.size() == nodes + 1, "the wrong number of leaves for its nodes");
  require(tree.leaf_ids.empty() || tree.leaf_ids.size() == nodes + 1,
          "the wrong number of leaf ids");
  require(tree.values.empty() ||
              (tree.width() > 1 && tree.values.size() == tree.width() * (2 * nodes + 1)),
          "vector leaves that are not two or more values for each node and leaf");
  for (std::size_t leaf = 0; leaf <= nodes; ++leaf) {
    require(are_finite(tree.values_at(leaf_child(leaf))), "a non-finite leaf");
  }

  std::vector<std::uint8_t> has_parent(2 * nodes + 1);  // nodes, then leaves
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
    require(are_rising(codes.data(), codes.size()), "categories that are negative or out of order");
    require(!node.float_codes || codes.empty() || codes.back() <= max_category_code,
            "a category that a float cannot hold");
    for (const std::int32_t child : {node.left, node.right}) {
      const std::size_t slot = slot_of(tree, child);
      require(
          slot > i && slot < (is_leaf(child) ? has_parent.size() : nodes) && has_parent[slot] == 0,
          "a child that is out of range or shared");
      has_parent[slot] = 1;
    }
  }
}

[[gnu::noinline]] inline void require_of_model(bool holds, const char* fault) {
  if (!holds) fail(ErrorCode::invalid_model, "the model has ", fault);
}

/// The trees must have been checked.
[[gnu::cold]] inline void check_rounds(const Forest& forest) {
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
  std::vector<std::uint8_t> is_fed(forest.outputs());
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    const std::size_t round = rounds.round_of(t);
    require(t == 0 ? round == 0 : round - rounds.round_of(t - 1) <= 1,
            "rounds that are empty or out of order");
    const Range outputs = rounds.outputs_of(t);
    require(outputs.end <= forest.outputs(), "a tree that feeds an unknown output");
    for (std::size_t k = outputs.begin; k < outputs.end && round == 0; ++k) is_fed[k] = 1;
  }
  for (const std::uint8_t fed : is_fed)
    require(fed != 0, "an output with no tree in the first round");
}

inline void check_schema(const Schema& schema) {
  const auto require = require_of_model;
  for (const Feature& feature : schema.features) {
    require(feature.notation <= Notation::time, "an unknown notation");
  }
  const std::vector<std::int32_t>& indices = schema.sparse_indices;
  if (indices.empty()) return;
  require(indices.size() == schema.features.size(), "the wrong number of sparse indices");
  require(are_rising(indices.data(), indices.size()) && schema.columns() <= max_features,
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
    case Derivation::quotient:
      return sources == 2 && (numbers.empty() || numbers.size() == 2);
    case Derivation::product:
      return sources == 2 && numbers.size() == 2;
    case Derivation::sum:
      return sources == 2 && numbers.size() == 3;
    case Derivation::lookup:
      return (sources == 1 || sources == 2) && numbers.size() == column.keys.size() + 1 &&
             are_rising(column.keys.data(), column.keys.size());
  }
  return false;
}

[[gnu::cold]] inline void check_derived(const Forest& forest) {
  const auto require = require_of_model;
  require(forest.columns() <= max_columns_with_derived,
          "derived columns, and more than 4096 columns in all");
  require(forest.schema.sparse_indices.empty(), "both derived columns and sparse indices");
  for (std::size_t earlier = forest.schema.features.size(); const auto& column : forest.derived) {
    require(is_well_formed(column), "a derived column of an unknown kind or the wrong shape");
    require(are_finite(column.numbers), "a derived column with a number that is not finite");
    for (const std::size_t j : column.sources)
      require(j < earlier, "a derived column whose source is not an earlier column");
    ++earlier;
  }
}

[[gnu::cold]] inline void check_forest(const Forest& forest) {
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

  require(are_finite(forest.start_scores), "a non-finite start score");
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
