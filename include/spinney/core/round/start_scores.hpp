#pragma once

// Training starts from the constant that makes the loss least, given the offsets.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/core/round/gradient_table.hpp"

namespace spinney::detail {

[[gnu::cold]] inline std::vector<double> loss_start_scores(const TrainingLoss& objective,
                                                           const Targets& targets) {
  std::vector<double> starts = objective.loss().start_scores(targets);
  targets.shards.require_same(Digest().add(starts).value,
                              "the loss's start scores, which must use the targets' summaries");
  if (starts.size() != objective.outputs()) {
    fail(ErrorCode::invalid_option, "the loss gives ", starts.size(), " start scores for ",
         objective.outputs(), " outputs");
  }
  return starts;
}

/// A loss of label - score starts from its start scores on the labels less the offsets.
[[gnu::cold]] inline std::vector<double> residual_start_scores(const TrainingLoss& objective) {
  Targets targets = objective.targets();
  std::vector<double> starts(objective.outputs());
  // Outputs that share one label may differ in their offsets, so each is then asked for in turn.
  for (std::size_t first = 0; first < starts.size(); first += targets.columns) {
    std::vector<double> residuals;
    for (std::size_t k = first; k < first + targets.columns; ++k) {
      const std::vector<double> own = objective.labels_less_offsets(k);
      residuals.insert(residuals.end(), own.begin(), own.end());
    }
    targets.labels = residuals;
    std::copy_n(&loss_start_scores(objective, targets)[first], targets.columns, &starts[first]);
  }
  return starts;
}

/// The loss's own start scores, moved by the offsets.
[[gnu::cold]] inline std::vector<double> guess_start_scores(const TrainingLoss& objective) {
  const ErasedLoss& loss = objective.loss();
  const bool moves = objective.has_offsets() && loss.has_start;
  const bool of_residuals = loss.refits_leaves() || loss.linear_beyond;
  std::vector<double> starts = moves && of_residuals
                                   ? residual_start_scores(objective)
                                   : loss_start_scores(objective, objective.targets());
  for (std::size_t k = 0; moves && !of_residuals && k < starts.size(); ++k) {
    starts[k] -= objective.offsets(k).mean_label();
  }
  if (!std::all_of(starts.begin(), starts.end(), math::is_finite)) {
    fail(ErrorCode::not_finite,
         "the start score is not finite: the labels or weights are too large");
  }
  return starts;
}

/// Whether that guess is already the best constant, or all that the loss asks for.
inline bool is_guess_final(const TrainingLoss& objective) {
  const ErasedLoss& loss = objective.loss();
  if (!loss.has_start || loss.refits_leaves()) return true;
  if (loss.linear_beyond || loss.takes_span()) return false;
  const std::size_t columns = objective.rows().row_data.offset_columns;
  for (std::size_t k = 0; k < columns; ++k) {
    const Targets offsets = objective.offsets(k);
    if (mean_deviation(offsets) > 1e-12 * std::abs(offsets.mean_label())) return false;
  }
  return true;
}

/// Moves the start scores until every output's G is 0.
///
/// Each step goes along d = -G / H. As h may be only a bound on the curvature, the step's length is
/// searched for, by doubling and halving, until the slope d . G has lost three quarters.
class StartSearch {
 public:
  StartSearch(const TrainingLoss& objective, std::vector<double>& starts, ScoreTable& scores,
              GradientTable& gradients)
      : objective_(objective), starts_(starts), scores_(scores), gradients_(gradients) {}

  [[gnu::cold]] void run() {
    measure();
    for (int step = 0; step < 50 && aim(); ++step) move();
  }

 private:
  void measure() {
    scores_.reset(starts_);
    gradients_.compute(objective_, scores_, 0);
    sums_ = gradients_.gradient_sums();
  }

  [[nodiscard]] double slope() const {
    double total = 0;
    for (std::size_t k = 0; k < sums_.size(); ++k) total += math::product(direction_[k], sums_[k]);
    return total;
  }

  /// Returns false if G is no more than the rounding of the gradients to float.
  bool aim() {
    direction_.assign(sums_.size(), 0);
    double noise = 0;
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      const Magnitudes total = gradients_.total(k);
      if (total.hessian == 0) continue;
      direction_[k] = math::quotient(-sums_[k], total.hessian);
      noise += math::quotient(0x1p-48 * total.gradient * total.gradient, total.hessian);
    }
    return -slope() > noise;
  }

  void move() {
    const std::vector<double> from = starts_;
    const double enough = -slope() / 4;
    // Under a link, a long step could overflow.
    double longest = math::infinity;
    for (const double d : direction_) {
      if (objective_.loss().link != Link::identity) longest = std::min(longest, 4 / std::abs(d));
    }
    double low = 0;
    double high = math::infinity;
    for (int attempt = 0; attempt < 64; ++attempt) {
      length_ = std::min(length_, longest);
      for (std::size_t k = 0; k < from.size(); ++k) {
        starts_[k] = from[k] + math::product(length_, direction_[k]);
      }
      measure();
      const double now = slope();
      if (std::abs(now) <= enough || (now < 0 && length_ == longest)) return;
      (now < 0 ? low : high) = length_;
      length_ = math::is_finite(high) ? math::product(0.5, low + high) : math::product(2, length_);
    }
  }

  const TrainingLoss& objective_;
  std::vector<double>& starts_;
  ScoreTable& scores_;
  GradientTable& gradients_;
  std::vector<double> sums_;
  std::vector<double> direction_;
  /// The last step's, which is tried first for the next.
  double length_ = 1;
};

}  // namespace spinney::detail
