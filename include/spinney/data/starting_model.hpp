#pragma once

// Readying a model of any origin to have more trees added.

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "spinney/model.hpp"

namespace spinney::detail {

/// The same predictions, from rounds of one tree for each output whose sum is the link's input.
inline Model as_plain_sum(const Model& model) {
  const Forest& given = model.forest();
  if (given.parallel_trees == 1 && !given.averaged && given.link_scale == 1) return model;
  Forest forest = given;
  const double scale = link_input(given, 1, given.rounds());
  for (std::size_t t = 0; t < forest.trees.size(); ++t) {
    Tree& tree = forest.trees[t] = given.trees[tree_in_turn(given, t)];
    for (Leaf& leaf : tree.leaves) leaf.value *= scale;
    for (Node& node : tree.nodes) node.unsplit.value *= scale;
  }
  for (double& start : forest.start_scores) start *= given.link_scale;
  forest.parallel_trees = 1;
  forest.averaged = false;
  forest.link_scale = 1;
  return Model(std::move(forest));
}

/// Fills what `own` leaves unsaid from the model's schema, and refuses what contradicts it.
/// New categories may follow the model's.
inline void inherit_schema(const Schema& earlier, Schema& own) {
  const auto refuse = [](const auto&... why) {
    fail(ErrorCode::invalid_option, "the model in start_from ", why...);
  };
  if (earlier.features.size() != own.features.size()) {
    refuse("has ", earlier.features.size(), " features, but the data has ", own.features.size());
  }
  for (std::size_t j = 0; j < own.features.size(); ++j) {
    const Feature& known = earlier.features[j];
    Feature& feature = own.features[j];
    if (feature.name.empty()) feature.name = known.name;
    if (!known.name.empty() && known.name != feature.name) {
      refuse("has \"", known.name, "\" where the data has ", describe_column(own, j));
    }
    feature.categorical |= known.categorical;
    if (feature.categories.empty()) feature.categories = known.categories;
    if (std::ranges::mismatch(known.categories, feature.categories).in1 != known.categories.end()) {
      refuse("has other codes for the categories of ", describe_column(own, j));
    }
  }
  if (own.class_labels.empty()) own.class_labels = earlier.class_labels;
  if (!earlier.class_labels.empty() && own.class_labels != earlier.class_labels) {
    refuse("has other class labels");
  }
}

}  // namespace spinney::detail
