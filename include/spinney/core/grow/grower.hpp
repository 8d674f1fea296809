#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "spinney/core/grow/add_split.hpp"
#include "spinney/core/grow/feature_choice.hpp"
#include "spinney/core/grow/histogram_pool.hpp"
#include "spinney/core/grow/leaf_search.hpp"
#include "spinney/core/grow/leaf_sums.hpp"
#include "spinney/core/grow/light_rows.hpp"

namespace spinney::detail {

/// Grows trees leaf by leaf, splitting the leaf with the greatest gain, or the shallowest first.
/// It hands out its searches one at a time, so the same grower serves one process or a cluster.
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
        trends_(trends_of(constraints, contents_of(data).binning->schema)),
        features_(contents_of(data).store.layout(), constraints, sampling),
        partition_(data.rows(), workers),
        search_(contents_of(data).store, options, partials(histograms, workers), workers),
        pool_(contents_of(data).store.layout().cells, histograms - reserved(histograms, workers)) {}

  /// Reset it before each tree. Afterwards it holds the rows of each leaf.
  Partition& partition() { return partition_; }

  /// Leaf values are the solver's steps times `learning_rate`. `index` is the tree's place in the
  /// model, which decides its draw of the `features`. `bound` and `root_rows` are those of all
  /// ranks.
  void start(const RowGradient* gradients, const Magnitudes& bound, std::size_t root_rows,
             double learning_rate, std::uint64_t index = 0, const RowWorth& row_worth = {},
             std::span<const std::uint8_t> features = {}) {
    row_worth_ = row_worth;
    gradients_ = {gradients, FixedPoint(bound, root_rows), features_.start_tree(index, features)};
    gradient_bound_ = bound.gradient;
    learning_rate_ = learning_rate;
    start_root();
  }

  /// The search that the tree needs next; nothing once it is complete. The last must have been run.
  std::optional<SearchJob> next_search() {
    while (unsearched_.empty()) {
      if (newest_.size() == 1) finish_root();
      for (const std::size_t leaf : newest_) enqueue(leaf);
      newest_.clear();
      drop_hopeless_leaves();
      if (queue_.empty()) return {};
      const std::size_t leaf = queue_.back();
      queue_.pop_back();
      split(leaf);
    }
    const auto [leaf, sibling] = unsearched_.back();
    unsearched_.pop_back();
    // The leaves least likely to be split give up their histograms first.
    for (std::size_t i = 0; pool_.is_exhausted(); ++i)
      pool_.give_back(leaves_[queue_[i]].histogram);
    leaves_[leaf].histogram = pool_.take();
    return SearchJob{&partition_,
                     leaf,
                     gradients_,
                     {target(leaf), sibling ? target(*sibling) : SearchTarget{}},
                     tree_.nodes.empty() ? &root_total_ : nullptr};
  }

  LeafSearch& search() { return search_; }

  /// Runs the searches, where this process has all the rows.
  void grow_alone() {
    while (const std::optional<SearchJob> job = next_search()) search_.run(*job);
  }

  /// It lasts until the next start.
  Tree& tree() { return tree_; }

