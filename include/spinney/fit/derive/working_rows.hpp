#pragma once

// The loss that statistics and the linear model are fitted by, on some of the rows.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/linear_algebra.hpp"
#include "spinney/fit/derive/levels.hpp"
#include "spinney/fit/objective.hpp"
#include "spinney/fit/scores.hpp"
#include "spinney/loss/squared_error.hpp"

namespace spinney::detail {

/// Whether the loss is linear far from the label, as absolute error, quantiles and Huber's are.
/// Those have no curvature for a Newton step, so squared error stands in for them here.
inline bool is_robust(const ErasedLoss& loss) { return loss.refits_leaves() || loss.linear_beyond; }

inline std::size_t working_outputs(const ErasedLoss& loss) {
  return is_robust(loss) ? 1 : to_size(loss.outputs);
}

/// Moves each output's scores `output_stride` apart, as losses, links and metrics take them.
inline std::vector<double> padded_scores(std::span<const double> scores, std::size_t rows) {
  const std::size_t outputs = scores.size() / rows;
  std::vector<double> padded(outputs * output_stride(rows));
  for (std::size_t k = 0; k < outputs; ++k)
    std::copy_n(&scores[k * rows], rows, &padded[k * output_stride(rows)]);
  return padded;
}

/// Scores for all the rows, and their weighted g and h. The rows that take no part have weight 0.
class WorkingRows {
 public:
  /// It starts at the best constant. `objective` must outlive it.
  WorkingRows(const Objective& objective, std::vector<double> weights, Isa isa)
      : objective_(objective),
        loss_(is_robust(objective.loss()) ? ErasedLoss(SquaredError{}) : objective.loss()),
        isa_(isa),
        weights_(std::move(weights)),
        labels_(objective.targets().labels.begin(), objective.targets().labels.end()),
        scores_(outputs(), std::vector<double>(rows())),
        gradients_(scores_),
        hessians_(scores_) {
    const auto count = static_cast<double>(
        std::ranges::count_if(weights_, [](double weight) { return weight > 0; }));
    const double mean_weight = math::quotient(targets().total_weight(), count);
    for (double& weight : weights_) weight = math::quotient(weight, mean_weight);
    const bool in_labels_units = loss_.link == Link::identity;
    if (in_labels_units) labels_ = objective.labels_less_offsets(0);
    if (is_robust(objective.loss())) draw_in_outliers(count);
    has_offsets_ = objective.has_offsets() && !in_labels_units;
    find_start();
  }

  [[nodiscard]] std::size_t rows() const { return weights_.size(); }
  [[nodiscard]] std::size_t outputs() const { return to_size(loss_.outputs); }
  [[nodiscard]] bool is_quadratic() const { return loss_.link == Link::identity; }
  [[nodiscard]] bool takes_part(std::size_t row) const { return weights_[row] > 0; }
  [[nodiscard]] double start(std::size_t k) const { return starts_[k]; }

  /// Whether the rows lack the output's class, or any count above 0, so that it cannot be fitted.
  [[nodiscard]] bool lacks(std::size_t k) const { return lacks_[k]; }

  /// The scores leave out the offsets. Call `refresh` after changing them.
  [[nodiscard]] std::vector<double>& scores(std::size_t k) { return scores_[k]; }
  [[nodiscard]] std::span<double> gradients(std::size_t k) { return gradients_[k]; }
  [[nodiscard]] std::span<const double> hessians(std::size_t k) const { return hessians_[k]; }
  [[nodiscard]] double mean_hessian(std::size_t k) const {
    return math::quotient(total(hessians_[k]), total(weights_));
  }

  void refresh() {
    constexpr std::size_t block_rows = 512;
    constexpr std::size_t stride = output_stride(block_rows);
    std::vector<double> scores(outputs() * stride);
    std::vector<double> scratch(scores.size());
    std::vector<Derivatives> found(scores.size());
    for (std::size_t index = 0; index < ceil_div(rows(), block_rows); ++index) {
      const Range block = nth_block(index, block_rows, rows());
      for (std::size_t k = 0; k < outputs(); ++k) {
        const std::span own(&scores[k * stride], block.size());
        std::copy_n(&scores_[k][block.begin], block.size(), own.begin());
        if (has_offsets_) add_multiple(own, 1, objective_.offsets(k).labels.subspan(block.begin));
      }
      loss_.derive({scores.data(), stride, std::span(labels_).subspan(block.begin, block.size()),
                    rows(), isa_, scratch.data(), found.data(), stride});
      for (std::size_t k = 0; k < outputs(); ++k) {
        for (std::size_t row = block.begin; row < block.end; ++row) {
          const auto [g, h] = found[k * stride + row - block.begin];
          gradients_[k][row] = takes_part(row) ? math::product(weights_[row], g) : 0;
          hessians_[k][row] = takes_part(row) ? math::product(weights_[row], h) : 0;
        }
      }
    }
  }

