#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/grower.hpp"
#include "spinney/core/grow/router.hpp"
#include "spinney/core/round/gradient_table.hpp"
#include "spinney/core/round/leaf_fit.hpp"
#include "spinney/core/round/missing_sides.hpp"
#include "spinney/core/round/sampling.hpp"
#include "spinney/core/round/vector_leaves.hpp"

namespace spinney::detail {

/// What the trees of a round read and write. Each touches only the columns of its own outputs.
struct RoundTables {
  const BinnedRows& data;
  const TrainingLoss& objective;
  const Settings& settings;
  /// Sampling overwrites them.
  GradientTable& gradients;
  ScoreTable& scores;
};

struct GrownTree {
  Tree tree;
  /// The first that it feeds.
  std::size_t output = 0;
  /// The rows that its histograms could hardly see.
  LightRows light_rows;
};

/// Threads that grow one tree at a time together. The trees of a round are independent, so several
/// builders can grow them side by side, with no waiting for one another.
class TreeBuilder {
 public:
  /// A sole builder uses `all` the workers, and any other has its own.
  [[gnu::cold]] TreeBuilder(const RoundTables& tables, std::size_t histograms, Workers& all,
                            std::size_t threads)
      : tables_(tables),
        data_(tables.data),
        own_(threads == all.count() ? nullptr
                                    : std::make_unique<Workers>(Execution{
                                          .threads = static_cast<int>(threads), .isa = all.isa()})),
        workers_(own_ ? *own_ : all),
        sampler_(tables.settings.sampling.seed, data_.row_data),
        grower_(data_, tables.settings, histograms, workers_),
        router_(workers_) {}

  /// Draws the tree's rows, and returns the grower, whose jobs the caller runs.
  Grower& start(const TreePlan& plan) {
    Magnitudes bound = choose_gradients(plan);
    Partition& partition = grower_.partition();
    std::size_t rows = data_.total_rows();
    const std::optional<RowDraw> draw = sampler_.draw_for(searched_, bound, plan);
    is_sampled_ = draw.has_value();
    is_reweighted_ = draw && !plan.draws_evenly;
    if (draw) {
      if (factors_.size() == 0) factors_ = Buffer<float>(data_.rows());
      rows = data_.shards().sum(partition.reset([&](Range block, Row* out) {
        return draw_and_reweight(workers_.isa(), *draw, searched_.data(), block, out,
                                 factors_.data());
      }));
      bound = Sampler::bound_after(*draw, bound, rows);
    } else {
      partition.reset_to_all_rows();
    }
    grower_.start(plan, for_histograms(plan, FixedPoint(bound, rows)), bound, rows);
    return grower_;
  }

  /// Settles the grown tree's values, and adds them to the scores.
  GrownTree finish(const TreePlan& plan) {
    Tree& shape = grower_.tree();
    if (plan.mix.empty()) grower_.refine_leaves(searched_.data());
    weigh(shape);
    send_missing_to_heavier_sides(shape, data_.bins, grower_.saw_missing(), leaf_weights_);
    if (plan.mix.empty()) fit_leaves(shape, plan, plan.outputs.begin);
    Tree tree = plan.mix.empty() ? shape : with_vector_leaves(shape, plan);
    double* scores = tables_.scores.of_output(plan.outputs.begin);
    if (is_sampled_ || !plan.mix.empty()) {
      router_.add_leaf_values(data_, tree, scores, tables_.scores.stride());
    } else {
      grower_.partition().add_leaf_values(tree, scores);
    }
    return {std::move(tree), plan.outputs.begin, light_rows_};
  }

 private:
  /// Points `searched_` at one output's gradients, or at the mix of several. Returns their bound.
  Magnitudes choose_gradients(const TreePlan& plan) {
    GradientTable& all = tables_.gradients;
    if (plan.mix.empty()) {
      searched_ = all.of_output(plan.outputs.begin);
      return all.total(plan.outputs.begin);
    }
    if (mixed_.size() == 0) mixed_ = Buffer<RowGradient>(output_stride(data_.rows()));
    searched_ = mixed_.span().first(data_.rows());
    workers_.run_blocks(data_.rows(), 2048, [&](Range block, std::size_t) {
      const std::size_t rows = round_up(block.size(), 8);
      std::fill_n(&mixed_[block.begin], rows, RowGradient{});
      for (std::size_t k = plan.outputs.begin; const MixFactors& factors : plan.mix)
        add_to_mix(workers_.isa(), &all.of_output(k++)[block.begin], rows, factors,
                   &mixed_[block.begin]);
    });
    return all.bound_of_mix(plan);
  }

