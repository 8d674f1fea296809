#pragma once

// Growing a tree leaf by leaf: the leaf with the greatest gain is split next, or the shallowest.
//
// Splitting a leaf means dividing its rows and searching both sides. That task depends on no other
// leaf, so it may be done ahead of time, for any leaf that will probably be split. Its result waits
// until the leaf's turn comes, if it ever does. So the tree is the same whatever order the tasks
// are done in.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "spinney/core/grow/add_split.hpp"
#include "spinney/core/grow/feature_choice.hpp"
#include "spinney/core/grow/histogram_pool.hpp"
#include "spinney/core/grow/leaf_sums.hpp"
#include "spinney/core/grow/light_rows.hpp"
#include "spinney/core/grow/search_job.hpp"

namespace spinney::detail {

/// It states the tasks, and makes the tree from their results. It keeps its memory between trees.
class GrowingTree {
 public:
  /// The rows of a leaf, or of what would be one if the split above it were made. Its place in
  /// `parts_` is its number in the partition.
  struct alignas(64) Part {
    Sums sums;
    int depth = 0;
    /// It follows from the path from the root, and keys the part's random draws.
    std::uint64_t key = 0;
    Cell* histogram = nullptr;
    Candidate best;
    /// Once its rows are divided, its left side. The right side is the next part.
    std::size_t left = 0;
    /// Whether a worker is still dividing it.
    bool is_busy = false;
    StepLimits limits;
    FeatureChoice::Path path;
    /// What its step was solved under.
    double l2 = 0;
    double parent_step = 0;
    /// Once it is in the tree: its leaf, and the node above or -1.
    std::size_t leaf = 0;
    std::int32_t parent = -1;

    [[nodiscard]] bool is_divided() const { return left != 0 && !is_busy; }
  };

  [[gnu::cold]] GrowingTree(const BinnedRows& data, const Settings& settings,
                            std::size_t histograms, Workers& workers)
      : data_(&data),
        all_trends_(settings.trends),
        features_(data.layout(), settings),
        partition_(data.rows(), workers),
        pool_(data.layout().cells, histograms),
        workers_(&workers) {}

  /// Reset it before each tree. Afterwards its parts are the tree's leaves.
  Partition& partition() { return partition_; }

  /// `bound` and `root_rows` are those of all ranks. `plan` must outlive the growing.
  void start(const TreePlan& plan, const RowGradient* gradients, const Magnitudes& bound,
             std::size_t root_rows) {
    plan_ = &plan;
    // The sign of a mix of outputs means nothing, so a shared tree is made monotone afterwards.
    trends_ = plan.mix.empty() ? all_trends_ : std::span<const Trend>{};
    gradients_ = {gradients, FixedPoint(bound, root_rows),
                  features_.start_tree(plan.index, plan.features)};
    gradient_bound_ = bound.gradient;
    tree_.nodes.clear();
    tree_.categories.clear();
    tree_.leaves.clear();
    saw_missing_.clear();
    queue_.clear();
    pool_.give_back_all();
    leaf_parts_.assign(1, 0);
    part_count_ = 0;
    make_room(1);
    features_.start_path(open_part({.rows = static_cast<std::int64_t>(root_rows)}).path);
  }

  /// It lasts until the next start.
  Tree& tree() { return tree_; }

  /// By node, 1 where some of its rows had a missing value.
  [[nodiscard]] std::span<const std::uint8_t> saw_missing() const { return saw_missing_; }

