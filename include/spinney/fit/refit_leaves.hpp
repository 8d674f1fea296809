#pragma once

// Boosting with the splits given: round after round, g and h come from the scores so far, and each
// leaf is solved from the rows that reach it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/core/round/leaf_fit.hpp"
#include "spinney/fit/objective.hpp"
#include "spinney/fit/scores_of.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

struct LeafSettings {
  double learning_rate;
  double l2;
  /// The least hessian that a step is divided by.
  double min_hessian;
  /// The monotone constraints, by column; empty if there are none.
  std::vector<Trend> trends = {};
  /// Whether each step is added to the leaf's old value, rather than put in its place.
  bool keeps_values = false;
};

/// The leaves that rows reach. They are found for many trees at once, in bounded memory.
class ReachedLeaves {
 public:
  /// The references must outlive it.
  ReachedLeaves(const Forest& forest, const MatrixView& X, const Execution& execution)
      : forest_(forest), X_(X), execution_(execution) {}

  /// Returns the leaf of each row of `X`. It holds until the next call.
  std::span<const int> in_tree(std::size_t tree) {
    if (tree < held_.begin || tree >= held_.end) find_from(tree);
    return std::span(leaves_).subspan((tree - held_.begin) * X_.rows(), X_.rows());
  }

 private:
  void find_from(std::size_t first) {
    const std::size_t most = std::max<std::size_t>((std::size_t{1} << 24) / X_.rows(), 16);
    held_ = {first, std::min(first + most, forest_.trees.size())};
    Forest splits{.schema = forest_.schema,
                  .start_scores = {0},
                  .absent_is_missing = forest_.absent_is_missing,
                  .derived = forest_.derived};
    for (const Tree& tree : std::span(forest_.trees).subspan(first, held_.size()))
      splits.trees.push_back({tree.nodes, tree.leaves, tree.categories});
    leaves_.resize(held_.size() * X_.rows());
    write_leaves(Model(std::move(splits)), X_, held_.size(), execution_, leaves_.data());
  }

  const Forest& forest_;
  const MatrixView& X_;
  const Execution& execution_;
  Range held_;
  std::vector<int> leaves_;
};

/// One pass over a forest whose raw scores are a plain sum.
class LeafRefit {
 public:
  /// The rows start from `scores`, which are stored output by output. `weights` take the place of
  /// the objective's own: a row of weight 0 is scored, but moves no leaf. The references must
  /// outlive this.
  LeafRefit(const Objective& objective, std::span<const double> weights,
            std::span<const double> scores, LeafSettings settings, Workers& workers)
      : objective_(objective),
        targets_(objective.targets()),
        settings_(std::move(settings)),
        workers_(workers),
        stride_(output_stride(targets_.rows())),
        scores_(objective.outputs() * stride_),
        scratch_(scores_.size()),
        derivatives_(scores_.size()),
        leaf_of_row_(targets_.rows()) {
    targets_.weights = weights;
    for (std::size_t k = 0; k < objective.outputs(); ++k)
      std::copy_n(&scores[k * targets_.rows()], targets_.rows(), &scores_[k * stride_]);
  }

  /// Gives the forest new leaves. `starts` are the constants in the rows' first scores. Returns
  /// false, with the forest half done, if `keep_going` does.
  bool run(Forest& forest, ReachedLeaves& reached, std::span<const double> starts,
           Callback<bool()> keep_going) {
    const Rounds rounds = forest.arrangement();
    for (std::size_t t = 0, work = 0; t < forest.trees.size(); ++t) {
      if (t == 0 || rounds.round_of(t) != rounds.round_of(t - 1)) find_derivatives();
      const std::span<const int> leaves = reached.in_tree(t);
      const KeptRows& kept = contents_of(objective_.data()).row_data.kept;
      for (std::size_t row = 0; row < leaf_of_row_.size(); ++row)
        leaf_of_row_[row] = static_cast<std::uint32_t>(leaves[kept.input_row(row)]);
      refit(forest.trees[t], rounds.outputs_of(t));
      work += leaves.size() * forest.trees[t].width();
      if (work < std::size_t{1} << 24) continue;
      work = 0;
      if (!keep_going()) return false;
    }
    add_starts(forest, starts);
    return true;
  }

