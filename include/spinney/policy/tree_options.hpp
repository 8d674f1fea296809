#pragma once

#include <optional>

#include "spinney/base/option_info.hpp"
#include "spinney/core/settings.hpp"

namespace spinney {

/// Guards against overfitting a categorical feature. The defaults are LightGBM's.
struct CategoricalOptions {
  /// With at most this many bins, the missing one included, one category stands against the rest.
  /// With more, it does where no set of them can be split off; at 0 it never does.
  int max_one_against_rest = 4;
  /// The most categories on the listed side.
  int max_categories = 32;
  /// Cuts are tried at least this many rows apart, and leave this many on the unlisted side.
  int min_group_rows = 100;
  /// Categories are ordered by G / (H + smoothing). One with fewer rows than this is never listed.
  double smoothing = 10;
  /// Added to `TreeOptions::l2` for the two sides.
  Defaulted<double> l2 = Defaulted<double>::standard(10);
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
  /// The fewest rows in a leaf, whatever their weights. An outer quantile's default is higher.
  Defaulted<int> min_rows = Defaulted<int>::standard(20);
  Defaulted<double> min_hessian = Defaulted<double>::standard(1e-3);
  /// Whether a limit of n rows, here or for categories, also asks for the hessian of n average rows
  /// of the leaf that is split, as in LightGBM. Unless this is set, it does only for a loss that
  /// asks, such as `Tweedie`.
  std::optional<bool> min_rows_by_hessian = {};
  /// A split's gain must exceed this.
  double min_gain = 0;
  Defaulted<double> l2 = Defaulted<double>::standard(1);
  double l1 = 0;
  /// The cap on a leaf's step, before the learning rate; 0 for none.
  double max_step = 0;
  /// A side of n rows takes n / (n + path_smoothing) of its own step, and the rest of its parent's.
  double path_smoothing = 0;
  Growth growth = Growth::leaf_wise;
  CategoricalOptions categorical = {};
  /// Each feature offers a leaf one cut, drawn at random, as in extremely randomised trees. The
  /// draws follow `SamplingOptions::seed`.
  bool random_thresholds = false;
  /// One tree a round for all outputs, with a value for each in every leaf. Its splits are searched
  /// on a random mix of the outputs' gradients, which follows `SamplingOptions::seed`.
  bool vector_leaves = false;
};

namespace detail {

/// The tree's part of `for_each_option`.
template <class Options, class Visit>
void for_each_tree_option(Options& o, const Visit& visit) {
  using enum OptionInfo::Range;
  using Info = OptionInfo;
  visit(Info{"tree.max_leaves", from_2, "The most leaves in a tree"}, o.max_leaves);
  visit(Info{"tree.max_depth", from_0, "The most splits above a leaf; 0 for no limit"},
        o.max_depth);
  visit(Info{"tree.min_rows", from_1, "The fewest rows in a leaf"}, o.min_rows);
  visit(Info{"tree.min_hessian", from_0, "The least hessian in a leaf"}, o.min_hessian);
  visit(Info{"tree.min_rows_by_hessian", any,
             "Count rows by hessian too; by default, the loss decides"},
        o.min_rows_by_hessian);
  visit(Info{"tree.min_gain", from_0, "A split's gain must exceed this"}, o.min_gain);
  visit(Info{"tree.l2", from_0, "The L2 penalty on leaf values"}, o.l2);
  visit(Info{"tree.l1", from_0, "The L1 penalty on leaf values"}, o.l1);
  visit(Info{"tree.max_step", from_0, "Caps a leaf before the learning rate; 0 for none"},
        o.max_step);
  visit(Info{"tree.path_smoothing", from_0, "Draws small leaves to their parents"},
        o.path_smoothing);
  visit(Info{"tree.growth", any, "Split the best leaf first, or the shallowest"}, o.growth);
  auto& c = o.categorical;
  visit(Info{"tree.categorical.max_one_against_rest", from_0,
             "Split off single categories up to so many bins"},
        c.max_one_against_rest);
  visit(Info{"tree.categorical.max_categories", from_1, "The most categories on the listed side"},
        c.max_categories);
  visit(Info{"tree.categorical.min_group_rows", from_1, "The rows between the cuts that are tried"},
        c.min_group_rows);
  visit(Info{"tree.categorical.smoothing", from_0, "Damps rare categories"}, c.smoothing);
  visit(Info{"tree.categorical.l2", from_0, "Added to the L2 penalty for sets of categories"},
        c.l2);
  visit(Info{"tree.random_thresholds", any, "Try one random cut for each feature"},
        o.random_thresholds);
  visit(Info{"tree.vector_leaves", any, "One tree a round for all outputs"}, o.vector_leaves);
}

inline void check(const TreeOptions& tree) { for_each_tree_option(tree, CheckRange{}); }

/// The options at face value, for rows that weigh about 1.
inline TreeSettings settings_of(const TreeOptions& tree) {
  const CategoricalOptions& sets = tree.categorical;
  return {.max_leaves = tree.max_leaves,
          .max_depth = tree.max_depth,
          .min_rows = tree.min_rows,
          .min_hessian = tree.min_hessian,
          .max_row_hessian = tree.min_rows_by_hessian.value_or(false) ? math::infinity : 0,
          .min_gain = tree.min_gain,
          .solver = {tree.l2, tree.l1, tree.max_step},
          .path_smoothing = tree.path_smoothing,
          .depth_wise = tree.growth == Growth::depth_wise,
          .random_thresholds = tree.random_thresholds,
          .categories = {sets.max_one_against_rest, sets.max_categories, sets.min_group_rows,
                         sets.smoothing, sets.smoothing, sets.l2}};
}

}  // namespace detail
}  // namespace spinney
