#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "spinney/core/digest.hpp"
#include "spinney/core/option_checks.hpp"
#include "spinney/grow/constraints.hpp"
#include "spinney/grow/tree_options.hpp"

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
  /// Of the tree's features.
  double features_per_node = 1;
  std::uint64_t seed = 0;
};

/// These multiply the training rows' weights. Validation rows keep theirs.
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
};

namespace detail {

inline void check(const TrainOptions& options) {
  check_at_least(options.rounds, 0, "rounds");
  check_positive(options.learning_rate, "learning_rate");
  check(options.tree);
  const auto check_share = [](double share, std::string_view name) {
    check_option(math::is_finite(share) && share > 0 && share <= 1, name, "above 0 and at most 1",
                 share);
  };
  check_share(options.sampling.rows, "sampling.rows");
  check_share(options.sampling.features_per_tree, "sampling.features_per_tree");
  check_share(options.sampling.features_per_node, "sampling.features_per_node");
  for (const double weight : options.classes.weights) check_positive(weight, "classes.weights");
  const auto [patience, min_change] = options.early_stopping;
  check_at_least(patience, 0, "early_stopping.patience");
  check_not_negative(min_change, "early_stopping.min_change");
}

/// Of the options that shape a tree, but for the learning rate.
inline Digest digest_of(const TrainOptions& o) {
  const auto& [leaves, depth, rows, hessian, by_hessian, gain, l2, l1, step, smoothing, growth, c] =
      o.tree;
  const auto& [share, method, per_tree, per_node, seed] = o.sampling;
  return Digest()
      .add(leaves, depth, rows, hessian, by_hessian.value_or(false), gain, l2, l1, step, smoothing,
           growth)
      .add(c.max_one_against_rest, c.max_categories, c.min_group_rows, c.smoothing, c.l2)
      .add(share, method, per_tree, per_node, seed, o.classes.weights, o.classes.balanced)
      .add(o.constraints.increasing, o.constraints.decreasing, o.constraints.interactions);
}

inline double learning_rate_in(const TrainOptions& options, int round) {
  if (!options.schedule) return options.learning_rate;
  const double factor = options.schedule(round);
  check_positive(factor, concat("schedule, in round ", round, ","));
  return math::product(options.learning_rate, factor);
}

}  // namespace detail
}  // namespace spinney
