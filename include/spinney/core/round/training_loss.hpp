#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/core/bins/binned_rows.hpp"
#include "spinney/loss/any_loss.hpp"

namespace spinney::detail {

inline double mean_deviation(const Targets& targets) {
  return targets.mean([mean = targets.mean_label()](double x) { return std::abs(x - mean); });
}

/// What training makes least: a loss on the rows' labels, under their weights and the classes'.
class TrainingLoss {
 public:
  /// `data` must outlive it. `class_weights` is empty, or has a factor for each class.
  [[gnu::cold]] TrainingLoss(ErasedLoss loss, const BinnedRows& data,
                             std::vector<double> class_weights)
      : loss_(std::move(loss)),
        data_(&data),
        class_weights_(std::move(class_weights)),
        weights_(weigh_by_class(data.row_data.targets())),
        has_weights_(data.shards().max(targets().weights.size()) > 0),
        total_weight_(has_weights_ ? targets().total_weight()
                                   : static_cast<double>(data.total_rows())) {
    if (loss_.on_rows) {
      data_->shards().refuse_several(
          concat("the loss ", loss_.name, ", which needs all rows at once,"));
      derive_all_ = loss_.on_rows(targets());
    }
    if (!loss_.refits_leaves()) return;
    for (std::size_t k = 0; k < outputs(); ++k) spreads_.push_back(measure_spread(k));
  }

  [[nodiscard]] const ErasedLoss& loss() const { return loss_; }
  [[nodiscard]] std::size_t outputs() const { return static_cast<std::size_t>(loss_.outputs); }

  [[nodiscard]] Targets targets() const {
    Targets targets = data_->row_data.targets();
    if (!weights_.empty()) targets.weights = weights_;
    return targets;
  }

  [[nodiscard]] const BinnedRows& rows() const { return *data_; }
  /// These two are over all ranks.
  [[nodiscard]] bool has_weights() const { return has_weights_; }
  [[nodiscard]] double total_weight() const { return total_weight_; }
  [[nodiscard]] bool weighs_classes() const { return !class_weights_.empty(); }

  /// Each row's weight times its class's; empty if the classes have none.
  [[nodiscard]] std::vector<double> weigh_by_class(const Targets& rows) const {
    std::vector<double> weights(weighs_classes() ? rows.rows() : 0);
    for (std::size_t row = 0; row < weights.size(); ++row)
      weights[row] = rows.weight(row) * class_weights_[static_cast<std::size_t>(rows.labels[row])];
    return weights;
  }

  /// Takes the derivatives of a `WholeLoss`, which needs all the rows at once.
  void derive_all(std::span<const double> scores, std::span<Derivatives> out) const {
    derive_all_(scores, out);
  }

  /// Gives one output's offsets in the place of labels. The rows must have some.
  [[nodiscard]] Targets offsets(std::size_t output) const {
    Targets all = targets();
    all.labels = data_->row_data.offsets;
    all.columns = data_->row_data.offset_columns;
    return all.column(output % all.columns);
  }
  [[nodiscard]] bool has_offsets() const { return data_->row_data.offset_columns > 0; }

  /// The loss's scores must be in the labels' units.
  [[nodiscard]] std::vector<double> labels_less_offsets(std::size_t output) const {
    const std::span<const double> labels = loss_.targets_of(output, targets()).labels;
    std::vector<double> rest(labels.begin(), labels.end());
    if (!has_offsets()) return rest;
    std::ranges::transform(rest, offsets(output).labels, rest.begin(), std::minus<>{});
    return rest;
  }

  /// For a loss with a `leaf_quantile`: the mean distance of an output's labels from their mean,
  /// both less the offsets.
  [[nodiscard]] double spread(std::size_t output) const { return spreads_[output]; }

 private:
  /// So that a few wild labels do not set it, it is at most the distance from the median within
  /// which 99% of the labels lie.
  [[nodiscard, gnu::cold]] double measure_spread(std::size_t output) const {
    std::vector<double> labels = labels_less_offsets(output);
    const Targets rows{labels, targets().weights, {}, 1, data_->shards()};
    const double spread = mean_deviation(rows);
    const double median = rows.quantile(0.5);
    for (double& label : labels) label = std::abs(label - median);
    const double most = rows.quantile(0.99);
    return most > 0 ? std::min(spread, most) : spread;
  }

  ErasedLoss loss_;
  const BinnedRows* data_;
  std::vector<double> class_weights_;
  std::vector<double> weights_;  // empty if they are the rows' own
  bool has_weights_;
  double total_weight_;
  std::vector<double> spreads_;
  ErasedLoss::DeriveAll derive_all_;
};

}  // namespace spinney::detail
