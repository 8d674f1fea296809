#pragma once

// What `TrainOptions::fast` does. Each shortcut follows from the table's shape, the gradients and
// the trees so far, which are the same on any threads, CPU and ranks, and after a checkpoint.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/boost/options.hpp"
#include "spinney/data/contents.hpp"
#include "spinney/data/dataset.hpp"
#include "spinney/grow/fixed_point.hpp"

namespace spinney::detail {

/// Several outputs share one tree, unless its splits would have to keep them monotone.
inline TrainOptions with_shortcuts(TrainOptions options) {
  const Constraints& constraints = options.constraints;
  if (options.sampling.rows == 1) options.sampling.method = RowSampling::by_gradient;
  options.tree.vector_leaves |= constraints.increasing.empty() && constraints.decreasing.empty();
  return options;
}

/// Gives each tree as many rows as it needs to tell its splits from the noise of sampling.
///
/// When m rows are drawn by gradient, an estimate of G has a variance of about (sum |g|)^2 / m,
/// which adds (sum |g|)^2 / (m H) to a split's gain. So m is chosen to make that a small part of
/// the median gain in the last tree. As gains fade m grows, and the last trees of a long run see
/// every row.
class RowBudget {
 public:
  RowBudget(const Dataset& data, const TrainOptions& options)
      : rows_(static_cast<double>(contents_of(data).row_data.place.total)),
        least_(std::max(10'000.0, 100.0 * options.tree.max_leaves)),
        given_share_(options.sampling.rows) {
    double entries = 0;
    for (const FeatureBins& bins : data.bins()) entries += bins.common.rest;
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
      wanted = math::quotient(signal_to_noise * total.gradient * total.gradient, signal);
    }
    const double share = math::quotient(std::max(wanted, least_), rows_);
    return share < 0.5 ? share : 1;
  }

 private:
  /// The best of many cuts of pure noise gains about 10 times the noise.
  static constexpr double signal_to_noise = 30;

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
  double given_share_;
  bool chooses_ = false;
};

}  // namespace spinney::detail