  /// G and H for each level.
  [[nodiscard]] std::vector<Derivatives> sums_by(const Levels& levels, std::size_t k) const {
    std::vector<Derivatives> sums(levels.size() + 1);
    for (std::size_t row = 0; row < rows(); ++row) {
      sums[levels.of_row[row]].gradient += gradients_[k][row];
      sums[levels.of_row[row]].hessian += hessians_[k][row];
    }
    sums.pop_back();  // the unseen categories'
    return sums;
  }

  /// The penalty that makes -G / (H + penalty) the best guess at a level's effect, by empirical
  /// Bayes. Noise gives G a variance of d H, where d = sum g^2 / sum h. If the effects have the
  /// variance t, then G^2 / H has the mean d + t H, which gives t; and the penalty is d / t.
  [[nodiscard]] double penalty_for(std::span<const Derivatives> sums, std::size_t k) const {
    const double hessian = total(hessians_[k]);
    const double dispersion = math::quotient(dot(gradients_[k], gradients_[k]), hessian);
    double excess = 0;
    for (const auto& [g, h] : sums) {
      if (h > 0) excess += math::quotient(math::product(g, g), h) - dispersion;
    }
    const double row = mean_hessian(k);
    if (!(row > 0)) return 1;
    const double most = math::product(1000, row);
    if (!(excess > 0)) return most;
    return std::clamp(math::quotient(math::product(dispersion, hessian), excess), row / 2, most);
  }

  static double total(std::span<const double> values) {
    return sum_over(values.size(), [=](std::size_t i) { return values[i]; });
  }

 private:
  [[nodiscard]] Targets targets() const { return {labels_, weights_}; }

  /// Clamps the outer 1% of the labels on each side, and at least the outermost one.
  void draw_in_outliers(double count) {
    const double tail = std::clamp(math::quotient(1.5, count), 0.01, 0.25);
    const double low = targets().quantile(tail);
    const double high = targets().quantile(1 - tail);
    for (double& label : labels_) label = std::clamp(label, low, high);
  }

  void find_start() {
    starts_ = loss_.start_scores(targets());
    // A class that these rows lack would start near minus infinity, and so mark its own rows.
    lacks_.resize(outputs());
    const std::vector<double> overall =
        is_quadratic() ? starts_ : loss_.start_scores(objective_.targets());
    for (std::size_t k = 0; k < outputs(); ++k) {
      lacks_[k] = std::abs(starts_[k] - overall[k]) > 10;
      if (lacks_[k]) starts_[k] = overall[k];
    }
    for (int step = 0; step <= (has_offsets_ ? 4 : 0); ++step) {
      for (std::size_t k = 0; k < outputs(); ++k) {
        if (step > 0 && mean_hessian(k) > 0 && !lacks_[k]) {
          starts_[k] -=
              std::clamp(math::quotient(total(gradients_[k]), total(hessians_[k])), -2.0, 2.0);
        } else if (step == 0 && has_offsets_) {
          starts_[k] -= Targets{objective_.offsets(k).labels, weights_}.mean_label();
        }
        std::ranges::fill(scores_[k], starts_[k]);
      }
      refresh();
    }
  }

  const Objective& objective_;
  ErasedLoss loss_;
  Isa isa_;
  std::vector<double> weights_;
  std::vector<double> labels_;
  bool has_offsets_ = false;
  std::vector<double> starts_;
  std::vector<bool> lacks_;
  /// Output by output.
  std::vector<std::vector<double>> scores_;
  std::vector<std::vector<double>> gradients_;
  std::vector<std::vector<double>> hessians_;
};

}  // namespace spinney::detail
