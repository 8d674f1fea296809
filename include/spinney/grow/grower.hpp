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
#include "spinney/grow/feature_choice.hpp"
#include "spinney/grow/histogram_pool.hpp"
#include "spinney/grow/leaf_search.hpp"

namespace spinney::detail {

/// Grows trees leaf by leaf, splitting the leaf with the greatest gain, or the shallowest first.
/// It keeps its memory between trees, so in steady state it allocates nothing.
class Grower {
 public:
  /// The fewest histograms that it can work with: a parent's and a child's.
  static constexpr std::size_t min_histograms = 2;

  /// It holds at most `histograms`, and `data` and `workers` must outlive it.
  Grower(const Dataset& data, const TreeOptions& options, std::size_t histograms, Workers& workers,
         const Constraints& constraints = {}, const FeatureSampling& sampling = {})
      : data_(&data),
        options_(options),
        trends_(trends_of(constraints, data.schema())),
        features_(data.store().layout(), constraints, sampling),
        partition_(data.rows(), workers),
        search_(data.store(), options, partials(histograms, workers), workers),
        pool_(data.store().layout().cells, histograms - partials(histograms, workers)) {}

  /// Reset it before each tree. Afterwards it holds the rows of each leaf.
  Partition& partition() { return partition_; }

  [[nodiscard]] std::span<const Trend> trends() const { return trends_; }

  /// Leaf values are the solver's steps times `learning_rate`. `index` is the tree's place in the
  /// model, which decides its features. The tree lasts until the next call.
  Tree& grow(const RowGradient* gradients, const Magnitudes& bound, std::size_t root_rows,
             double learning_rate, std::uint64_t index = 0) {
    gradients_ = {gradients, FixedPoint(bound, root_rows), features_.start_tree(index)};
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
    StepLimits limits;
    FeatureChoice::Path path;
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
    root.limits = {};
    features_.start_path(root.path);
    // Smoothing needs the root's step before the search, and so before there is a histogram.
    const LeafSolver solver{options_.l2, options_.l1, options_.max_step};
    if (options_.path_smoothing > 0) root.limits.parent = solver.value(sum_root_rows());
    search_.run(partition_, 0, rows, gradients_, target(0));
    const auto& wanted = gradients_.wanted;
    const Slot& slot = data_->store().layout().slots[std::ranges::find(wanted, 1) - wanted.begin()];
    const Cell* bins = root.histogram + slot.first_cell;
    root.sums = gradients_.scale.to_sums(std::accumulate(bins, bins + slot.bins, Cell{}));
    tree_.leaves[0] = make_leaf(root.sums, solver.value(root.sums));
    enqueue(0);
  }

  [[nodiscard]] Sums sum_root_rows() const {
    Cell total{};
    for (std::size_t block = 0; block < partition_.blocks(); ++block) {
      for (const Row row : partition_.rows(0, block)) {
        total += gradients_.scale.to_cell(gradients_.rows[row]);
      }
    }
    return gradients_.scale.to_sums(total);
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
    pass_rules_down(leaves_[left], leaves_[right], tree_.nodes.back());
    const bool left_is_smaller = leaves_[left].sums.rows <= leaves_[right].sums.rows;
    search_children(left_is_smaller ? left : right, left_is_smaller ? right : left,
                    parent_histogram);
    enqueue(left);
    enqueue(right);
  }

  /// `left` still holds its parent's rules and split.
  void pass_rules_down(Growing& left, Growing& right, const Node& node) {
    std::tie(left.limits, right.limits) = left.limits.of_sides(
        trend_at(node, trends_), left.best.split.left_value, left.best.split.right_value);
    features_.extend_path(left.path, left.best.feature);
    right.path.groups = left.path.groups;
  }

  SearchTarget target(std::size_t index) {
    Growing& leaf = leaves_[index];
    const bool is_root = leaf.parent < 0;
    if (!is_root && !may_split(leaf)) return {leaf.histogram};
    const bool is_newest = index + 1 == tree_.leaves.size();
    const std::size_t number = 2 * tree_.nodes.size() + (is_newest ? 1 : 0);
    return {
        leaf.histogram, &leaf.best, {features_.allowed(leaf.path, number), trends_, leaf.limits}};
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
      search_from_rows(smaller, target(larger));
      return;
    }
    pool_.give_back(parent_histogram);
    if (may_split(leaves_[smaller])) search_from_rows(smaller, {});
    if (may_split(large)) search_from_rows(larger, {});
  }

  void search_from_rows(std::size_t index, const SearchTarget& sibling) {
    // The leaves least likely to be split give up their histograms first.
    for (std::size_t i = 0; pool_.is_exhausted(); ++i)
      pool_.give_back(leaves_[queue_[i]].histogram);
    Growing& leaf = leaves_[index];
    leaf.histogram = pool_.take();
    search_.run(partition_, index, leaf.sums.rows, gradients_, target(index), sibling);
  }

  /// Equal gains go to the lowest feature, and then to the lowest leaf.
  void enqueue(std::size_t index) {
    if (!leaves_[index].best.split) return pool_.give_back(leaves_[index].histogram);
    const auto is_worse = [this](std::size_t a, std::size_t b) {
      if (options_.growth == Growth::depth_wise && leaves_[a].depth != leaves_[b].depth) {
        return leaves_[a].depth > leaves_[b].depth;
      }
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
  std::vector<Trend> trends_;
  FeatureChoice features_;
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