  /// Once the tree is complete: solves again the leaves whose sums are coarse, from the rows' own
  /// `gradients`.
  void refine_leaves(const RowGradient* gradients) {
    std::vector<std::size_t> coarse;
    for (std::size_t i = 0; i < tree_.leaves.size() && !tree_.nodes.empty(); ++i) {
      if (is_coarse(parts_[leaf_parts_[i]].sums, gradients_.scale, solver().l2))
        coarse.push_back(i);
    }
    if (coarse.empty()) return;
    const Gradients own{gradients, gradients_.scale};
    const std::vector<Sums> sums =
        sum_leaves(coarse, partition_, {&own, 1}, data_->shards(), *workers_);
    const BasicSplitFinder finder(plan_->tree);
    for (std::size_t i = 0; i < coarse.size(); ++i) {
      const Part& part = parts_[leaf_parts_[coarse[i]]];
      const StepLimits limits{part.limits.low, part.limits.high, part.parent_step};
      tree_.leaves[coarse[i]] = make_leaf(sums[i], finder.step(sums[i], part.l2, limits));
    }
    for (std::size_t n = tree_.nodes.size(); n-- > 0;) {
      Node& node = tree_.nodes[n];
      node.unsplit.hessian = tree_.as_leaf(node.left).hessian + tree_.as_leaf(node.right).hessian;
    }
  }

 protected:
  [[nodiscard]] const Part& part(std::size_t index) const { return parts_[index]; }
  [[nodiscard]] bool has_root() const { return !tree_.leaves.empty(); }
  [[nodiscard]] bool is_complete() const { return queue_.empty(); }
  [[nodiscard]] std::size_t best_leaf() const { return queue_.back(); }
  [[nodiscard]] std::size_t free_histograms() const { return pool_.available(); }

  [[nodiscard]] std::size_t splits_left() const {
    return to_size(plan_->tree.max_leaves) - tree_.leaves.size();
  }

  SearchJob job_of(std::span<const LeafTask> tasks) {
    return {&partition_, gradients_, &plan_->tree, tasks};
  }

  /// Tasks point into the parts, so room for the sides of so many is made before any is stated.
  void make_room(std::size_t divisions) {
    parts_.resize(std::max(parts_.size(), part_count_ + 2 * divisions));
    partition_.make_room(parts_.size());
  }
  [[nodiscard]] bool has_room() const { return part_count_ + 2 <= parts_.size(); }

  // The tasks.

  LeafTask root_task() {
    tree_.leaves.emplace_back();
    Part& root = parts_[0];
    // Smoothing needs the root's step before the search, and so before there is a histogram.
    if (plan_->tree.path_smoothing > 0) root.limits.parent = solver().value(sum_root_rows());
    root.histogram = pool_.take();
    return {.built_rows = std::max<std::size_t>(1, to_size(root.sums.rows)),
            .targets = {target(root)},
            .total = &root_total_};
  }

  /// Only the smaller side's rows are read: the larger's histogram is the parent's minus that.
  LeafTask division_of(std::size_t index) {
    open_sides(index);
    Part& part = parts_[index];
    const std::size_t right_is_smaller = part.best.split.right.rows < part.best.split.left.rows;
    Part& smaller = parts_[part.left + right_is_smaller];
    Part& larger = parts_[part.left + 1 - right_is_smaller];
    LeafTask task{&part.best,
                  {index, part.left, part.left + 1},
                  part.left + right_is_smaller,
                  to_size(part.sums.rows)};
    if (may_split(larger)) {
      std::swap(larger.histogram, part.histogram);
      task.targets[1] = target(larger);
    }
    pool_.give_back(part.histogram);
    if (may_split(larger) || may_split(smaller)) {
      smaller.histogram = pool_.take();
      task.built_rows = to_size(smaller.sums.rows);
      task.targets[0] = may_split(smaller) ? target(smaller) : SearchTarget{smaller.histogram};
    }
    return task;
  }

  /// Builds a part's histogram again, once it has been evicted.
  LeafTask rebuilding_of(std::size_t index) {
    Part& part = parts_[index];
    part.histogram = pool_.take();
    return {.built_part = index,
            .built_rows = to_size(part.sums.rows),
            .targets = {SearchTarget{part.histogram}}};
  }

  void set_busy(std::size_t index, bool is_busy) { parts_[index].is_busy = is_busy; }

