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
    for (std::size_t t = 0; t < replay.rounds.trees_before(1) && replay.slots > 0; ++t) {
      const Tree& tree = replay.forest.trees[t];
      if (tree.nodes.empty()) continue;  // LightGBM may store no hessian for it
      here = math::sum(here, at(t, 0).sums.hessian);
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
      round.loss_after = tally_.losses[replay_.rounds.round_of(t) + 1];
    }
    for (const RoundAudit& round : audit.rounds) audit.add(round);
    return audit;
  }

 private:
  [[nodiscard]] const SlotTally& at(std::size_t t, std::int32_t child) const {
    return tally_.slots[replay_.first_slot[t] + slot_of(replay_.forest.trees[t], child)];
  }

  /// -(G w + H w^2 / 2), on these rows.
  [[nodiscard]] double estimate(std::size_t t, std::int32_t child) const {
    const double w = replay_.step(t, child);
    const Sums& sums = at(t, child).sums;
    return -math::product(w, sums.gradient + math::product(0.5, math::product(sums.hessian, w)));
  }

  /// How much a split raises the sum of (H + l2) w^2, on the training rows.
  [[nodiscard]] double rise_in_squares(std::size_t t, std::int32_t n, double l2) const {
    const Tree& tree = replay_.forest.trees[t];
    const auto square = [&](std::int32_t child) {
      const double w = replay_.step(t, child);
      return math::product(tree.as_leaf(child).hessian + l2, math::product(w, w));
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
    split.left = at(t, node.left).sums;
    split.right = at(t, node.right).sums;
    split.gain = node.gain;
    split.gain_here = LeafSolver{*options_.l2}.gain(split.left, split.right);
    split.textbook_gain = math::product(0.5, split.gain_here) - options_.gamma;
    SlotTally steps = at(t, node.left);
    steps.add(at(t, node.right));
    settle(split, math::sum(estimate(t, node.left), estimate(t, node.right)) - estimate(t, n),
           steps);

    // On the training rows, -G w sums to rate * gain. So this was the estimate there.
    const double trained =
        math::product(rate, node.gain) - math::product(0.5, rise_in_squares(t, n, 0));
    const double expected = math::product(size_ratio_, trained);
    split.causes.half = math::product(0.5, node.gain);
    split.causes.shrinkage = split.causes.half - trained;
    split.causes.data_size = trained - expected;
    split.causes.other_rows = expected - split.estimate;
    return split;
  }

  [[nodiscard]] TreeAudit audit_tree(std::size_t t) const {
    const Tree& tree = replay_.forest.trees[t];
    TreeAudit audit;
    audit.output = static_cast<int>(replay_.forest.output_of(t));
    audit.learning_rate = options_.learning_rate ? *options_.learning_rate : infer_learning_rate(t);
    audit.sums = at(t, tree.root()).sums;
    settle(audit.root, estimate(t, tree.root()), at(t, tree.root()));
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
