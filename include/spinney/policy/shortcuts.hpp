#pragma once

// What `TrainOptions::fast` does. Each shortcut follows from the table's shape, the gradients and
// the trees so far, which are the same on any threads, CPU and ranks, and after a checkpoint.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// Several outputs share one tree, unless its splits would have to keep them monotone.
inline TrainOptions with_shortcuts(TrainOptions options) {
  const Constraints& constraints = options.constraints;
  if (options.sampling.rows == 1) options.sampling.method = RowSampling::by_gradient;
  options.tree.vector_leaves |= constraints.increasing.empty() && constraints.decreasing.empty();
  return options;
}

/// A shared tree's splits serve a few outputs, yet every leaf moves them all. Once the rates have
/// summed to about 6, the broad shape is fitted and most of those moves are noise, which would add
/// up over a long run. So each of one output's leaves then keeps z / (z + mean z / 2) of its value,
/// where z is the fall in loss that it promises.
inline void shrink_weak_leaves(Tree& tree, std::uint64_t round, double learning_rate) {
  if (static_cast<double>(round) * learning_rate < 6) return;
  const auto promise = [](const Leaf& leaf) {
    return math::product(math::product(leaf.value, leaf.value), leaf.hessian);
  };
  double total = 0;
  for (const Leaf& leaf : tree.leaves) total = math::sum(total, promise(leaf));
  const double half_mean = math::quotient(total, static_cast<double>(2 * tree.leaves.size()));
  if (!(half_mean > 0)) return;
  for (Leaf& leaf : tree.leaves) {
    const double z = promise(leaf);
    leaf.value = math::product(leaf.value, math::quotient(z, z + half_mean)) + 0.0;
  }
}

/// Gives each tree as many rows as it needs to tell its splits from the noise of sampling.
///
/// When m rows are drawn by gradient, an estimate of G has a variance of about (sum |g|)^2 / m,
/// which adds (sum |g|)^2 / (m H) to a split's gain. So m is chosen to make that a small part of
/// the median gain in the last tree. As gains fade m grows, and the last trees of a long run see
/// every row. The leaves' values need enough rows too.
class RowBudget {
 public:
  RowBudget(const Dataset& data, const TrainOptions& options)
      : rows_(static_cast<double>(contents_of(data).row_data.place.total)),
        least_(std::max(10'000.0, 100.0 * options.tree.max_leaves)),
        given_share_(options.sampling.rows) {
    // A leaf that is solved on the sample keeps its noise, which later trees never quite undo.
    // Vector leaves are solved on all rows, and on a shorter table `least_` is a fair share.
    if (!options.tree.vector_leaves && rows_ > 10 * least_)
      for_values_ = std::min(2500.0 * options.tree.max_leaves, math::quotient(rows_, 5));
    double entries = 0;
    for (const FeatureBins& bins : data.bins()) {
      entries += bins.common.rest;
      const auto categories = static_cast<double>(std::min<std::size_t>(bins.codes.size(), 200));
      chance_gain_ = std::max(chance_gain_, math::product(0.64, categories));
    }
    // On a smaller table, drawing the rows costs what it saves.
    chooses_ = options.fast && given_share_ == 1 && entries * rows_ >= 2e6;
  }

  /// For the next tree of `forest`, whose gradients have these sums.
  [[nodiscard]] double share(const Forest& forest, const Magnitudes& total) const {
    if (!chooses_) return given_share_;
    double wanted = 2 * least_;
    if (!forest.trees.empty()) {
      const double signal = math::product(median_gain(forest.trees.back()), total.hessian);
      if (!(signal > 0)) return 1;
      wanted = math::quotient(3 * chance_gain_ * total.gradient * total.gradient, signal);
    }
    const double share = math::quotient(std::max({wanted, least_, for_values_}), rows_);
    return share < 0.5 ? share : 1;
  }

 private:
  /// For one output.
  static double median_gain(const Tree& tree) {
    if (tree.nodes.empty()) return 0;
    std::vector<double> gains(tree.nodes.size());
    std::ranges::transform(tree.nodes, gains.begin(), &Node::gain);
    const auto middle = gains.begin() + std::ssize(gains) / 2;
    std::nth_element(gains.begin(), middle, gains.end());
    return math::quotient(*middle, static_cast<double>(tree.width()));
  }

  double rows_;
  double least_;
  double for_values_ = 0;
  double given_share_;
  /// What the best split of pure noise gains, over the noise: about 10 for the many cuts of a
  /// number, and 2 / pi for each category that can be ordered by it.
  double chance_gain_ = 10;
  bool chooses_ = false;
};

/// On a wide table, most features have stopped winning splits. Each round then tries those that won
/// in the last four rounds, and a quarter of the others in turn.
class FeatureRota {
 public:
  FeatureRota(const Dataset& data, const TrainOptions& options) {
    if (!options.fast || options.sampling.features_per_tree < 1) return;
    for (std::uint32_t j = 0; j < data.bins().size(); ++j) {
      if (data.bins()[j].size() > 1) splittable_.push_back(j);
    }
    if (splittable_.size() > 64) tried_.resize(data.bins().size());
  }

  /// A 1 or 0 by feature, or empty for all.
  std::span<const std::uint8_t> for_next_round(const Forest& forest) {
    const std::size_t round = forest.rounds();
    if (tried_.empty()) return {};
    // Neighbours take their turn together, since they are stored and searched together.
    for (std::size_t i = 0; i < splittable_.size(); ++i)
      tried_[splittable_[i]] = (i / 8 + round) % turns == 0 ? 1 : 0;
    const std::size_t recent = forest.arrangement().trees_before(round - std::min(round, turns));
    for (const Tree& tree : std::span(forest.trees).subspan(recent)) {
      for (const Node& node : tree.nodes) tried_[node.feature] = 1;
    }
    return tried_;
  }

 private:
  static constexpr std::size_t turns = 4;

  std::vector<std::uint32_t> splittable_;
  std::vector<std::uint8_t> tried_;
};

}  // namespace spinney::detail
