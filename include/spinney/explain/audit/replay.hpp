#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "spinney/explain/rows.hpp"
#include "spinney/loss/erased_loss.hpp"

namespace spinney::detail {

/// A forest as steps from its start scores and the rows' offsets, and the loss that they are
/// measured by.
class Replay {
 public:
  Replay(const Forest& from, const ErasedLoss& by, double factor, RowOffsets of_rows)
      : forest(from),
        rounds(from.arrangement()),
        loss(by),
        hessian_factor(factor),
        offsets(of_rows),
        is_blend(method_of(from) == TrainingMethod::blend),
        start_scores(from.start_scores) {
    find_steps();
    find_stages();
  }

  /// Each output of each node and leaf has a slot. This is the first of a child's.
  [[nodiscard]] std::size_t slot(std::size_t t, std::int32_t child) const {
    const Tree& tree = forest.trees[t];
    return first_slots_[t] + slot_of(tree, child) * widths_[t];
  }
  [[nodiscard]] std::size_t slots() const { return steps_.size(); }

  /// How far tree `t` moves the rows that end at `child`, for each of its outputs.
  [[nodiscard]] std::span<const double> steps(std::size_t t, std::int32_t child) const {
    return {&steps_[slot(t, child)], widths_[t]};
  }

  const Forest& forest;
  Rounds rounds;
  const ErasedLoss& loss;
  /// Another library's hessian is this many times ours.
  double hessian_factor;
  RowOffsets offsets;
  bool is_blend;
  std::vector<double> start_scores;
  /// The trees that were grown from the same scores. A round is one stage, unless `fast` took fresh
  /// gradients within it.
  std::vector<Range> stages;

 private:
  void find_steps() {
    // Given offsets, LightGBM has no start score to hide.
    const bool hidden = offsets.empty() && origin_of(forest).hides_start_scores() &&
                        std::ranges::all_of(start_scores, [](double s) { return s == 0; });
    std::vector<bool> has_begun(forest.outputs());
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Tree& tree = forest.trees[t];
      first_slots_.push_back(steps_.size());
      widths_.push_back(tree.width());
      steps_.resize(steps_.size() + tree.width() * (tree.nodes.size() + tree.leaves.size()));
      for (std::size_t j = 0, k = forest.output_of(t); j < tree.width(); ++j, ++k) {
        if (hidden && !has_begun[k]) start_scores[k] = tree.values_at(tree.root())[j];
        const double held = has_begun[k] ? 0 : start_scores[k];
        has_begun[k] = true;
        for (auto child = leaf_child(tree.nodes.size()); child < std::ssize(tree.nodes); ++child)
          steps_[slot(t, child) + j] = math::sum(tree.values_at(child)[j], -held);
      }
    }
  }

  /// Within a stage of `fast` the outputs rise. The parallel trees of XGBoost, which has its own
  /// ids for leaves, and those of a blend do not follow one another.
  void find_stages() {
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const bool may_follow =
          !is_blend && !forest.places.empty() && forest.trees[t].leaf_ids.empty();
      if (t == 0 || rounds.round_of(t) != rounds.round_of(t - 1) ||
          (may_follow && rounds.outputs_of(t).begin < rounds.outputs_of(t - 1).end))
        stages.push_back({t, t});
      ++stages.back().end;
    }
  }

  // These two are by tree.
  std::vector<std::size_t> first_slots_;
  std::vector<std::size_t> widths_;
  std::vector<double> steps_;
};

}  // namespace spinney::detail