  /// The part with the least gain is the least likely to need its histogram.
  void evict_histogram(std::size_t needed) {
    Part* least = nullptr;
    for (Part& part : std::span(parts_).first(part_count_)) {
      if (part.histogram == nullptr || &part == &parts_[needed]) continue;
      if (least == nullptr || part.best.split.gain < least->best.split.gain) least = &part;
    }
    pool_.give_back(least->histogram);
  }

  /// Calls `visit(part)` for the parts that could be divided now, in the order in which they will
  /// probably be split, until it returns false. Each that is not yet divided is taken to use up
  /// `splits_each` of the splits that are left.
  template <class Visit>
  void look_ahead(std::size_t splits_each, const Visit& visit) {
    ahead_ = queue_;
    for (std::size_t splits = 0; !ahead_.empty() && splits < splits_left();) {
      const std::size_t next = ahead_.back();
      const Part& part = parts_[next];
      ahead_.pop_back();
      splits += part.is_divided() ? 1 : splits_each;
      for (std::size_t side = 0; side < 2 && part.is_divided(); ++side) {
        if (parts_[part.left + side].best.split) insert_by_rank(ahead_, part.left + side);
      }
      if (part.left == 0 && part.histogram != nullptr && !visit(next)) return;
    }
  }

  // The tree, in the order of its splits.

  void split_what_is_ready() {
    if (part_count_ == 1 && queue_.empty()) finish_root();
    while (!queue_.empty() && parts_[queue_.back()].is_divided()) split_best_leaf();
  }

  void number_parts_by_leaf() { partition_.renumber(leaf_parts_); }

 private:
  [[nodiscard]] const LeafSolver& solver() const { return plan_->tree.solver; }

  /// For a part whose parent is not yet split, which takes one of the splits that are left.
  [[nodiscard]] bool may_split(const Part& part) const {
    const TreeSettings& limits = plan_->tree;
    return splits_left() > 1 && (limits.max_depth == 0 || part.depth < limits.max_depth) &&
           part.sums.rows >= 2 * std::int64_t{limits.min_rows} &&
           part.sums.hessian >= 2 * limits.min_hessian;
  }

  [[nodiscard]] Leaf make_leaf(const Sums& sums, double step) const {
    // Adding 0 turns -0 into 0.
    return {math::product(step, plan_->learning_rate) + 0.0, sums.hessian,
            static_cast<std::uint64_t>(sums.rows)};
  }

  Part& open_part(const Sums& sums) {
    Part& part = parts_[part_count_++];
    part.sums = sums;
    part.depth = 0;
    part.key = part.left = part.leaf = 0;
    part.histogram = nullptr;
    part.is_busy = false;
    part.best.split.gain = 0;
    part.limits = {};
    part.parent = -1;
    return part;
  }

  /// A tree with no split moves every score alike, unless G is only the rounding of the gradients
  /// to float, or H is too small to be a leaf.
  void finish_root() {
    const Sums sums = parts_[0].sums = gradients_.scale.to_sums(root_total_);
    const bool is_noise = std::abs(sums.gradient) <= 0x1p-23 * gradient_bound_ ||
                          sums.hessian < plan_->tree.min_hessian;
    tree_.leaves[0] = make_leaf(sums, is_noise && !parts_[0].best.split ? 0 : solver().value(sums));
    enqueue(0);
  }

  [[nodiscard]] Sums sum_root_rows() const {
    Cell total{};
    for (std::size_t block = 0; block < partition_.blocks(); ++block) {
      for (const Row row : partition_.rows(0, block)) {
        total += gradients_.scale.to_cell(gradients_.rows[row]);
      }
    }
    return gradients_.scale.to_sums(add_over_ranks({total}, data_->shards())[0]);
  }

