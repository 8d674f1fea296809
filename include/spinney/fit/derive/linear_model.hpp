#pragma once

// A ridge-penalised linear model of the numbers, with an effect for each category.
//
// It is fitted by coordinate descent on the loss's second-order expansion, which is renewed after
// each sweep. The numbers are taken along their principal axes, where they hardly interfere with
// one another, so that a few sweeps do.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/derive/working_rows.hpp"

namespace spinney::detail {

class LinearModel {
 public:
  /// It starts at the constant. All the arguments must outlive it.
  LinearModel(WorkingRows& rows, const SquareMatrix& numbers, std::span<const Levels> features)
      : rows_(rows),
        numbers_(numbers),
        features_(features),
        ridge_(math::quotient(static_cast<double>(std::max<std::size_t>(numbers.size(), 10)), 20)),
        penalties_(rows.outputs()),
        steps_(rows.rows()),
        weighted_(rows.rows()) {
    first_effect_.push_back(1 + numbers.size());
    for (const Levels& levels : features)
      first_effect_.push_back(first_effect_.back() + levels.size());
    weights_.assign(rows.outputs(), std::vector<double>(first_effect_.back()));
    for (std::size_t k = 0; k < rows.outputs(); ++k) weights_[k][0] = rows.start(k);
  }

  /// The calls of `advance` that fit it, after which `rows` holds its scores.
  [[nodiscard]] std::size_t sweeps() const {
    return (rows_.is_quadratic() ? 4 : 16) * rows_.outputs();
  }

  void advance() {
    const std::size_t k = swept_++ % rows_.outputs();
    if (k == 0) is_settled_ = !std::exchange(has_moved_, false);
    if (is_settled_) return;
    if (!rows_.lacks(k)) sweep(k);
    if (k + 1 == rows_.outputs() && !rows_.is_quadratic()) rows_.refresh();
  }

  [[nodiscard]] WorkingRows& rows() const { return rows_; }
  [[nodiscard]] double intercept(std::size_t k) const { return weights_[k][0]; }
  [[nodiscard]] double slope(std::size_t k, std::size_t axis) const {
    return weights_[k][1 + axis];
  }
  [[nodiscard]] std::span<const double> effects(std::size_t k, std::size_t feature) const {
    return std::span(weights_[k]).subspan(first_effect_[feature], features_[feature].size());
  }

 private:
  /// Under a link the expansion holds only so far, so no sweep moves a row's score by more.
  static constexpr double trusted_move = 4;
  /// Under a link, the fit is done once a sweep moves the scores by less, as a root mean square.
  static constexpr double least_move = 0.03;

  void sweep(std::size_t k) {
    std::ranges::fill(steps_, 0);
    std::vector<double> changes(weights_[k].size());
    changes[0] = step_intercept(k);
    for (std::size_t axis = 0; axis < numbers_.size(); ++axis)
      changes[1 + axis] = step_slope(k, axis);
    for (std::size_t f = 0; f < features_.size(); ++f)
      step_effects(k, f, &changes[first_effect_[f]]);
    double longest = trusted_move;
    for (std::size_t row = 0; row < steps_.size() && !rows_.is_quadratic(); ++row) {
      if (rows_.takes_part(row)) longest = std::max(longest, std::abs(steps_[row]));
    }
    const std::span<const double> h = rows_.hessians(k);
    const double excess = sum_over(h.size(), [&](std::size_t row) {
      return math::product(h[row],
                           math::product(steps_[row], steps_[row]) - least_move * least_move);
    });
    has_moved_ |= rows_.is_quadratic() || excess > 0;
    const double share = math::quotient(trusted_move, longest);
    add_multiple(weights_[k], share, changes);
    add_multiple(rows_.scores(k), share, steps_);
  }

  double step_intercept(std::size_t k) {
    const double hessian = WorkingRows::total(rows_.hessians(k));
    if (!(hessian > 0)) return 0;
    const double step = math::quotient(-WorkingRows::total(rows_.gradients(k)), hessian);
    std::ranges::fill(steps_, step);
    add_multiple(rows_.gradients(k), step, rows_.hessians(k));
    return step;
  }

  /// -(sum g x + ridge w) / (sum h x^2 + ridge)
  double step_slope(std::size_t k, std::size_t axis) {
    const std::span<const double> x = numbers_[axis];
    const std::span<const double> h = rows_.hessians(k);
    for (std::size_t row = 0; row < x.size(); ++row) weighted_[row] = math::product(h[row], x[row]);
    const double step =
        math::quotient(-(dot(rows_.gradients(k), x) + math::product(ridge_, slope(k, axis))),
                       dot(weighted_, x) + ridge_);
    add_multiple(steps_, step, x);
    add_multiple(rows_.gradients(k), step, weighted_);
    return step;
  }

  void step_effects(std::size_t k, std::size_t feature, double* changes) {
    const Levels& levels = features_[feature];
    const std::vector<Derivatives> sums = rows_.sums_by(levels, k);
    if (penalties_[k].size() == feature) penalties_[k].push_back(rows_.penalty_for(sums, k));
    const double penalty = penalties_[k][feature];
    const std::span<const double> now = effects(k, feature);
    for (std::size_t level = 0; level < sums.size(); ++level) {
      changes[level] = math::quotient(-(sums[level].gradient + math::product(penalty, now[level])),
                                      sums[level].hessian + penalty);
    }
    const std::span<double> g = rows_.gradients(k);
    const std::span<const double> h = rows_.hessians(k);
    for (std::size_t row = 0; row < g.size(); ++row) {
      if (levels.of_row[row] == levels.size()) continue;
      const double step = changes[levels.of_row[row]];
      steps_[row] += step;
      g[row] += math::product(step, h[row]);
    }
  }

  WorkingRows& rows_;
  const SquareMatrix& numbers_;
  std::span<const Levels> features_;
  double ridge_;
  std::size_t swept_ = 0;
  bool has_moved_ = true;
  bool is_settled_ = false;
  /// For each output: the intercept, the slopes, and then each feature's effects.
  std::vector<std::vector<double>> weights_;
  std::vector<std::size_t> first_effect_;
  /// For each output and feature, as the first sweep found them.
  std::vector<std::vector<double>> penalties_;
  /// How far this sweep has moved each row.
  std::vector<double> steps_;
  std::vector<double> weighted_;
};

}  // namespace spinney::detail