  const RowGradient* for_histograms(const TreePlan& plan, const FixedPoint& scale) {
    const RowData& row_data = data_.row_data;
    light_rows_ = find_light_rows(searched_, scale, plan.negligible_hessian, row_data,
                                  {0, Purpose::threshold_sample, plan.index}, workers_);
    if (light_rows_.count == 0) return searched_.data();
    if (dithered_.size() == 0) dithered_ = Buffer<RowGradient>(output_stride(data_.rows()));
    workers_.run_blocks(data_.rows(), 1 << 14, [&](Range block, std::size_t) {
      dither(searched_.subspan(block.begin, block.size()), row_data.place.first + block.begin,
             scale, {0, Purpose::dither, plan.index}, dithered_.data() + block.begin);
    });
    return dithered_.data();
  }

  void weigh(const Tree& tree) {
    const TrainingLoss& objective = tables_.objective;
    if (objective.has_weights() || is_reweighted_) {
      leaf_weights_ = weigh_leaves(tree.leaves.size(), grower_.partition(), objective.targets(),
                                   is_reweighted_ ? factors_.data() : nullptr,
                                   objective.total_weight(), workers_);
      return;
    }
    leaf_weights_.resize(tree.leaves.size());
    for (std::size_t i = 0; i < tree.leaves.size(); ++i) leaf_weights_[i] = tree.leaves[i].rows;
  }

  const Partition& with_all_rows(const Tree& tree) {
    if (std::exchange(is_sampled_, false)) grower_.partition().follow(data_, tree);
    return grower_.partition();
  }

  /// Gives one output's leaves what the loss asks beyond a Newton step.
  void fit_leaves(Tree& tree, const TreePlan& plan, std::size_t output) {
    if (!plan.follows_loss) return;
    const ErasedLoss& loss = tables_.objective.loss();
    const auto residuals = [&] {
      return Residuals{with_all_rows(tree), loss.targets_of(output, tables_.objective.targets()),
                       tables_.scores.of_output(output)};
    };
    if (loss.refits_leaves()) {
      const double level = loss.leaf_quantiles[output];
      refit_to_quantile(tree, residuals(), level, plan.learning_rate, workers_);
      restore_trends(tree, tables_.settings.trends);
    } else if (const std::optional<double> delta = loss.linear_beyond) {
      const bool all = are_mostly_beyond(*delta, tables_.gradients.total(output));
      if (step_towards_medians(tree, residuals(), *delta, all, plan.learning_rate,
                               plan.tree.solver.max_step, workers_)) {
        restore_trends(tree, tables_.settings.trends);
      }
    }
    if (loss.max_move) cap_values(tree, *loss.max_move);
  }

  /// `shape` is overwritten with each output's tree in turn.
  Tree with_vector_leaves(Tree& shape, const TreePlan& plan) {
    const std::vector<std::size_t> leaves = all_leaves(shape);
    std::vector<Gradients> gradients(plan.outputs.size());
    for (std::size_t k = plan.outputs.begin; Gradients & own : gradients) {
      own = {tables_.gradients.of_output(k).data(),
             {tables_.gradients.total(k), data_.total_rows()}};
      ++k;
    }
    const std::vector<Sums> sums =
        sum_leaves(leaves, with_all_rows(shape), gradients, data_.shards(), workers_);
    Tree tree = empty_vector_tree(shape, gradients.size());
    for (std::size_t i = 0; i < gradients.size(); ++i) {
      solve_for_output(shape, std::span(sums).subspan(i * leaves.size(), leaves.size()), plan.tree,
                       plan.learning_rate);
      if (plan.shrinks_weak_leaves) shrink_weak_leaves(shape);
      restore_trends(shape, tables_.settings.trends);
      fit_leaves(shape, plan, plan.outputs.begin + i);
      add_output(tree, shape, i);
    }
    // The penalty can outweigh what a split along one direction gains in all.
    for (Node& node : tree.nodes) node.gain = std::max(node.gain, 0.0);
    return tree;
  }

  RoundTables tables_;
  const BinnedRows& data_;
  std::unique_ptr<Workers> own_;
  Workers& workers_;
  Sampler sampler_;
  Grower grower_;
  Router router_;

  std::span<RowGradient> searched_;
  Buffer<RowGradient> mixed_;
  Buffer<RowGradient> dithered_;
  Buffer<float> factors_;  // by row, for those that were drawn by gradient
  std::vector<std::uint64_t> leaf_weights_;
  LightRows light_rows_;
  bool is_sampled_ = false;
  bool is_reweighted_ = false;
};

}  // namespace spinney::detail
