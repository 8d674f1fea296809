#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/grower.hpp"
#include "spinney/core/grow/router.hpp"
#include "spinney/core/round/leaf_fit.hpp"
#include "spinney/core/round/sampling.hpp"
#include "spinney/core/round/scores.hpp"
#include "spinney/core/round/vector_leaves.hpp"
#include "spinney/policy/row_worth.hpp"
#include "spinney/policy/shortcuts.hpp"

namespace spinney::detail {

/// What one tree is grown from.
struct TreeTask {
  /// Its place in the model.
  std::uint64_t index;
  double learning_rate;
  /// Sampling overwrites them.
  std::span<RowGradient> gradients;
  Magnitudes total;
  double* scores;
  Targets targets;
  /// What its leaves are fitted to; null if the caller gave the gradients.
  const ErasedLoss* loss;
  RowWorth row_worth;
  /// A hessian too small for the tree to tell from 0.
  double negligible;
  /// Gets those that the tree has.
  LightRows* light_rows;
  /// For vector leaves: those of the outputs, whose gradients this one's are a mix of.
  std::span<const TreeTask> outputs = {};
  /// Of the rows, for the split search.
  double row_share = 1;
  /// The output whose scores these are.
  std::size_t output = 0;
  /// By feature, 1 for those that it may use; empty for all.
  std::span<const std::uint8_t> features = {};
};

/// Threads that grow one tree at a time together. The trees of a round are independent, so several
/// builders can grow them side by side, with no waiting for one another.
class TreeBuilder {
 public:
  /// A sole builder uses the booster's workers, and any other has its own.
  [[gnu::cold]] TreeBuilder(const Dataset& data, const TrainOptions& options,
                            std::size_t histograms, Workers& all, std::size_t threads)
      : data_(&data),
        options_(options.tree),
        is_fast_(options.fast),
        trends_(trends_of(options.constraints, contents_of(data).binning->schema)),
        own_(threads == all.count() ? nullptr
                                    : std::make_unique<Workers>(Execution{
                                          .threads = static_cast<int>(threads), .isa = all.isa()})),
        workers_(own_ ? own_.get() : &all),
        sampler_(options.sampling, contents_of(data).row_data),
        grower_(data, options.tree, histograms, *workers_, constraints_on_splits(options),
                {options.sampling.features_per_tree, options.sampling.features_per_node,
                 options.sampling.seed}),
        router_(*workers_) {}

  /// Draws the tree's rows, and returns the grower, whose searches the caller runs.
  Grower& start(const TreeTask& task) {
    const RowData& row_data = contents_of(*data_).row_data;
    Partition& partition = grower_.partition();
    RowGradient* gradients = task.gradients.data();
    const std::optional<RowDraw> draw =
        sampler_.plan(task.gradients, task.total, task.row_share, task.index);
    is_sampled_ = draw.has_value();
    const RowWorth worth = within_dispersion(task.row_worth, task.gradients, row_data, *workers_);
    std::size_t rows = row_data.place.total;
    Magnitudes bound = task.total;
    if (draw) {
      rows = row_data.shards.sum(partition.reset([&](Range block, Row* out) {
        return draw_and_reweight(workers_->isa(), *draw, gradients, block, out);
      }));
      bound = Sampler::bound_after(*draw, task.total, rows);
    } else {
      partition.reset_to_all_rows();
    }
    grower_.start(for_histograms(task, FixedPoint(bound, rows)), bound, rows, task.learning_rate,
                  task.index, worth, task.features);
    return grower_;
  }

  /// Settles the grown tree's values, and adds them to the task's scores.
  Tree finish(const TreeTask& task) {
    Tree& tree = grower_.tree();
    if (!task.outputs.empty()) return finish_vector_leaves(tree, task.outputs);
    grower_.refine_leaves(task.gradients.data(), *workers_);
    fit_leaves(tree, task);
    if (is_sampled_) {
      router_.add_leaf_values(*data_, tree, task.scores);
    } else {
      grower_.partition().add_leaf_values(tree, task.scores);
    }
    return tree;
  }

