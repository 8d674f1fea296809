#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "spinney/explain/audit/account.hpp"
#include "spinney/explain/audit/tally.hpp"

namespace spinney::detail {

/// Turns the tallies into accounts.
class Auditor {
 public:
  Auditor(const Replay& replay, const Tally& tally, const AuditOptions& options)
      : replay_(replay), tally_(tally), options_(options) {
    double here = 0;
    double trained = 0;
    for (std::size_t t = 0; !replay.stages.empty() && t < replay.stages[0].end; ++t) {
      const Tree& tree = replay.forest.trees[t];
      if (tree.nodes.empty()) continue;  // LightGBM may store no hessian for it
      here = math::sum(here, total_at(t, 0).sums.hessian);
      trained = math::sum(trained, tree.nodes[0].unsplit.hessian);
    }
    if (trained > 0) size_ratio_ = math::quotient(here, trained);
  }

  [[nodiscard]] GainAudit audit() const {
    const Forest& forest = replay_.forest;
    GainAudit audit;
    audit.features = static_cast<int>(forest.schema.features.size());
    audit.outputs = static_cast<int>(forest.outputs());
    audit.l2 = *options_.l2;
    audit.derived = forest.derived;
    audit.start_loss = tally_.losses.front();
    audit.final_loss = tally_.losses.back();
    audit.rounds.resize(forest.rounds());
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const TreeAudit& tree = audit.trees.emplace_back(audit_tree(t));
      RoundAudit& round = audit.rounds[replay_.rounds.round_of(t)];
      round.add(tree);
      round.sums += tree.sums;
      round.sums.rows = tree.sums.rows;
    }
    for (std::size_t done = 0; const Range trees : replay_.stages)
      audit.rounds[replay_.rounds.round_of(trees.begin)].loss_after = tally_.losses[++done];
    for (const RoundAudit& round : audit.rounds) audit.add(round);
    return audit;
  }

 private:
  [[nodiscard]] std::size_t width(std::size_t t) const { return replay_.forest.trees[t].width(); }

  [[nodiscard]] const Sums& sums_at(std::size_t t, std::int32_t child, std::size_t j) const {
    return tally_.slots[replay_.slot(t, child) + j].sums;
  }

  /// Summed over the tree's outputs, but with each row counted once.
  [[nodiscard]] SlotTally total_at(std::size_t t, std::int32_t child) const {
    SlotTally total = tally_.slots[replay_.slot(t, child)];
    for (std::size_t j = 1; j < width(t); ++j) total.sums += sums_at(t, child, j);
    total.sums.rows = sums_at(t, child, 0).rows;
    return total;
  }

  /// -(G w + H w^2 / 2), on these rows.
  [[nodiscard]] double estimate(std::size_t t, std::int32_t child, std::size_t j) const {
    const double w = replay_.steps(t, child)[j];
    const Sums& sums = sums_at(t, child, j);
    return -math::product(w, sums.gradient + math::product(0.5, math::product(sums.hessian, w)));
  }

  /// How much a split raises the sum of (H + l2) w^2, on the training rows. A model holds only the
  /// sum of a vector's hessians, which is shared among its outputs as it is on these rows.
  [[nodiscard]] double rise_in_squares(std::size_t t, std::int32_t n, double l2) const {
    const Tree& tree = replay_.forest.trees[t];
    const auto square = [&](std::int32_t child) {
      const double here = total_at(t, child).sums.hessian;
      double total = 0;
      for (std::size_t j = 0; const double w : replay_.steps(t, child)) {
        const double share = here > 0 ? math::quotient(sums_at(t, child, j++).hessian, here)
                                      : math::quotient(1, static_cast<double>(width(t)));
        const double hessian = math::product(share, tree.as_leaf(child).hessian);
        total = math::sum(total, math::product(hessian + l2, math::product(w, w)));
      }
      return total;
    };
    return math::sum(square(tree.node_at(n).left), square(tree.node_at(n).right)) - square(n);
  }

  /// As w = -rate G / (H + l2), that rise is rate^2 times the gain.
  [[nodiscard]] double infer_learning_rate(std::size_t t) const {
    const Tree& tree = replay_.forest.trees[t];
    double rise = 0;
    double gain = 0;
    for (std::int32_t n = 0; n < std::ssize(tree.nodes); ++n) {
      rise = math::sum(rise, rise_in_squares(t, n, *options_.l2));
      gain = math::sum(gain, tree.node_at(n).gain);
    }
    return rise > 0 && gain > 0 ? std::sqrt(math::quotient(rise, gain)) : 0;
  }

  static void settle(GainAccount& account, double estimate, const SlotTally& steps) {
    account.estimate = estimate;
    account.fall_alone = steps.fall;
    account.fall_together = steps.fall - steps.overlap;
    account.causes.approximation = estimate - steps.fall;
    account.causes.overlap = steps.overlap;
  }

  [[nodiscard]] SplitAudit audit_split(std::size_t t, std::int32_t n, double rate) const {
    const Node& node = replay_.forest.trees[t].node_at(n);
    SplitAudit split;
    split.feature = static_cast<int>(node.feature);
    SlotTally steps = total_at(t, node.left);
    const SlotTally right = total_at(t, node.right);
    split.left = steps.sums;
    split.right = right.sums;
    steps.add(right);
    split.gain = node.gain;
    double estimated = 0;
    for (std::size_t j = 0; j < width(t); ++j) {
      split.gain_here +=
          LeafSolver{*options_.l2}.gain(sums_at(t, node.left, j), sums_at(t, node.right, j));
      const double own =
          math::sum(estimate(t, node.left, j), estimate(t, node.right, j)) - estimate(t, n, j);
      if (width(t) > 1) split.estimate_by_output.push_back(own);
      estimated += own;
    }
    split.textbook_gain = math::product(0.5, split.gain_here) - options_.gamma;
    settle(split, estimated, steps);
    split.causes.half = math::product(0.5, node.gain);
    if (replay_.is_blend) {
      split.causes.shrinkage = split.causes.half - estimated;
      return split;
    }

    // On the training rows, -G w sums to rate * gain. So this was the estimate there.
    const double trained =
        math::product(rate, node.gain) - math::product(0.5, rise_in_squares(t, n, 0));
    const double expected = math::product(size_ratio_, trained);
    split.causes.shrinkage = split.causes.half - trained;
    split.causes.data_size = trained - expected;
    split.causes.other_rows = expected - split.estimate;
    return split;
  }

  [[nodiscard]] TreeAudit audit_tree(std::size_t t) const {
    const Tree& tree = replay_.forest.trees[t];
    TreeAudit audit;
    audit.output = static_cast<int>(replay_.forest.output_of(t));
    audit.outputs = static_cast<int>(width(t));
    if (!replay_.is_blend)
      audit.learning_rate =
          options_.learning_rate ? *options_.learning_rate : infer_learning_rate(t);
    const SlotTally root = total_at(t, tree.root());
    audit.sums = root.sums;
    double estimated = 0;
    for (std::size_t j = 0; j < width(t); ++j) estimated += estimate(t, tree.root(), j);
    settle(audit.root, estimated, root);
    audit.root.causes.root_steps = -audit.root.estimate;
    audit.add(audit.root);
    for (std::int32_t n = 0; n < std::ssize(tree.nodes); ++n) {
      audit.add(audit.splits.emplace_back(audit_split(t, n, audit.learning_rate)));
    }
    return audit;
  }

  const Replay& replay_;
  const Tally& tally_;
  AuditOptions options_;
  /// These rows' weight over the training rows', from H in the first round.
  double size_ratio_ = 1;
};

}  // namespace spinney::detail
