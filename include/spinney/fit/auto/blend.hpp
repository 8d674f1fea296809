#pragma once

// The members' weights: those that make the loss of their out-of-fold raw scores least.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/fit/auto/member.hpp"
#include "spinney/fit/auto/robust.hpp"

namespace spinney::detail {

inline Dataset held_out_rows(const Dataset& data, const FoldPlan& plan,
                             const Execution& execution) {
  std::vector<std::size_t> rows;
  for (const Fold& fold : plan.folds)
    rows.insert(rows.end(), fold.held_out.begin(), fold.held_out.end());
  return data.subset(rows, execution);
}

/// Each member's raw scores for the rows that some fold held out. The best constant counts as one
/// more member, which comes last.
class OutOfFold {
 public:
  /// The last member must start from a constant. `loss` and `workers` must outlive this.
  OutOfFold(Dataset rows, const AnyLoss& loss, const FoldPlan& plan,
            std::span<const TrainedMember> members, Workers& workers)
      : rows_(std::move(rows)),
        loss_(erased(loss)),
        workers_(workers),
        scores_(members.size() + 1, std::vector<double>(outputs() * stride())) {
    const RowData& row_data = contents_of(rows_).row_data;
    for (std::size_t f = 0; f < plan.folds.size(); ++f) {
      const std::vector<Row> own = row_data.kept.find(plan.folds[f].held_out);
      for (std::size_t k = 0; k < outputs(); ++k) {
        for (std::size_t i = 0; i < own.size(); ++i) {
          const std::size_t at = k * stride() + own[i];
          for (std::size_t m = 0; m < members.size(); ++m)
            scores_[m][at] = members[m].folds[f].scores[k * own.size() + i];
          scores_.back()[at] =
              members.back().folds[f].forest.start_scores[k] + offset_of(own[i], k);
        }
      }
    }
  }

  [[nodiscard]] const Dataset& rows() const { return rows_; }
  [[nodiscard]] std::size_t outputs() const { return to_size(loss_.outputs); }
  [[nodiscard]] std::size_t stride() const { return output_stride(rows_.rows()); }
  [[nodiscard]] std::size_t constant() const { return scores_.size() - 1; }

  /// The weights that give one member everything.
  [[nodiscard]] std::vector<double> alone(std::size_t member) const {
    std::vector<double> weights(scores_.size());
    weights[member] = 1;
    return weights;
  }

  /// Output k of row i is at [k * stride + i].
  [[nodiscard]] std::vector<double> blended(std::span<const double> weights) const {
    std::vector<double> scores(outputs() * stride());
    for (std::size_t m = 0; m < scores_.size(); ++m) {
      if (weights[m] > 0) add_multiple(scores, weights[m], scores_[m]);
    }
    return scores;
  }

  /// Writes a model's raw scores for the fold's held-out rows of `X` among `scores`.
  void enter(const Model& model, const MatrixView& X, const Fold& fold, const Execution& execution,
             std::span<double> scores) const {
    std::vector<double> all(X.rows() * outputs());
    write_predictions(model, X, {.raw = true}, execution, {all.data(), 1, X.rows()});
    for (const Row row : contents_of(rows_).row_data.kept.find(fold.held_out)) {
      for (std::size_t k = 0; k < outputs(); ++k)
        scores[k * stride() + row] = all[k * X.rows() + rows_.input_row(row)] + offset_of(row, k);
    }
  }

  /// `class_factors` multiply the rows' weights, if there are any.
  [[nodiscard]] double measure(const Metric& metric, std::span<const double> weights,
                               std::span<const double> class_factors = {}) const {
    return measure_scores(metric, blended(weights), class_factors);
  }

  [[nodiscard]] double own_loss(std::vector<double> scores) const {
    return measure_scores(loss_.metric, std::move(scores), {});
  }

  /// `scores` are laid out as those of `blended`.
  [[nodiscard]] double measure_scores(const Metric& metric, std::vector<double> scores,
                                      std::span<const double> class_factors) const {
    Targets targets = rows_.targets();
    std::vector<double> lifted;
    for (std::size_t i = 0; i < targets.rows() && !class_factors.empty(); ++i)
      lifted.push_back(targets.weight(i) *
                       class_factors[static_cast<std::size_t>(targets.labels[i])]);
    if (!lifted.empty()) targets.weights = lifted;
    if (!metric.reads_raw_scores()) {
      apply_link_to_rows(loss_.link, workers_.isa(), scores.data(), stride(), outputs(),
                         rows_.rows(), scores.data(), stride());
    }
    return erased(metric)({scores.data(), rows_.rows(), outputs(), stride()}, targets, workers_);
  }

  /// Of the rows whose class has a factor above 1, the share in which it has the highest score.
  [[nodiscard]] double rare_share_found(std::span<const double> weights,
                                        std::span<const double> class_factors) const {
    const std::vector<double> scores = blended(weights);
    double rare = 0;
    double found = 0;
    for (std::size_t i = 0; i < rows_.rows(); ++i) {
      const auto label = static_cast<std::size_t>(rows_.targets().labels[i]);
      if (class_factors[label] == 1) continue;
      std::size_t top = 0;
      for (std::size_t k = 1; k < outputs(); ++k)
        top = scores[k * stride() + i] > scores[top * stride() + i] ? k : top;
      ++rare;
      found += top == label ? 1 : 0;
    }
    return math::quotient(found, std::max(rare, 1.0));
  }

