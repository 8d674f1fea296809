#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/policy/constraints.hpp"
#include "spinney/policy/tree_options.hpp"

namespace spinney {

enum class RowSampling {
  by_gradient,  ///< Favours rows with large gradients, and reweights them. It is for speed.
  uniform,      ///< Bagging: every row has the same chance. It is against overfitting.
};

/// Each share is above 0 and at most 1, where there is no sampling.
struct SamplingOptions {
  /// About this share of the rows is drawn for each tree.
  double rows = 1;
  RowSampling method = RowSampling::by_gradient;
  double features_per_tree = 1;
  /// A node draws this share of its tree's features.
  double features_per_node = 1;
  std::uint64_t seed = 0;
};

/// These multiply the weights of the training rows, and of the validation rows too.
struct ClassOptions {
  /// One for each class, above 0.
  std::vector<double> weights = {};
  /// First gives every class the same total weight.
  bool balanced = false;
};

struct EarlyStoppingOptions {
  /// Stop once the first metric on the first validation set has not improved for this many rounds,
  /// and keep the rounds up to its best. At 0 there is no early stopping.
  int patience = 0;
  /// An improvement must exceed this.
  double min_change = 0;
};

/// The factor on the learning rate in a round. Rounds count from the model's first, which is 0.
using Schedule = std::function<double(int round)>;

/// The rate falls by `factor` each round, down to `floor` times its start.
inline Schedule exponential_decay(double factor, double floor = 1e-6) {
  detail::check_option(factor > 0 && factor <= 1, "decay factor", "above 0 and at most 1", factor);
  return [=](int round) {
    return std::max(floor, math::exp(math::product(round, math::log(factor))));
  };
}

/// With the data and the loss, these decide the model.
struct TrainOptions {
  /// The rounds to add.
  int rounds = 100;
  double learning_rate = 0.1;
  Schedule schedule = {};
  TreeOptions tree = {};
  SamplingOptions sampling = {};
  Constraints constraints = {};
  ClassOptions classes = {};
  EarlyStoppingOptions early_stopping = {};
  /// Reach the same loss sooner: the library chooses how many rows each tree sees and, on a wide
  /// table, which features it tries, and lets a few outputs share each tree.
  bool fast = false;
};

/// Calls `visit(OptionInfo, member)` for each option but `schedule`. Checks, checkpoints and front
/// ends all go by this list.
template <class Options, class Visit>
requires std::same_as<std::remove_const_t<Options>, TrainOptions>
void for_each_option(Options& o, const Visit& visit) {
  using enum OptionInfo::Range;
  using Info = OptionInfo;
  visit(Info{"rounds", from_0, "Each adds a tree for each output", false}, o.rounds);
  visit(Info{"learning_rate", above_0, "Scales each tree", false}, o.learning_rate);
  detail::for_each_tree_option(o.tree, visit);
  auto& s = o.sampling;
  visit(Info{"sampling.rows", share, "Of the rows, for each tree"}, s.rows);
  visit(Info{"sampling.method", any, "Favour large gradients, or draw rows evenly"}, s.method);
  visit(Info{"sampling.features_per_tree", share, "Of the features, for each tree"},
        s.features_per_tree);
  visit(Info{"sampling.features_per_node", share, "Of the tree's features, for each node"},
        s.features_per_node);
  visit(Info{"sampling.seed", any, "For all that is drawn at random"}, s.seed);
  visit(Info{"classes.weights", above_0, "Multiplies each class's weights"}, o.classes.weights);
  visit(Info{"classes.balanced", any, "Give all classes the same total weight"},
        o.classes.balanced);
  auto& c = o.constraints;
  visit(Info{"constraints.increasing", any, "No score falls as these rise"}, c.increasing);
  visit(Info{"constraints.decreasing", any, "No score rises as these rise"}, c.decreasing);
  visit(Info{"constraints.interactions", any, "Features that may share a branch"}, c.interactions);
  auto& e = o.early_stopping;
  visit(Info{"early_stopping.patience", from_0,
             "Stop after so many rounds with no better first metric", false},
        e.patience);
  visit(Info{"early_stopping.min_change", from_0, "An improvement must exceed this", false},
        e.min_change);
  visit(Info{"fast", any, "Reach the same loss sooner, by shortcuts"}, o.fast);
}

namespace detail {

[[gnu::cold]] inline void check(const TrainOptions& options) {
  for_each_option(options, CheckRange{});
}

/// Hashes the options that shape a tree, but for the learning rate.
[[gnu::cold]] inline Digest digest_of(const TrainOptions& options) {
  Digest digest;
  for_each_option(options, [&](const OptionInfo& info, const auto& value) {
    if (info.shapes_trees) digest.add(value);
  });
  return digest;
}

inline double learning_rate_in(const TrainOptions& options, int round) {
  if (!options.schedule) return options.learning_rate;
  const double factor = options.schedule(round);
  check_positive(factor, concat("schedule, in round ", round, ","));
  return math::product(options.learning_rate, factor);
}

}  // namespace detail
}  // namespace spinney