  /// The rows' raw scores so far, with their offsets. Each output's are `output_stride` apart.
  [[nodiscard]] const std::vector<double>& scores() const { return scores_; }

 private:
  /// Sums are taken over blocks of a fixed size, so threads cannot change them.
  static constexpr std::size_t block_rows = 8192;

  void find_derivatives() {
    const ErasedLoss& loss = objective_.loss();
    const std::size_t rows = targets_.rows();
    if (loss.is_by_row()) {
      workers_.run_blocks(rows, block_rows, [&](Range block, std::size_t) {
        loss.derive({&scores_[block.begin], stride_,
                     targets_.labels.subspan(block.begin, block.size()), rows, workers_.isa(),
                     &scratch_[block.begin], &derivatives_[block.begin], stride_});
      });
    } else if (loss.is_for_groups()) {
      workers_.run(targets_.groups(), [&](std::size_t group, std::size_t) {
        const Range own = rows_of_group(targets_, group);
        loss.derive_group({&scores_[own.begin], own.size()},
                          targets_.labels.subspan(own.begin, own.size()),
                          {&derivatives_[own.begin], own.size()});
      });
    } else {
      objective_.derive_all({scores_.data(), rows}, {derivatives_.data(), rows});
    }
  }

  /// G, H and the rows of each node, and then of each leaf.
  [[nodiscard]] std::vector<Sums> sums_in(const Tree& tree, std::size_t output) const {
    const std::size_t leaves = tree.leaves.size();
    std::vector<Sums> by_block(ceil_div(targets_.rows(), block_rows) * leaves);
    workers_.run_blocks(targets_.rows(), block_rows, [&](Range block, std::size_t) {
      Sums* const own = &by_block[block.begin / block_rows * leaves];
      for (std::size_t row = block.begin; row < block.end; ++row) {
        const auto [g, h] = derivatives_[output * stride_ + row];
        const double weight = targets_.weight(row);
        if (weight > 0)
          own[leaf_of_row_[row]] += {math::product(weight, g), math::product(weight, h), 1};
      }
    });
    std::vector<Sums> sums(tree.nodes.size() + leaves);
    for (std::size_t i = 0; i < by_block.size(); ++i)
      sums[tree.nodes.size() + i % leaves] += by_block[i];
    for (std::size_t n = tree.nodes.size(); n-- > 0;)
      sums[n] = sums[slot_of(tree, tree.nodes[n].left)] + sums[slot_of(tree, tree.nodes[n].right)];
    return sums;
  }

