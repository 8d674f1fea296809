#pragma once

// The audit's pass over the rows: it replays the rounds, and tallies what each step down a tree
// did.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/explain/audit/replay.hpp"
#include "spinney/explain/audit/trials.hpp"

namespace spinney::detail {

/// The sums over the rows that reach one node or leaf. Their scores move from its parent's value to
/// its own. Of a vector's outputs, the first holds the falls of all.
struct SlotTally {
  Sums sums = {};
  double fall = 0;
  /// The part of `fall` that is lost when the stage's trees act together.
  double overlap = 0;

  void add(const SlotTally& other) {
    sums += other.sums;
    fall += other.fall;
    overlap += other.overlap;
  }
};

struct Tally {
  /// By `Replay::slot`.
  std::vector<SlotTally> slots;
  /// The summed loss after 0, 1, 2... stages.
  std::vector<double> losses;
};

/// One worker's tally of one block of rows.
class BlockTally {
 public:
  BlockTally(const Replay& replay, Isa isa) : replay_(&replay), loss_(&replay.loss), isa_(isa) {}

  Tally tally;

  void count(const LabelledRows& data, Range rows) {
    const Forest& forest = replay_->forest;
    const Targets targets = targets_of(data, to_size(loss_->targets));
    block_.read_and_derive(data.X, rows_in(rows), forest);
    tally.slots.assign(replay_->slots(), {});
    tally.losses.assign(replay_->stages.size() + 1, 0);
    stride_ = round_up(rows.size(), row_padding) + row_padding;
    scores_.assign(forest.outputs() * stride_, 0);
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        scores_[k * stride_ + i] =
            replay_->offsets.added_to(replay_->start_scores[k], rows.begin + i, k);
      }
    }
    scratch_.resize(scores_.size());
    derivatives_.resize(scores_.size());
    row_losses_.resize(rows.size());
    for (std::size_t done = 0; done < tally.losses.size(); ++done) {
      if (done > 0) derive(targets, rows);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double weight = targets.weight(rows.begin + i);
        if (weight == 0) continue;
        take_row(i, targets, rows.begin + i);
        if (done == 0) row_losses_[i] = loss_->value(row_scores_, row_labels_);
        if (done > 0) take_steps(replay_->stages[done - 1], i, weight);
        tally.losses[done] += math::product(weight, row_losses_[i]);
      }
    }
  }

 private:
  /// It works in runs between the rows of no weight, whose labels the loss need not accept.
  void derive(const Targets& targets, Range rows) {
    for (std::size_t first = 0, end = 0; first < rows.size(); first = ++end) {
      while (end < rows.size() && targets.weight(rows.begin + end) > 0) ++end;
      loss_->derive({&scores_[first], stride_,
                     targets.labels.subspan(rows.begin + first, end - first), targets.rows(), isa_,
                     scratch_.data(), &derivatives_[first], stride_});
    }
  }

  void take_row(std::size_t i, const Targets& targets, std::size_t row) {
    row_scores_.resize(to_size(loss_->outputs));
    row_labels_.resize(targets.columns);
    for (std::size_t k = 0; k < row_scores_.size(); ++k) row_scores_[k] = scores_[k * stride_ + i];
    for (std::size_t k = 0; k < targets.columns; ++k)
      row_labels_[k] = targets.labels[k * targets.rows() + row];
  }

  void take_steps(Range trees, std::size_t row, double weight) {
    walk(trees, row);
    try_alone(*loss_, row_scores_, row_labels_, trials_, moved_scores_);
    double alone = 0;
    double size = 0;
    for (std::size_t tree = 0, first = 0; tree < path_ends_.size(); first = path_ends_[tree++]) {
      const Trial& leaf = trials_[path_ends_[tree] - 1];
      for (std::size_t j = 0, k = leaf.output; j < leaf.steps.size(); ++j, ++k)
        scores_[k * stride_ + row] = row_scores_[k] += leaf.steps[j];
      alone = math::sum(alone, leaf.fall);
      for (std::size_t i = path_ends_[tree] - 1; i > first; --i)
        trials_[i].fall -= trials_[i - 1].fall;
    }
    for (const Trial& trial : trials_) size = math::sum(size, std::abs(trial.fall));
    const double before = std::exchange(row_losses_[row], loss_->value(row_scores_, row_labels_));
    const double overlap =
        path_ends_.size() == 1 ? 0 : math::sum(alone, -math::sum(before, -row_losses_[row]));

    // A row's overlap is shared among its steps in proportion to the size of their falls.
    const double hessian_weight = math::product(weight, replay_->hessian_factor);
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      const double share = size > 0 ? math::quotient(std::abs(trials_[i].fall), size)
                                    : math::quotient(1, static_cast<double>(trials_.size()));
      SlotTally* const own = &tally.slots[slots_[i]];
      own->fall += math::product(weight, trials_[i].fall);
      own->overlap += math::product(weight, math::product(overlap, share));
      for (std::size_t j = 0; j < trials_[i].steps.size(); ++j) {
        const auto [g, h] = derivatives_[(trials_[i].output + j) * stride_ + row];
        own[j].sums += {math::product(weight, g), math::product(hessian_weight, h), 1};
      }
    }
  }

  /// A trial for every node and leaf on the row's way through the trees.
  void walk(Range trees, std::size_t row) {
    const Forest& forest = replay_->forest;
    trials_.clear();
    slots_.clear();
    path_ends_.clear();
    for (std::size_t t = trees.begin; t < trees.end; ++t) {
      const Tree& tree = forest.trees[t];
      const std::size_t output = forest.output_of(t);
      for (std::int32_t at = tree.root();;) {
        trials_.push_back({output, replay_->steps(t, at)});
        slots_.push_back(replay_->slot(t, at));
        if (is_leaf(at)) break;
        const Node& node = tree.node_at(at);
        at = tree.goes_left(node, block_.column(node.feature)[row]) ? node.left : node.right;
      }
      path_ends_.push_back(trials_.size());
    }
  }

  const Replay* replay_;
  const ErasedLoss* loss_;
  Isa isa_;
  RowBlock block_;
  // By output, and then by row.
  std::size_t stride_ = 0;
  std::vector<double> scores_;
  std::vector<double> scratch_;
  std::vector<Derivatives> derivatives_;

  std::vector<double> row_losses_;
  std::vector<double> row_scores_;
  std::vector<double> moved_scores_;
  std::vector<double> row_labels_;
  std::vector<Trial> trials_;
  std::vector<std::size_t> slots_;      // of each trial
  std::vector<std::size_t> path_ends_;  // in `trials_`, for each tree
};

