#pragma once

#include <optional>

#include "spinney/core/option_checks.hpp"

namespace spinney {

/// Guards against overfitting a categorical feature. The rules and defaults are LightGBM's.
struct CategoricalOptions {
  /// With at most this many bins, the missing one included, one category stands against the rest.
  int max_one_against_rest = 4;
  /// The most categories on the listed side.
  int max_categories = 32;
  /// Cuts are tried at least this many rows apart, and leave this many on the unlisted side.
  int min_group_rows = 100;
  /// Categories are ordered by G / (H + smoothing). One with fewer rows than this is never listed.
  double smoothing = 10;
  /// Added to `TreeOptions::l2` for the two sides.
  double l2 = 10;
};

/// Which leaf is split next.
enum class Growth {
  leaf_wise,   ///< The one with the greatest gain.
  depth_wise,  ///< The shallowest, and of those the one with the greatest gain.
};

struct TreeOptions {
  int max_leaves = 31;
  /// The most splits between the root and a leaf; 0 for no limit.
  int max_depth = 0;
  /// The fewest rows in a leaf, whatever their weights.
  int min_rows = 20;
  double min_hessian = 1e-3;
  /// Whether a limit of n rows, here or for categories, also asks for the hessian of n average rows
  /// of the leaf that is split, as in LightGBM. Unless this is set, it does only for a loss that
  /// asks, such as `Tweedie`.
  std::optional<bool> min_rows_by_hessian = {};
  /// A split's gain must exceed this.
  double min_gain = 0;
  double l2 = 1;
  double l1 = 0;
  /// The cap on a leaf's step, before the learning rate; 0 for none.
  double max_step = 0;
  /// A side of n rows takes n / (n + path_smoothing) of its own step, and the rest of its parent's.
  double path_smoothing = 0;
  Growth growth = Growth::leaf_wise;
  CategoricalOptions categorical = {};
};

namespace detail {

inline void check(const TreeOptions& tree) {
  check_at_least(tree.max_leaves, 2, "tree.max_leaves");
  check_at_least(tree.max_depth, 0, "tree.max_depth");
  check_at_least(tree.min_rows, 1, "tree.min_rows");
  check_not_negative(tree.min_hessian, "tree.min_hessian");
  check_not_negative(tree.min_gain, "tree.min_gain");
  check_not_negative(tree.l2, "tree.l2");
  check_not_negative(tree.l1, "tree.l1");
  check_not_negative(tree.max_step, "tree.max_step");
  check_not_negative(tree.path_smoothing, "tree.path_smoothing");
  check_at_least(tree.categorical.max_one_against_rest, 0, "tree.categorical.max_one_against_rest");
  check_at_least(tree.categorical.max_categories, 1, "tree.categorical.max_categories");
  check_at_least(tree.categorical.min_group_rows, 1, "tree.categorical.min_group_rows");
  check_not_negative(tree.categorical.smoothing, "tree.categorical.smoothing");
  check_not_negative(tree.categorical.l2, "tree.categorical.l2");
}

}  // namespace detail
}  // namespace spinney
