#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/grow/add_split.hpp"
#include "spinney/grow/histogram_pool.hpp"
#include "spinney/grow/leaf_search.hpp"

namespace spinney::detail {

/// Grows trees leaf by leaf, always splitting the leaf with the greatest gain.
/// It keeps its memory between trees, so in steady state it allocates nothing.
class Grower {
 public:
  /// The fewest histograms that it can work with: a parent's and a child's.
  static constexpr std::size_t min_histograms = 2;

  /// It holds at most `histograms`, and `data` and `workers` must outlive it.
  Grower(const Dataset& data, const TreeOptions& options, std::size_t histograms, Workers& workers)
      : data_(&data),
        options_(options),
        partition_(data.rows(), workers),
        search_(data.store(), options, partials(histograms, workers), workers),
        pool_(data.store().layout().cells, histograms - partials(histograms, workers)) {}

  /// Reset it before each tree. Afterwards it holds the rows of each leaf.
  Partition& partition() { return partition_; }

  /// Leaf values are the solver's steps times `learning_rate`. The tree lasts until the next call.
  const Tree& grow(const RowGradient* gradients, const Magnitudes& bound, std::size_t root_rows,
                   double learning_rate) {
    gradients_ = {gradients, FixedPoint(bound, root_rows)};
    learning_rate_ = learning_rate;
    start_root(root_rows);
    if (queue_.empty() && is_root_step_noise(bound)) tree_.leaves[0].value = 0;
    while (!queue_.empty()) {
      const std::size_t leaf = queue_.back();
      queue_.pop_back();
      split(leaf);
      drop_hopeless_leaves();
    }
    return tree_;
  }

 private:
  struct Growing {
    Sums sums;
    int depth = 0;
    /// The node above, or -1.
    std::int32_t parent = -1;
    Cell* histogram = nullptr;
    Candidate best;
  };

  [[nodiscard]] std::size_t partials(std::size_t histograms, const Workers& workers) const {
    return std::min((histograms - min_histograms) / 2,
                    LeafSearch::most_parts(data_->store().layout(), workers.count()) - 1);
  }

  [[nodiscard]] std::size_t splits_left() const {
    return options_.max_leaves - tree_.leaves.size();
  }

  [[nodiscard]] bool may_split(const Growing& leaf) const {
    return splits_left() > 0 && (options_.max_depth == 0 || leaf.depth < options_.max_depth) &&
           leaf.sums.rows >= 2 * std::int64_t{options_.min_rows} &&
           leaf.sums.hessian >= 2 * options_.min_hessian;
  }

  [[nodiscard]] Leaf make_leaf(const Sums& sums, double step) const {
    // Adding 0 turns -0 into 0. It is hidden, since -ffast-math would drop it.
    return {math::sum(math::product(step, learning_rate_), portable::rounded(0.0)), sums.hessian,
            static_cast<std::uint64_t>(sums.rows)};
  }

  void start_root(std::size_t rows) {
    tree_.nodes.clear();
    tree_.categories.clear();
    tree_.leaves.assign(1, {});
    queue_.clear();
    pool_.give_back_all();
    Growing& root = open_leaf(0, {}, 0, -1);
    root.histogram = pool_.take();
    search_.run(partition_, 0, rows, gradients_, {root.histogram, &root.best});
    const std::size_t bins = data_->store().layout().slots[0].bins;
    root.sums =
        gradients_.scale.to_sums(std::accumulate(root.histogram, root.histogram + bins, Cell{}));
    const LeafSolver solver{options_.l2, options_.l1, options_.max_step};
    tree_.leaves[0] = make_leaf(root.sums, solver.value(root.sums));
    enqueue(0);
  }

  /// A tree with no split moves every score alike, unless G is only the rounding of the gradients
  /// to float, or H is too small to be a leaf.
  [[nodiscard]] bool is_root_step_noise(const Magnitudes& bound) const {
    const Sums& root = leaves_[0].sums;
    return std::abs(root.gradient) <= 0x1p-23 * bound.gradient ||
           root.hessian < options_.min_hessian;
  }

