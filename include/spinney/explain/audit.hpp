#pragma once

// The gain audit: what each split claimed, beside what it did to the loss on some rows.

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "spinney/explain/audit/account.hpp"
#include "spinney/explain/audit/model_loss.hpp"
#include "spinney/explain/audit/tally.hpp"

namespace spinney {

struct AuditOptions {
  /// The textbook's price of a leaf.
  double gamma = 0;
  /// As in training. By default the model's own; an XGBoost file has none, and then it is 1.
  std::optional<double> l2 = {};
  /// As in training. By default the model's own, or else worked out from each tree's gains.
  std::optional<double> learning_rate = {};
};

namespace detail {

inline std::optional<double> noted_number(const Forest& forest, const std::string& key) {
  const auto found = forest.attributes.find(key);
  if (found == forest.attributes.end()) return {};
  return number_in<double>(found->second, key);
}

/// Turns the tallies into accounts.
class Auditor {
 public:
  Auditor(const Replay& replay, const Tally& tally, const AuditOptions& options)
      : replay_(replay), tally_(tally), options_(options) {
    double here = 0;
    double trained = 0;
    for (std::size_t t = 0; t < replay.forest.trees_per_round() && replay.slots > 0; ++t) {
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
    audit.features = forest.schema.features.size();
    audit.outputs = forest.outputs();
    audit.l2 = *options_.l2;
    audit.start_loss = tally_.losses.front();
    audit.final_loss = tally_.losses.back();
    audit.rounds.resize(forest.rounds());
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const TreeAudit& tree = audit.trees.emplace_back(audit_tree(t));
      RoundAudit& round = audit.rounds[t / forest.trees_per_round()];
      round.add(tree);
      round.sums += tree.sums;
      round.sums.rows = tree.sums.rows;
      round.loss_after = tally_.losses[t / forest.trees_per_round() + 1];
    }
    for (const RoundAudit& round : audit.rounds) audit.add(round);
    return audit;
  }

 private:
  [[nodiscard]] const SlotTally& at(std::size_t t, std::int32_t child) const {
    return tally_.slots[replay_.first_slot[t] + replay_.forest.trees[t].slot_of(child)];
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
    return math::sum(square(tree.nodes[n].left), square(tree.nodes[n].right)) - square(n);
  }

  /// As w = -rate G / (H + l2), that rise is rate^2 times the gain.
  [[nodiscard]] double infer_learning_rate(std::size_t t) const {
    const Tree& tree = replay_.forest.trees[t];
    double rise = 0;
    double gain = 0;
    for (std::int32_t n = 0; n < std::ssize(tree.nodes); ++n) {
      rise = math::sum(rise, rise_in_squares(t, n, *options_.l2));
      gain = math::sum(gain, tree.nodes[n].gain);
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
    const Node& node = replay_.forest.trees[t].nodes[n];
    SplitAudit split;
    split.feature = node.feature;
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

inline AuditOptions completed(AuditOptions options, const Forest& forest) {
  if (!options.l2) {
    const bool from_lightgbm = forest.attributes.contains("lightgbm_objective");
    options.l2 = noted_number(forest, "l2").value_or(from_lightgbm ? 0 : 1);
  }
  if (!options.learning_rate) options.learning_rate = noted_number(forest, "learning_rate");
  for (const auto& [name, value] : {std::pair{"gamma", options.gamma},
                                    {"l2", *options.l2},
                                    {"learning_rate", options.learning_rate.value_or(0)}}) {
    check_option(math::is_finite(value) && value >= 0, name, "finite and at least 0", value);
  }
  return options;
}

/// Empty for a model that was boosted.
inline std::string why_no_audit(const Forest& forest) {
  if (forest.averaged) return "the audit needs boosted trees, and a random forest's are averaged";
  if (forest.attributes.contains("grown_by"))
    return "the audit needs boosted trees, and this one was grown by impurity";
  if (forest.attributes.contains("offsets"))
    return "the audit replays the scores, and this model was trained with offsets that it lacks";
  return "";
}

inline std::string unknown_loss(const Forest& forest) {
  return concat("the audit does not know the model's loss, ", excerpt(loss_name_of(forest)),
                " with ", forest.outputs(), forest.outputs() == 1 ? " output" : " outputs");
}

inline GainAudit run_audit(const Model& model, const LabelledRows& rows, const RowLoss& loss,
                           const AuditOptions& options, const Execution& execution) {
  const Forest& forest = model.forest();
  if (const std::string why = why_no_audit(forest); !why.empty())
    fail(ErrorCode::invalid_model, why);
  if (loss.outputs != forest.outputs()) {
    fail(ErrorCode::invalid_option, "the model has ", forest.outputs(),
         " outputs, but the loss has ", loss.outputs);
  }
  check_rows(model, rows);
  const Targets targets = rows.targets();
  for (std::size_t row = 0; row < targets.rows(); ++row) {
    if (targets.weight(row) == 0 || loss.accepts(targets.labels[row])) continue;
    fail(ErrorCode::invalid_data, "row ", row, ": the label must be ", loss.label_rule, ", not ",
         targets.labels[row]);
  }
  const AuditOptions complete = completed(options, forest);
  const Replay replay(forest);
  Workers workers(execution);
  const Tally tally = tally_rows(replay, loss, rows, workers);
  GainAudit audit = Auditor(replay, tally, complete).audit();
  if (!math::is_finite(audit.causes.sum() + audit.start_loss + audit.final_loss)) {
    fail(ErrorCode::not_finite, "the loss on these rows, or a gain in the model, is not finite");
  }
  return audit;
}

}  // namespace detail

/// Replays the model's rounds on `rows`, which may be the training rows or others.
template <PointLoss L>
GainAudit audit_gain(const Model& model, const LabelledRows& rows, const L& loss,
                     const AuditOptions& options = {}, const Execution& execution = {}) {
  return detail::run_audit(model, rows, detail::RowLoss(loss), options, execution);
}

/// The same, for the loss that the model says it was trained on.
inline GainAudit audit_gain(const Model& model, const LabelledRows& rows,
                            const AuditOptions& options = {}, const Execution& execution = {}) {
  const std::optional<detail::RowLoss> loss = detail::loss_of(model.forest());
  if (!loss) {
    detail::fail(ErrorCode::invalid_option, detail::unknown_loss(model.forest()),
                 "; pass the loss to audit_gain");
  }
  return detail::run_audit(model, rows, *loss, options, execution);
}

}  // namespace spinney
