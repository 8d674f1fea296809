#pragma once

// What `TrainOptions::fast` does. Each shortcut follows from the table's shape, the gradients and
// the trees so far, which are the same on any threads, CPU and ranks, and after a checkpoint.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/core/grow/fixed_point.hpp"
#include "spinney/core/round/training_loss.hpp"
#include "spinney/model/forest.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

/// By output, whether it may share a tree. Only classes do, since other outputs may have nothing in
/// common; and no rare class does, since the few leaves that part it from the rest must be exact.
/// A shared tree's splits cannot keep its outputs monotone.
[[gnu::cold]] inline std::vector<std::uint8_t> may_share(const TrainOptions& options,
                                                         const TrainingLoss& objective) {
  const std::size_t classes = classes_of(objective.loss().link, objective.outputs());
  std::vector<std::uint8_t> shares(objective.outputs());
  const Constraints& constraints = options.constraints;
  if (!options.fast || classes < 3 || !constraints.increasing.empty() ||
      !constraints.decreasing.empty() || objective.loss().targets > 1)
    return shares;
  Targets rows = objective.targets();
  rows.weights = {};
  const std::vector<double> of_rows = rows.class_shares(static_cast<int>(classes));
  for (std::size_t k = 0; k < classes; ++k)
    shares[k] = of_rows[k] * static_cast<double>(5 * classes) >= 1 ? 1 : 0;
  return shares;
}

/// Each run of neighbours that may share is dealt evenly to trees of up to 13.
[[gnu::cold]] inline std::vector<Range> outputs_by_tree(const TrainOptions& options,
                                                        const TrainingLoss& objective) {
  if (options.tree.vector_leaves) return {{0, objective.outputs()}};
  const std::vector<std::uint8_t> shares = may_share(options, objective);
  std::vector<Range> trees;
  for (Range run{0, 1}; run.begin < shares.size(); run = {run.end, run.end + 1}) {
    while (run.end < shares.size() && shares[run.begin] != 0 && shares[run.end] != 0) ++run.end;
    const std::size_t count = ceil_div(run.size(), 13);
    for (std::size_t t = 0; t < count; ++t) {
      const Range own = nth_share(t, count, run.size());
      trees.push_back({run.begin + own.begin, run.begin + own.end});
    }
  }
  return trees;
}

/// A tree that s classes share teaches each of them less than its own tree would, so they take
/// s^0.45 steps a round on average, each from fresh gradients.
inline std::size_t steps_of_shared_tree(std::size_t round, std::size_t sharers) {
  const double steps = math::exp(math::product(0.45, math::log(static_cast<double>(sharers))));
  const auto before = [steps](std::size_t rounds) {
    return static_cast<std::size_t>(std::ceil(math::product(steps, static_cast<double>(rounds))));
  };
  return before(round + 1) - before(round);
}

/// Once the rates have summed to about 6 the broad shape is fitted, and the noise in a shared
/// tree's weak leaves would add up over a long run.
inline bool is_late(std::size_t round, double learning_rate) {
  return static_cast<double>(round) * learning_rate >= 6;
}

/// Gives each tree as many rows as it needs to tell its splits from the noise of sampling.
///
/// When m rows are drawn by gradient, an estimate of G has a variance of about (sum |g|)^2 / m,
/// which adds (sum |g|)^2 / (m H) to a split's gain. So m is chosen to keep what the best split of
/// that noise gains within twice the median gain in the last tree. The leaves are then solved on
/// all rows, so the gains hold no such noise. As they fade m grows, and the last trees of a long
/// run see every row.
class RowBudget {
 public:
  [[gnu::cold]] RowBudget(const BinnedRows& data, const TrainOptions& options)
      : rows_(static_cast<double>(data.total_rows())),
        least_(std::max(10'000.0, 100.0 * options.tree.max_leaves)),
        given_share_(options.sampling.rows) {
    double entries = 0;
    for (const FeatureBins& bins : data.bins) {
      entries += bins.common.rest;
      const auto categories = static_cast<double>(std::min<std::size_t>(bins.codes.size(), 200));
      chance_gain_ = std::max(chance_gain_, math::product(0.64, categories));
    }
    // On a smaller table, drawing the rows costs what it saves.
    chooses_ = options.fast && given_share_ == 1 && entries * rows_ >= 5e5;
  }

  /// For the next tree of an output, whose gradients have these sums.
  [[nodiscard]] double share(const Forest& forest, std::size_t output,
                             const Magnitudes& total) const {
    if (!chooses_) return given_share_;
    double wanted = 2 * least_;
    std::size_t last = forest.trees.size();
    while (last > 0 && forest.output_of(last - 1) != output) --last;
    if (last > 0) {
      const double signal = math::product(median_gain(forest.trees[last - 1]), total.hessian);
      if (!(signal > 0)) return 1;
      wanted = math::quotient(0.5 * chance_gain_ * total.gradient * total.gradient, signal);
    }
    const double share = math::quotient(std::max(wanted, least_), rows_);
    return share < 0.5 ? share : 1;
  }

 private:
  /// A shared tree's gains are divided among its outputs.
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
  double given_share_;
  /// What the best split of pure noise gains, over the noise: about 10 for the many cuts of a
  /// number, and 2 / pi for each category that can be ordered by it.
  double chance_gain_ = 10;
  bool chooses_ = false;
};

/// On a wide table, most features have stopped winning splits. Each step then tries those that won
/// in the last four steps, and a quarter of the others in turn.
class FeatureTurns {
 public:
  [[gnu::cold]] FeatureTurns(const BinnedRows& data, const TrainOptions& options) {
    if (!options.fast || options.sampling.features_per_tree < 1) return;
    for (std::uint32_t j = 0; j < data.bins.size(); ++j) {
      if (data.bins[j].size() > 1) splittable_.push_back(j);
    }
    if (splittable_.size() > 64) tried_.resize(data.bins.size());
  }

  /// A 1 or 0 by feature, or empty for all. Each step has about `count` trees.
  std::span<const std::uint8_t> for_next_step(const Forest& forest, std::size_t count) {
    if (tried_.empty()) return {};
    const std::span<const Tree> trees = forest.trees;
    // Neighbours take their turn together, since they are stored and searched together.
    for (std::size_t i = 0; i < splittable_.size(); ++i)
      tried_[splittable_[i]] = (i / 8 + trees.size() / count) % turns == 0 ? 1 : 0;
    for (std::size_t back = 1; back <= std::min(turns * count, trees.size()); ++back) {
      for (const Node& node : trees[trees.size() - back].nodes) tried_[node.feature] = 1;
    }
    return tried_;
  }

 private:
  static constexpr std::size_t turns = 4;

  std::vector<std::uint32_t> splittable_;
  std::vector<std::uint8_t> tried_;
};

}  // namespace spinney::detail