  Growing& open_leaf(std::size_t index, Sums sums, int depth, std::int32_t parent) {
    if (leaves_.size() == index) leaves_.emplace_back();
    Growing& leaf = leaves_[index];
    leaf.sums = sums;
    leaf.depth = depth;
    leaf.parent = parent;
    leaf.histogram = nullptr;
    leaf.best.split.gain = 0;
    return leaf;
  }

  /// The left child keeps the leaf's number, and the right child takes the next.
  void split(std::size_t left) {
    const std::size_t right = tree_.leaves.size();
    const auto node = static_cast<std::int32_t>(tree_.nodes.size());
    add_node(left, right);
    question_.ask(*data_, tree_, tree_.nodes.back());
    partition_.split(left, leaves_[left].sums.rows, question_);

    Cell* parent_histogram = leaves_[left].histogram;
    const int depth = leaves_[left].depth + 1;
    open_leaf(right, leaves_[left].best.split.right, depth, node);
    open_leaf(left, leaves_[left].best.split.left, depth, node);
    const bool left_is_smaller = leaves_[left].sums.rows <= leaves_[right].sums.rows;
    search_children(left_is_smaller ? left : right, left_is_smaller ? right : left,
                    parent_histogram);
    enqueue(left);
    enqueue(right);
  }

  void add_node(std::size_t left, std::size_t right) {
    const Growing& leaf = leaves_[left];
    const Split& split = leaf.best.split;
    add_split(tree_, left, leaf.parent, leaf.best.feature, data_->bins()[leaf.best.feature], split);
    tree_.leaves[left] = make_leaf(split.left, split.left_value);
    tree_.leaves[right] = make_leaf(split.right, split.right_value);
  }

  /// Only the smaller child's rows are read: the larger's histogram is the parent's minus that.
  void search_children(std::size_t smaller, std::size_t larger, Cell* parent_histogram) {
    Growing& large = leaves_[larger];
    if (may_split(large) && parent_histogram != nullptr) {
      large.histogram = parent_histogram;
      search_from_rows(smaller, {large.histogram, &large.best});
      return;
    }
    pool_.give_back(parent_histogram);
    if (may_split(leaves_[smaller])) search_from_rows(smaller, {});
    if (may_split(large)) search_from_rows(larger, {});
  }

  void search_from_rows(std::size_t index, SearchTarget sibling) {
    // The leaves least likely to be split give up their histograms first.
    for (std::size_t i = 0; pool_.is_exhausted(); ++i)
      pool_.give_back(leaves_[queue_[i]].histogram);
    Growing& leaf = leaves_[index];
    leaf.histogram = pool_.take();
    search_.run(partition_, index, leaf.sums.rows, gradients_,
                {leaf.histogram, may_split(leaf) ? &leaf.best : nullptr}, sibling);
  }

  /// Equal gains go to the lowest feature, and then to the lowest leaf.
  void enqueue(std::size_t index) {
    if (!leaves_[index].best.split) return pool_.give_back(leaves_[index].histogram);
    const auto is_worse = [this](std::size_t a, std::size_t b) {
      const Candidate& x = leaves_[a].best;
      const Candidate& y = leaves_[b].best;
      return std::tie(x.split.gain, y.feature, b) < std::tie(y.split.gain, x.feature, a);
    };
    queue_.insert(std::lower_bound(queue_.begin(), queue_.end(), index, is_worse),
                  static_cast<std::uint32_t>(index));
  }

  /// A leaf that ranks below as many others as there are splits left will never be split.
  void drop_hopeless_leaves() {
    while (queue_.size() > splits_left()) {
      pool_.give_back(leaves_[queue_.front()].histogram);
      queue_.erase(queue_.begin());
    }
  }

  const Dataset* data_;
  TreeOptions options_;
  Partition partition_;
  LeafSearch search_;
  HistogramPool pool_;
  Question question_;
  Gradients gradients_;
  double learning_rate_ = 0;
  Tree tree_;
  std::vector<Growing> leaves_;
  std::vector<std::uint32_t> queue_;  // the leaves with a split, best last
};

}  // namespace spinney::detail