  /// Whether the blend's gain over the constant is more than noise would give. If there were
  /// nothing to learn, rows would lose about as much as others gain. So the noise is measured on
  /// the rows that lose, and a large gain on a few rows does not count against itself. `copies`
  /// has a number for each row of `all`.
  [[nodiscard]] bool beats_constant(std::span<const double> weights, const Dataset& all,
                                    const Units& copies) const {
    const std::vector<double> scores = blended(weights);
    const Targets targets = rows_.targets();
    std::vector<double> excess(count_units(copies));
    std::vector<double> own(outputs());
    std::vector<double> reference(outputs());
    for (std::size_t i = 0, row = 0; i < targets.rows(); ++i) {
      while (all.input_row(row) != rows_.input_row(i)) ++row;
      for (std::size_t k = 0; k < outputs(); ++k) {
        own[k] = scores[k * stride() + i];
        reference[k] = scores_.back()[k * stride() + i];
      }
      excess[copies[row]] +=
          math::product(targets.weight(i), excess_loss(loss_, own, reference, targets.labels[i]));
    }
    const double gain = -sum_over(excess.size(), [&](std::size_t i) { return excess[i]; });
    for (double& value : excess) value = std::max(value, 0.0);
    const double noise = std::sqrt(2 * dot(excess, excess));
    // Where few of many rows are held out, a real gain is harder to show, and a false one is
    // slight.
    const double share =
        math::quotient(static_cast<double>(targets.rows()), static_cast<double>(all.rows()));
    return gain > math::product(2 * std::sqrt(share), noise);
  }

 private:
  [[nodiscard]] double offset_of(std::size_t row, std::size_t output) const {
    const RowData& row_data = contents_of(rows_).row_data;
    const std::size_t columns = row_data.offset_columns;
    return columns == 0 ? 0 : row_data.offsets[output % columns * rows_.rows() + row];
  }

  Dataset rows_;
  const ErasedLoss& loss_;
  Workers& workers_;
  std::vector<std::vector<double>> scores_;
};

/// Finer weights would fit noise, and keep trees that do not pay.
inline constexpr double weight_step = 0.125;

/// Starts from the best member alone, and moves a step of the weight at a time while that lowers
/// the criterion by a part in 10,000.
inline std::vector<double> choose_weights(const OutOfFold& scores, const Metric& criterion,
                                          std::span<const double> class_factors) {
  const std::size_t members = scores.constant();
  std::vector<double> alone(members);
  for (std::size_t m = 0; m < members; ++m)
    alone[m] = scores.measure(criterion, scores.alone(m), class_factors);
  const auto first = std::ranges::min_element(alone);
  std::vector<double> best = scores.alone(to_size(first - alone.begin()));
  double least = *first;
  for (std::vector<double> from; from != best;) {
    from = best;
    least -= math::product(1e-4, std::abs(least));
    for (std::size_t giver = 0; giver < members; ++giver) {
      for (std::size_t taker = 0; taker < members && from[giver] > 0; ++taker) {
        if (taker == giver) continue;
        std::vector<double> weights = from;
        weights[giver] -= weight_step;
        weights[taker] += weight_step;
        if (const double value = scores.measure(criterion, weights, class_factors); value < least) {
          least = value;
          best = weights;
        }
      }
    }
  }
  return best;
}

/// The loss hides a rare class, and its few held-out rows cannot show a small miss. So if the last
/// member, which has a tree for each class, finds most of those rows, it takes half of the weight,
/// and more until the blend finds as many.
inline void keep_rare_classes(const OutOfFold& scores, std::span<const double> class_factors,
                              std::vector<double>& weights) {
  if (class_factors.empty()) return;
  const std::size_t last = scores.constant() - 1;
  const double wanted = scores.rare_share_found(scores.alone(last), class_factors);
  while (wanted > 0.5 &&
         (weights[last] < 0.5 || scores.rare_share_found(weights, class_factors) < wanted)) {
    *std::ranges::max_element(std::span(weights).first(last)) -= weight_step;
    weights[last] += weight_step;
  }
}

/// The weight that the constant takes from a blend, in eighths. With many features for its rows,
/// even a table of noise may be fitted well out of fold. So the blend's evidence, which is the log
/// likelihood ratio (n / 2) ln(the constant's loss / its own), must be well over ln(features).
inline double weight_of_constant(const OutOfFold& scores, std::span<const double> weights,
                                 const AnyLoss& loss, const Dataset& all, const Units& copies,
                                 std::size_t features) {
  if (!scores.beats_constant(weights, all, copies)) return 1;
  if (is_robust(erased(loss))) return 0;  // one wild label would hide all the evidence
  const double own = scores.measure(loss.metric(), weights);
  if (!(own > 0)) return 0;
  const double ratio =
      math::quotient(scores.measure(loss.metric(), scores.alone(scores.constant())), own);
  const auto distinct = static_cast<double>(count_units(copies));
  // Squared error is measured by its root, which has taken the half already.
  const double evidence =
      math::product(distinct, math::log(ratio)) * (loss.link() == Link::identity ? 1 : 0.5);
  if (!(evidence > 0)) return 1;
  const double doubt = math::quotient(
      6 * math::log(static_cast<double>(std::max<std::size_t>(features, 1))), evidence);
  return std::clamp(std::round(8 * doubt) - 6, 0.0, 8.0) / 8;
}

}  // namespace spinney::detail