  /// Once the tree is complete: solves again the leaves whose sums are coarse, from the rows' own
  /// `gradients`.
  void refine_leaves(const RowGradient* gradients, Workers& workers) {
    std::vector<std::size_t> coarse;
    for (std::size_t i = 0; i < tree_.leaves.size() && !tree_.nodes.empty(); ++i) {
      if (is_coarse(leaves_[i].sums, gradients_.scale, options_.l2)) coarse.push_back(i);
    }
    if (coarse.empty()) return;
    const Gradients own{gradients, gradients_.scale};
    const std::vector<Sums> sums = sum_leaves(coarse, partition_, {&own, 1}, shards(), workers);
    const SplitFinder finder(options_);
    for (std::size_t i = 0; i < coarse.size(); ++i) {
      const Growing& leaf = leaves_[coarse[i]];
      const StepLimits limits{leaf.limits.low, leaf.limits.high, leaf.parent_step};
      tree_.leaves[coarse[i]] = make_leaf(sums[i], finder.step(sums[i], leaf.l2, limits));
    }
    for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
      Node& node = tree_.nodes[n];
      node.unsplit.hessian = tree_.as_leaf(node.left).hessian + tree_.as_leaf(node.right).hessian;
    }
  }

 private:
  /// A leaf whose histogram is built from its rows, and the sibling that then gets the remainder.
  struct Unsearched {
    std::size_t leaf;
    std::optional<std::size_t> sibling = {};
  };

  struct Growing {
    Sums sums;
    int depth = 0;
    /// The node above, or -1.
    std::int32_t parent = -1;
    Cell* histogram = nullptr;
    Candidate best;
    StepLimits limits;
    FeatureChoice::Path path;
    /// What its step was solved under.
    double l2 = 0;
    double parent_step = 0;
  };

  [[nodiscard]] std::size_t partials(std::size_t histograms, const Workers& workers) const {
    return std::min(
        (histograms - min_histograms) / 2,
        LeafSearch::most_parts(contents_of(*data_).store.layout(), workers.count()) - 1);
  }

  /// All ranks must drop the same histograms, whatever their threads.
  [[nodiscard]] std::size_t reserved(std::size_t histograms, const Workers& workers) const {
    return shards().are_several() ? (histograms - min_histograms) / 2
                                  : partials(histograms, workers);
  }

  [[nodiscard]] Shards shards() const { return shards_of(*data_); }
  [[nodiscard]] LeafSolver solver() const { return {options_.l2, options_.l1, options_.max_step}; }

  [[nodiscard]] std::size_t splits_left() const {
    return to_size(options_.max_leaves) - tree_.leaves.size();
  }

  [[nodiscard]] bool may_split(const Growing& leaf) const {
    return splits_left() > 0 && (options_.max_depth == 0 || leaf.depth < options_.max_depth) &&
           leaf.sums.rows >= 2 * std::int64_t{options_.min_rows} &&
           leaf.sums.hessian >= 2 * options_.min_hessian;
  }

  [[nodiscard]] Leaf make_leaf(const Sums& sums, double step) const {
    // Adding 0 turns -0 into 0.
    return {math::product(step, learning_rate_) + 0.0, sums.hessian,
            static_cast<std::uint64_t>(sums.rows)};
  }

  void start_root() {
    tree_.nodes.clear();
    tree_.categories.clear();
    tree_.leaves.assign(1, {});
    queue_.clear();
    pool_.give_back_all();
    Growing& root = open_leaf(0, {}, 0, -1);
    root.limits = {};
    features_.start_path(root.path);
    // Smoothing needs the root's step before the search, and so before there is a histogram.
    if (options_.path_smoothing > 0) root.limits.parent = solver().value(sum_root_rows());
    newest_.assign(1, 0);
    unsearched_.assign(1, {0});
  }

  void finish_root() {
    Growing& root = leaves_[0];
    root.sums = gradients_.scale.to_sums(root_total_);
    const bool stays = !root.best.split && is_root_step_noise();
    tree_.leaves[0] = make_leaf(root.sums, stays ? 0 : solver().value(root.sums));
  }

  [[nodiscard]] Sums sum_root_rows() const {
    Cell total{};
    for (std::size_t block = 0; block < partition_.blocks(); ++block) {
      for (const Row row : partition_.rows(0, block)) {
        total += gradients_.scale.to_cell(gradients_.rows[row]);
      }
    }
    const std::vector<std::uint64_t> lanes =
        shards().join(std::vector<std::uint64_t>{total[0], total[1]});
    total = Cell{};
    for (std::size_t i = 0; i < lanes.size(); i += 2) total += Cell{lanes[i], lanes[i + 1]};
    return gradients_.scale.to_sums(total);
  }

  /// A tree with no split moves every score alike, unless G is only the rounding of the gradients
  /// to float, or H is too small to be a leaf.
  [[nodiscard]] bool is_root_step_noise() const {
    const Sums& root = leaves_[0].sums;
    return std::abs(root.gradient) <= 0x1p-23 * gradient_bound_ ||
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
    binned_node_.ask(*data_, tree_, tree_.nodes.back());
    partition_.split(left, partition_.rows_in(left), binned_node_);

    Cell* parent_histogram = leaves_[left].histogram;
    const int depth = leaves_[left].depth + 1;
    open_leaf(right, leaves_[left].best.split.right, depth, node);
    open_leaf(left, leaves_[left].best.split.left, depth, node);
    pass_rules_down(leaves_[left], leaves_[right], tree_.nodes.back());
    const bool left_is_smaller = leaves_[left].sums.rows <= leaves_[right].sums.rows;
    plan_searches(left_is_smaller ? left : right, left_is_smaller ? right : left, parent_histogram);
    newest_ = {left, right};
  }

  /// `left` still holds its parent's rules and split.
  void pass_rules_down(Growing& left, Growing& right, const Node& node) {
    left.l2 = right.l2 = left.best.split.l2;
    left.parent_step = right.parent_step = left.limits.parent;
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
    return {leaf.histogram,
            &leaf.best,
            {features_.allowed(leaf.path, number), trends_, leaf.limits, features_.cut_key(number),
             row_worth_}};
  }

  void add_node(std::size_t left, std::size_t right) {
    const Growing& leaf = leaves_[left];
    const Split& split = leaf.best.split;
    add_split(tree_, left, leaf.parent, leaf.best.feature, data_->bins()[leaf.best.feature], split);
    tree_.leaves[left] = make_leaf(split.left, split.left_value);
    tree_.leaves[right] = make_leaf(split.right, split.right_value);
  }

  /// Only the smaller child's rows are read: the larger's histogram is the parent's minus that.
  void plan_searches(std::size_t smaller, std::size_t larger, Cell* parent_histogram) {
    Growing& large = leaves_[larger];
    if (may_split(large) && parent_histogram != nullptr) {
      large.histogram = parent_histogram;
      unsearched_.push_back({smaller, larger});
      return;
    }
    pool_.give_back(parent_histogram);
    if (may_split(large)) unsearched_.push_back({larger});
    if (may_split(leaves_[smaller])) unsearched_.push_back({smaller});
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
  BinnedNode binned_node_;
  Gradients gradients_;
  RowWorth row_worth_;
  double learning_rate_ = 0;
  double gradient_bound_ = 0;
  Cell root_total_ = {};
  Tree tree_;
  std::vector<Growing> leaves_;
  std::vector<std::size_t> newest_;  // the root, or the last split's two sides
  std::vector<Unsearched> unsearched_;
  std::vector<std::uint32_t> queue_;  // the leaves with a split, best last
};

}  // namespace spinney::detail
