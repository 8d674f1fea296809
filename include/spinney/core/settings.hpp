#pragma once

// All that the core is told. No member has a default: policy/ decides each of them.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/base/range.hpp"
#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/core/grow/step_limits.hpp"

namespace spinney::detail {

/// The rules for splitting off a set of categories.
struct CategorySettings {
  int max_one_against_rest;
  int max_categories;
  int min_group_rows;
  /// A category with fewer rows joins no set.
  double min_rows;
  /// Categories are ordered by G / (H + smoothing).
  double smoothing;
  /// The sides of a set have this penalty on top of the solver's.
  double l2;
};

/// The limits on one tree's splits.
struct TreeSettings {
  int max_leaves;
  /// 0 sets no limit.
  int max_depth;
  int min_rows;
  double min_hessian;
  /// A limit of n rows also asks for n times the mean hessian of a row in the leaf that is split,
  /// or n times this if that is less.
  double max_row_hessian;
  double min_gain;
  LeafSolver solver;
  double path_smoothing;
  bool depth_wise;
  bool random_thresholds;
  CategorySettings categories;
};

/// The shares of the features that are drawn, and the key to all that is drawn at random.
struct FeatureSampling {
  double per_tree;
  double per_node;
  std::uint64_t seed;
};

/// What holds in every round.
struct Settings {
  /// Each tree's plan starts from these.
  TreeSettings tree;
  FeatureSampling sampling;
  /// By feature; empty if none is constrained.
  std::vector<Trend> trends;
  /// The sets of features that may share a branch; empty if all may.
  std::vector<std::vector<std::size_t>> interactions;
  /// The outputs that each tree of a round feeds.
  std::vector<Range> tree_outputs;
  /// Whether the probabilities behind g and h may be computed in floats.
  bool link_in_floats = false;
};

/// The factors on one output's g and h in the mix on which a shared tree's splits are searched.
struct MixFactors {
  float gradient;
  float hessian;
};

/// What is decided afresh for each tree.
struct TreePlan {
  /// The tree's place in the model, on which its random draws are keyed.
  std::uint64_t index;
  Range outputs;
  /// One for each of the outputs, if there are several.
  std::vector<MixFactors> mix;
  TreeSettings tree;
  double learning_rate;
  /// The splits are searched on this share of the rows, which are drawn evenly or by gradient.
  double row_share;
  bool draws_evenly;
  /// Whether the leaves of a sampled tree are solved on all the rows, as vector leaves always are.
  bool solves_on_all_rows;
  /// By feature, 1 for those that the tree may use; empty for all.
  std::span<const std::uint8_t> features;
  /// Rounding to fixed point may lose a hessian of this size.
  double negligible_hessian;
  /// Whether the leaves get what the loss asks beyond a Newton step.
  bool follows_loss;
  bool shrinks_weak_leaves;
};

}  // namespace spinney::detail
