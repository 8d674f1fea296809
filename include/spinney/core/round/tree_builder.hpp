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
    const std::span<const RowGradient> of_all_rows = searched_;
    if (is_reweighted_) {
      if (factors_.size() == 0) factors_ = Buffer<float>(data_.rows());
      searched_ = own_gradients();
    }
    if (draw) {
      rows = data_.shards().sum(partition.reset([&](Range block, Row* out) {
        return draw_and_reweight(workers_.isa(), *draw, of_all_rows.data(), block, out,
                                 own_gradients_.data(), factors_.data());
      }));
      bound = Sampler::bound_after(*draw, bound, rows);
    } else {
      partition.reset_to_all_rows();
    }
    const FixedPoint scale(bound, rows);
    light_rows_ = find_light_rows(of_all_rows, scale, plan.negligible_hessian, data_.row_data,
                                  {0, Purpose::threshold_sample, plan.index}, workers_);
    grower_.start(plan, light_rows_.count == 0 ? searched_.data() : dithered(plan, scale), bound,
                  rows);
    return grower_;
  }

  /// Settles the grown tree's values, and adds them to the scores.
  GrownTree finish(const TreePlan& plan) {
    Tree& shape = grower_.tree();
    const bool solves_again = !plan.mix.empty() || (is_sampled_ && plan.solves_on_all_rows);
    if (!solves_again) grower_.refine_leaves(searched_.data());
    weigh(shape);
    send_missing_to_heavier_sides(shape, data_.bins, grower_.saw_missing(), leaf_weights_);
    if (!solves_again) fit_leaves(shape, plan, plan.outputs.begin);
    Tree tree = solves_again ? solved_on_all_rows(shape, plan) : shape;
    double* scores = tables_.scores.of_output(plan.outputs.begin);
    if (solves_again && tree.leaves.size() <= Router::most_noted_leaves) {
      router_.add_to_noted_leaves(tree, scores, tables_.scores.stride());
    } else if (is_sampled_ || !plan.mix.empty()) {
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
    const std::span<RowGradient> mixed = own_gradients();
    workers_.run_blocks(data_.rows(), 2048, [&](Range block, std::size_t) {
      const std::size_t rows = round_up(block.size(), 8);
      std::fill_n(&mixed[block.begin], rows, RowGradient{});
      for (std::size_t k = plan.outputs.begin; const MixFactors& factors : plan.mix)
        add_to_mix(workers_.isa(), &all.of_output(k++)[block.begin], rows, factors,
                   &mixed[block.begin]);
    });
    searched_ = mixed;
    return all.bound_of_mix(plan);
  }

  std::span<RowGradient> own_gradients() {
    if (own_gradients_.size() == 0)
      own_gradients_ = Buffer<RowGradient>(output_stride(data_.rows()));
    return own_gradients_.span().first(data_.rows());
  }

  /// Only the tree's own rows are written.
  const RowGradient* dithered(const TreePlan& plan, const FixedPoint& scale) {
    if (dithered_.size() == 0) dithered_ = Buffer<RowGradient>(output_stride(data_.rows()));
    const Partition& partition = grower_.partition();
    workers_.run(partition.blocks(), [&](std::size_t block, std::size_t) {
      dither(searched_.data(), partition.rows(0, block), data_.row_data.place.first, scale,
             {0, Purpose::dither, plan.index}, dithered_.data());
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

  /// The sums of each leaf over all rows and ranks, for each of the plan's outputs in turn.
  std::vector<Sums> sum_all_rows(const Tree& shape, const TreePlan& plan) {
    std::vector<Gradients> outputs;
    for (std::size_t k = plan.outputs.begin; k < plan.outputs.end; ++k) {
      outputs.push_back({tables_.gradients.of_output(k).data(),
                         {tables_.gradients.total(k), data_.total_rows()}});
    }
    std::vector<Sums> sums;
    bool are_fine = shape.leaves.size() <= Router::most_noted_leaves;
    if (are_fine) {
      for (const Cell cell :
           add_over_ranks(router_.sum_leaves(data_, shape, outputs), data_.shards())) {
        const FixedPoint& scale = outputs[sums.size() / shape.leaves.size()].scale;
        are_fine &= !is_coarse(sums.emplace_back(scale.to_sums(cell)), scale, plan.tree.solver.l2);
      }
    }
    if (are_fine) return sums;
    return sum_leaves(all_leaves(shape), with_all_rows(shape), outputs, data_.shards(), workers_);
  }

  /// `shape` is overwritten with each output's tree in turn.
  Tree solved_on_all_rows(Tree& shape, const TreePlan& plan) {
    const std::vector<Sums> sums = sum_all_rows(shape, plan);
    const std::size_t leaves = shape.leaves.size();
    const bool is_shared = !plan.mix.empty();
    Tree tree = is_shared ? empty_vector_tree(shape, plan.outputs.size()) : Tree{};
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
      solve_for_output(shape, std::span(sums).subspan(i * leaves, leaves), plan.tree,
                       plan.learning_rate);
      if (is_shared && plan.shrinks_weak_leaves) shrink_weak_leaves(shape);
      restore_trends(shape, tables_.settings.trends);
      fit_leaves(shape, plan, plan.outputs.begin + i);
      is_shared ? add_output(tree, shape, i) : void(tree = shape);
    }
    // The penalty can outweigh what a split gains on rows or outputs that did not choose it.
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

  std::span<const RowGradient> searched_;
  Buffer<RowGradient> own_gradients_;  // a mix of outputs, or a reweighted sample
  Buffer<RowGradient> dithered_;
  Buffer<float> factors_;  // by row, for those that were drawn by gradient
  std::vector<std::uint64_t> leaf_weights_;
  LightRows light_rows_;
  bool is_sampled_ = false;
  bool is_reweighted_ = false;
};

}  // namespace spinney::detail