  /// A quantile of label - score in each leaf, or 0 in a leaf with no rows.
  [[nodiscard]] std::vector<double> residual_quantiles(std::size_t leaves, std::size_t output,
                                                       double level) const {
    const std::span<const double> labels = objective_.loss().targets_of(output, targets_).labels;
    std::vector<std::vector<WeightedValue>> residuals(leaves);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (targets_.weight(row) == 0) continue;
      residuals[leaf_of_row_[row]].push_back(
          {labels[row] - scores_[output * stride_ + row], targets_.weight(row)});
    }
    std::vector<double> quantiles(leaves);
    workers_.run(leaves, [&](std::size_t leaf, std::size_t) {
      if (!residuals[leaf].empty()) quantiles[leaf] = weighted_quantile(residuals[leaf], level);
    });
    return quantiles;
  }

  /// The steps of one output, in a tree of `shape`'s splits that has no vector leaves.
  [[nodiscard]] Tree steps_for(const Tree& shape, std::size_t output) const {
    const ErasedLoss& loss = objective_.loss();
    const LeafSolver solver{settings_.l2};
    const std::vector<Sums> sums = sums_in(shape, output);
    const auto floored = [&](std::int32_t child) {
      Sums own = sums[slot_of(shape, child)];
      own.hessian = std::max(own.hessian, settings_.min_hessian);
      return own;
    };
    const auto solved = [&](std::int32_t child) {
      const Sums& own = sums[slot_of(shape, child)];
      return Leaf{solver.value(floored(child)), own.hessian, static_cast<std::uint64_t>(own.rows)};
    };
    Tree tree{shape.nodes, shape.leaves};
    for (std::size_t leaf = 0; leaf < tree.leaves.size(); ++leaf)
      tree.leaves[leaf] = solved(leaf_child(leaf));
    for (std::int32_t n = 0; Node & node : tree.nodes) {
      node.unsplit = solved(n++);
      node.gain = std::max(0.0, solver.gain(floored(node.left), floored(node.right)));
    }
    if (loss.refits_leaves() || loss.linear_beyond) {
      const double level = loss.refits_leaves() ? loss.leaf_quantiles[output] : 0.5;
      const std::vector<double> quantiles = residual_quantiles(tree.leaves.size(), output, level);
      // Under Huber's loss the best step is within delta of the median.
      const double delta = loss.linear_beyond.value_or(0);
      for (std::size_t leaf = 0; leaf < quantiles.size(); ++leaf) {
        double& step = tree.leaves[leaf].value;
        step = std::clamp(step, quantiles[leaf] - delta, quantiles[leaf] + delta);
      }
      average_upwards(tree);
    }
    // A side that no row reaches takes its parent's step.
    for (const Node& node : tree.nodes) {
      for (const std::int32_t child : {node.left, node.right}) {
        if (tree.as_leaf(child).rows == 0) values_at(tree, child)[0] = node.unsplit.value;
      }
    }
    const double cap = loss.max_move.value_or(math::infinity);
    change_values(tree, [&](double step) {
      return std::clamp(math::product(settings_.learning_rate, step), -cap, cap);
    });
    return tree;
  }

  void refit(Tree& tree, Range outputs) {
    const auto children = [&](const auto& use) {
      for (auto child = leaf_child(tree.nodes.size()); child < std::ssize(tree.nodes); ++child)
        use(child);
    };
    for (std::size_t j = 0; j < outputs.size(); ++j) {
      Tree part = steps_for(tree, outputs.begin + j);
      const auto kept = [&](std::int32_t child) {
        return settings_.keeps_values ? values_at(tree, child)[j] : 0;
      };
      children([&](std::int32_t child) { values_at(part, child)[0] += kept(child); });
      restore_trends(part, settings_.trends);

      std::vector<double> moves(part.leaves.size());
      for (std::size_t leaf = 0; leaf < moves.size(); ++leaf)
        moves[leaf] = part.leaves[leaf].value - kept(leaf_child(leaf));
      double* const scores = &scores_[(outputs.begin + j) * stride_];
      workers_.run_blocks(targets_.rows(), 8 * block_rows, [&](Range block, std::size_t) {
        for (std::size_t row = block.begin; row < block.end; ++row)
          scores[row] += moves[leaf_of_row_[row]];
      });

      // Gains and hessians are summed over a tree's outputs.
      children([&](std::int32_t child) {
        const Leaf& found = part.as_leaf(child);
        Leaf& own =
            is_leaf(child) ? tree.leaves[leaf_index(child)] : tree.nodes[to_size(child)].unsplit;
        own.hessian = found.hessian + (j == 0 ? 0 : own.hessian);
        own.rows = found.rows;
        values_at(tree, child)[j] = found.value;
      });
      for (std::size_t n = 0; n < tree.nodes.size(); ++n)
        tree.nodes[n].gain = part.nodes[n].gain + (j == 0 ? 0 : tree.nodes[n].gain);
    }
  }

  /// Each output's first tree includes its start score.
  void add_starts(Forest& forest, std::span<const double> starts) const {
    std::vector<double> missing(starts.begin(), starts.end());
    for (std::size_t t = 0; t < forest.trees.size() && forest.arrangement().round_of(t) == 0; ++t) {
      const Range outputs = forest.arrangement().outputs_of(t);
      const std::span<double> own = std::span(missing).subspan(outputs.begin, outputs.size());
      add_to_values(forest.trees[t], own);
      std::ranges::fill(own, 0);
    }
    for (std::size_t k = 0; k < starts.size(); ++k)
      forest.start_scores[k] = starts[k] + (settings_.keeps_values ? forest.start_scores[k] : 0);
  }

  const Objective& objective_;
  Targets targets_;
  LeafSettings settings_;
  Workers& workers_;
  std::size_t stride_;
  std::vector<double> scores_;
  std::vector<double> scratch_;
  std::vector<Derivatives> derivatives_;
  std::vector<std::uint32_t> leaf_of_row_;
};

}  // namespace spinney::detail
