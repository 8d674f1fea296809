#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "spinney/boost/leaf_fit.hpp"
#include "spinney/boost/sampling.hpp"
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
  std::optional<double> leaf_quantile;
  std::optional<double> max_move;
};

/// Threads that grow one tree at a time together. The trees of a round are independent, so several
/// builders can grow them side by side, with no waiting for one another.
class TreeBuilder {
 public:
  /// A sole builder uses the booster's workers, and any other has its own.
  TreeBuilder(const Dataset& data, const TrainOptions& options, std::size_t histograms,
              Workers& all, std::size_t threads)
      : data_(&data),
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
    if (const FixedPoint scale(bound, rows); scale.is_coarse()) {
      workers_->run_blocks(task.gradients.size(), 1 << 16, [&](Range block, std::size_t) {
        dither_hessians(task.gradients.subspan(block.begin, block.size()),
                        row_data.place.first + block.begin, scale.hessian_unit(),
                        {0, Purpose::dither, task.index});
      });
    }
    grower_.start(gradients, bound, rows, task.learning_rate, task.index);
    return grower_;
  }

  /// Settles the grown tree's values, and adds them to the task's scores.
  Tree finish(const TreeTask& task) {
    Partition& partition = grower_.partition();
    Tree& tree = grower_.tree();
    if (task.leaf_quantile) {
      if (is_sampled_) partition.follow(*data_, tree);
      refit_to_quantile(tree, partition, task.targets, task.scores, *task.leaf_quantile,
                        task.learning_rate, *workers_);
      restore_trends(tree, grower_.trends());
    }
    if (task.max_move) cap_values(tree, *task.max_move);
    if (is_sampled_) {
      router_.add_leaf_values(*data_, tree, task.scores);
    } else {
      partition.add_leaf_values(tree, task.scores);
    }
    return tree;
  }

 private:
  const Dataset* data_;
  std::unique_ptr<Workers> own_;
  Workers* workers_;
  Sampler sampler_;
  Grower grower_;
  Router router_;
  bool is_sampled_ = false;
};

}  // namespace spinney::detail