  /// The left child keeps the leaf's number, and the right child takes the next.
  void split_best_leaf() {
    const Part& part = parts_[queue_.back()];
    queue_.pop_back();
    const auto& [split, feature] = part.best;
    const std::array leaves{part.leaf, tree_.leaves.size()};
    add_split(tree_, part.leaf, part.parent, feature, data_->bins[feature], split);
    saw_missing_.push_back(split.has_missing ? 1 : 0);
    tree_.leaves[leaves[0]] = make_leaf(split.left, split.left_value);
    tree_.leaves[leaves[1]] = make_leaf(split.right, split.right_value);
    leaf_parts_.emplace_back();
    for (std::size_t side = 0; side < 2; ++side) {
      leaf_parts_[leaves[side]] = part.left + side;
      parts_[part.left + side].leaf = leaves[side];
      parts_[part.left + side].parent = static_cast<std::int32_t>(tree_.nodes.size() - 1);
      enqueue(part.left + side);
    }
    // A leaf that ranks below as many others as there are splits left will never be split.
    while (queue_.size() > splits_left()) {
      give_back_histograms(queue_.front());
      queue_.erase(queue_.begin());
    }
  }

  void enqueue(std::size_t part) {
    parts_[part].best.split ? insert_by_rank(queue_, part) : give_back_histograms(part);
  }

  /// The best is last. Equal gains go to the lowest feature, and then to the lowest leaf.
  void insert_by_rank(std::vector<std::size_t>& list, std::size_t part) const {
    const auto is_worse = [this](std::size_t first, std::size_t second) {
      const Part& a = parts_[first];
      const Part& b = parts_[second];
      if (plan_->tree.depth_wise && a.depth != b.depth) return a.depth > b.depth;
      return std::tie(a.best.split.gain, b.best.feature, b.leaf) <
             std::tie(b.best.split.gain, a.best.feature, a.leaf);
    };
    list.insert(std::lower_bound(list.begin(), list.end(), part, is_worse), part);
  }

  /// Those of a part, and of all that were divided from it.
  void give_back_histograms(std::size_t part) {
    pool_.give_back(parts_[part].histogram);
    for (std::size_t side = 0; side < 2 && parts_[part].is_divided(); ++side)
      give_back_histograms(parts_[part].left + side);
  }

  void open_sides(std::size_t index) {
    parts_[index].left = part_count_;
    open_part(Sums(parts_[index].best.split.left));
    open_part(Sums(parts_[index].best.split.right));
    const Part& part = parts_[index];
    const auto& [split, feature] = part.best;
    // A split that only parts missing values from the rest has no order to keep.
    const bool parts_numbers = split.last_left_bin < data_->bins[feature].edges.size();
    const Trend trend = trends_.empty() || !parts_numbers ? Trend::any : trends_[feature];
    std::tie(parts_[part.left].limits, parts_[part.left + 1].limits) =
        part.limits.of_sides(trend, split.left_value, split.right_value);
    for (std::size_t side = 0; side < 2; ++side) {
      Part& child = parts_[part.left + side];
      child.depth = part.depth + 1;
      child.key = scramble(part.key + side + 1);
      child.l2 = split.l2;
      child.parent_step = part.limits.parent;
      child.path.groups = part.path.groups;
      features_.extend_path(child.path, feature);
    }
  }

  SearchTarget target(Part& part) {
    return {part.histogram,
            &part.best,
            {features_.allowed(part.path, part.key), trends_, part.limits,
             features_.cut_key(part.key)}};
  }

  const BinnedRows* data_;
  std::span<const Trend> all_trends_;
  FeatureChoice features_;
  Partition partition_;
  HistogramPool pool_;
  Workers* workers_;

  const TreePlan* plan_ = nullptr;
  std::span<const Trend> trends_;
  Gradients gradients_;
  double gradient_bound_ = 0;
  Cell root_total_ = {};

  Tree tree_;
  std::vector<std::uint8_t> saw_missing_;
  std::vector<Part> parts_;
  std::size_t part_count_ = 0;
  std::vector<std::size_t> leaf_parts_;  // by leaf
  std::vector<std::size_t> queue_;       // the leaves' parts that have a split, best last
  std::vector<std::size_t> ahead_;
};

}  // namespace spinney::detail