 private:
  /// The sign of a mix of outputs means nothing, so vector leaves are made monotone afterwards.
  static Constraints constraints_on_splits(const TrainOptions& options) {
    if (!options.tree.vector_leaves) return options.constraints;
    return {.interactions = options.constraints.interactions};
  }

  const RowGradient* for_histograms(const TreeTask& task, const FixedPoint& scale) {
    const RowData& row_data = contents_of(*data_).row_data;
    const std::span<const RowGradient> rows = task.gradients;
    *task.light_rows = find_light_rows(rows, scale, task.negligible, row_data,
                                       {0, Purpose::threshold_sample, task.index}, *workers_);
    if (task.light_rows->count == 0) return rows.data();
    if (dithered_.size() == 0) dithered_ = Buffer<RowGradient>(output_stride(rows.size()));
    workers_->run_blocks(rows.size(), 1 << 14, [&](Range block, std::size_t) {
      dither(rows.subspan(block.begin, block.size()), row_data.place.first + block.begin, scale,
             {0, Purpose::dither, task.index}, dithered_.data() + block.begin);
    });
    return dithered_.data();
  }

  const Partition& with_all_rows(const Tree& tree) {
    if (std::exchange(is_sampled_, false)) grower_.partition().follow(*data_, tree);
    return grower_.partition();
  }

  /// What the loss asks of one output's values.
  void fit_leaves(Tree& tree, const TreeTask& task) {
    if (task.loss == nullptr) return;
    const ErasedLoss& loss = *task.loss;
    const auto residuals = [&] {
      return Residuals{with_all_rows(tree), task.targets, task.scores};
    };
    if (loss.refits_leaves()) {
      const double level = loss.leaf_quantiles[task.output];
      refit_to_quantile(tree, residuals(), level, task.learning_rate, *workers_);
      restore_trends(tree, trends_);
    } else if (const std::optional<double> delta = loss.linear_beyond) {
      if (reach_for_medians(tree, residuals(), *delta, are_mostly_beyond(*delta, task.total),
                            task.learning_rate, options_.max_step, *workers_)) {
        restore_trends(tree, trends_);
      }
    }
    if (loss.max_move) cap_values(tree, *loss.max_move);
  }

  /// `shape` is overwritten with each output's tree in turn.
  Tree finish_vector_leaves(Tree& shape, std::span<const TreeTask> outputs) {
    const RowData& row_data = contents_of(*data_).row_data;
    const Partition& partition = with_all_rows(shape);
    const std::vector<std::size_t> leaves = all_leaves(shape);
    std::vector<Gradients> gradients;
    for (const TreeTask& output : outputs) {
      gradients.push_back({output.gradients.data(), {output.total, row_data.place.total}});
    }
    const std::vector<Sums> sums =
        sum_leaves(leaves, partition, gradients, row_data.shards, *workers_);
    const SplitFinder finder(options_);
    Tree tree = empty_vector_tree(shape, outputs.size());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      solve_for_output(shape, std::span(sums).subspan(k * leaves.size(), leaves.size()), options_,
                       finder, outputs[k].learning_rate);
      if (is_fast_) shrink_weak_leaves(shape, outputs[0].index, outputs[k].learning_rate);
      restore_trends(shape, trends_);
      fit_leaves(shape, outputs[k]);
      add_output(tree, shape, k);
    }
    // The penalty can outweigh what a split along one direction gains in all.
    for (Node& node : tree.nodes) node.gain = std::max(node.gain, 0.0);
    partition.add_leaf_values(tree, outputs[0].scores, output_stride(data_->rows()));
    return tree;
  }

  const Dataset* data_;
  TreeOptions options_;
  bool is_fast_;
  std::vector<Trend> trends_;
  std::unique_ptr<Workers> own_;
  Workers* workers_;
  Sampler sampler_;
  Grower grower_;
  Router router_;
  Buffer<RowGradient> dithered_;
  bool is_sampled_ = false;
};

}  // namespace spinney::detail
