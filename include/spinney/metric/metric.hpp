#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "spinney/core/numbers.hpp"
#include "spinney/core/workers.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney {
namespace detail {

/// Sums over fixed blocks in a fixed order, so the result does not depend on the threads.
template <RowMetric M>
double weighted_mean(const M& metric, const Predictions& p, const Targets& targets,
                     Workers& workers) {
  constexpr std::size_t block_rows = 2048;
  struct Total {
    double value = 0;
    double weight = 0;
  };
  std::vector<Total> blocks(ceil_div(p.rows, block_rows));
  workers.run_blocks(p.rows, block_rows, [&](Range rows, std::size_t) {
    std::vector<double> outputs(p.outputs);
    Total total;
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      for (std::size_t k = 0; k < p.outputs; ++k) outputs[k] = p(row, k);
      total.value +=
          math::product(targets.weight(row), metric.of_row(outputs, targets.labels[row]));
      total.weight += targets.weight(row);
    }
    blocks[rows.begin / block_rows] = total;
  });
  Total total;
  for (const Total& block : blocks) {
    total = {math::sum(total.value, block.value), math::sum(total.weight, block.weight)};
  }
  return total.value / total.weight;
}

}  // namespace detail

/// Holds any metric, so that a list can mix them: `{LogLoss{}, Accuracy{}}`.
class Metric {
 public:
  template <class M>
  requires RowMetric<M> || WholeMetric<M> Metric(const M& metric)
      : name_(metric.name),
        higher_is_better_(metric.higher_is_better),
        is_mean_over_rows_(RowMetric<M>) {
    evaluate_ = [metric](const Predictions& p, const Targets& targets,
                         [[maybe_unused]] detail::Workers& workers) -> double {
      if constexpr (RowMetric<M>) {
        return metric.finish(detail::weighted_mean(metric, p, targets, workers));
      } else {
        return metric.of_all(p, targets);
      }
    };
    if constexpr (requires { metric.reads_raw_scores; })
      reads_raw_scores_ = metric.reads_raw_scores;
    if constexpr (requires { metric.accepts(0.0, 1); }) {
      accepts_ = [metric](double label, int outputs) { return metric.accepts(label, outputs); };
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool higher_is_better() const { return higher_is_better_; }
  [[nodiscard]] bool is_mean_over_rows() const { return is_mean_over_rows_; }
  [[nodiscard]] bool reads_raw_scores() const { return reads_raw_scores_; }

  /// Throws unless the metric is defined for this label, which stands in `row` of the input.
  void check_label(double label, int outputs, std::size_t row) const {
    if (accepts_ && !accepts_(label, outputs)) {
      detail::fail(ErrorCode::invalid_data, "row ", row, ": ", name_, " is not defined for label ",
                   label, " with ", outputs, outputs == 1 ? " output" : " outputs");
    }
  }

  /// For labels that have been checked.
  double operator()(const Predictions& p, const Targets& targets, detail::Workers& workers) const {
    return evaluate_(p, targets, workers);
  }

 private:
  std::string name_;
  bool higher_is_better_;
  bool is_mean_over_rows_;
  bool reads_raw_scores_ = false;
  std::function<double(const Predictions&, const Targets&, detail::Workers&)> evaluate_;
  std::function<bool(double, int)> accepts_;
};

/// The metric of `predictions` (rows x outputs, as from `Model::predict`).
inline double evaluate(const Metric& metric, const Eigen::Ref<const Eigen::MatrixXd>& predictions,
                       const Numbers& labels, const Numbers& weights = {}) {
  const Predictions p{predictions.data(), static_cast<std::size_t>(predictions.rows()),
                      static_cast<std::size_t>(predictions.cols()),
                      static_cast<std::size_t>(predictions.outerStride())};
  const Targets targets{labels.span(), weights.span()};
  detail::check_targets(targets, p.rows);
  if (p.outputs == 0) detail::fail(ErrorCode::invalid_data, "the predictions have no columns");
  for (std::size_t row = 0; row < p.rows; ++row) {
    metric.check_label(targets.labels[row], static_cast<int>(p.outputs), row);
    for (std::size_t k = 0; k < p.outputs; ++k) {
      if (math::is_nan(p(row, k))) {
        detail::fail(ErrorCode::invalid_data, "row ", row, ": the prediction is NaN");
      }
    }
  }
  detail::Workers workers({.threads = 1});
  return metric(p, targets, workers);
}

}  // namespace spinney
