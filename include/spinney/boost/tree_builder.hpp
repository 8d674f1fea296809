#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "spinney/boost/leaf_fit.hpp"
#include "spinney/boost/row_worth.hpp"
#include "spinney/boost/sampling.hpp"
#include "spinney/boost/scores.hpp"
#include "spinney/grow/grower.hpp"
#include "spinney/grow/router.hpp"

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
};

/// Threads that grow one tree at a time together. The trees of a round are independent, so several
/// builders can grow them side by side, with no waiting for one another.
class TreeBuilder {
 public:
  /// A sole builder uses the booster's workers, and any other has its own.
  TreeBuilder(const Dataset& data, const TrainOptions& options, std::size_t histograms,
              Workers& all, std::size_t threads)
      : data_(&data),
        max_step_(options.tree.max_step),
        own_(threads == all.count() ? nullptr
                                    : std::make_unique<Workers>(Execution{
                                          .threads = static_cast<int>(threads), .isa = all.isa()})),
        workers_(own_ ? own_.get() : &all),
        sampler_(options.sampling, contents_of(data).row_data),
        grower_(data, options.tree, histograms, *workers_, options.constraints,
                {options.sampling.features_per_tree, options.sampling.features_per_node,
                 options.sampling.seed}),
        router_(*workers_) {}

  /// Draws the tree's rows, and returns the grower, whose searches the caller runs.
  Grower& start(const TreeTask& task) {
    const RowData& row_data = contents_of(*data_).row_data;
    Partition& partition = grower_.partition();
    RowGradient* gradients = task.gradients.data();
    const std::optional<RowDraw> draw = sampler_.plan(task.gradients, task.total, task.index);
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
                  task.index, worth);
    return grower_;
  }

  /// Settles the grown tree's values, and adds them to the task's scores.
  Tree finish(const TreeTask& task) {
    Tree& tree = grower_.tree();
    grower_.refine_leaves(task.gradients.data(), *workers_);
    if (task.loss != nullptr) fit_leaves(tree, task, *task.loss);
    if (is_sampled_) {
      router_.add_leaf_values(*data_, tree, task.scores);
    } else {
      grower_.partition().add_leaf_values(tree, task.scores);
    }
    return tree;
  }

 private:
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

  void fit_leaves(Tree& tree, const TreeTask& task, const ErasedLoss& loss) {
    Partition& partition = grower_.partition();
    const Residuals residuals{partition, task.targets, task.scores};
    if (is_sampled_ && (loss.leaf_quantile || loss.linear_beyond)) partition.follow(*data_, tree);
    if (loss.leaf_quantile) {
      refit_to_quantile(tree, residuals, *loss.leaf_quantile, task.learning_rate, *workers_);
      restore_trends(tree, grower_.trends());
    } else if (const std::optional<double> delta = loss.linear_beyond) {
      if (reach_for_medians(tree, residuals, *delta, are_mostly_beyond(*delta, task.total),
                            task.learning_rate, max_step_, *workers_)) {
        restore_trends(tree, grower_.trends());
      }
    }
    if (loss.max_move) cap_values(tree, *loss.max_move);
  }

  const Dataset* data_;
  double max_step_;
  std::unique_ptr<Workers> own_;
  Workers* workers_;
  Sampler sampler_;
  Grower grower_;
  Router router_;
  Buffer<RowGradient> dithered_;
  bool is_sampled_ = false;
};

}  // namespace spinney::detail