/// Blocks are tallied a wave at a time and added in order, so threads change no bit.
inline Tally tally_rows(const Replay& replay, const LabelledRows& data, Workers& workers) {
  const std::size_t block_size = RowBlock::rows_for(data.X);
  const std::size_t blocks = ceil_div(data.X.rows(), block_size);
  std::vector<BlockTally> wave(std::min(workers.count(), blocks),
                               BlockTally(replay, workers.isa()));
  Tally total{std::vector<SlotTally>(replay.slots()),
              std::vector<double>(replay.stages.size() + 1)};
  for (std::size_t first = 0; first < blocks; first += wave.size()) {
    const std::span busy(wave.data(), std::min(wave.size(), blocks - first));
    workers.run(busy.size(), [&](std::size_t b, std::size_t) {
      busy[b].count(data, nth_block(first + b, block_size, data.X.rows()));
    });
    workers.run_blocks(replay.slots(), 1 << 12, [&](Range slots, std::size_t) {
      for (const BlockTally& block : busy) {
        for (std::size_t s = slots.begin; s < slots.end; ++s)
          total.slots[s].add(block.tally.slots[s]);
      }
    });
    for (const BlockTally& block : busy) {
      for (std::size_t r = 0; r < total.losses.size(); ++r)
        total.losses[r] += block.tally.losses[r];
    }
  }
  return total;
}

}  // namespace spinney::detail
