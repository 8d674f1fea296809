#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <vector>

#include "spinney/metric/metric.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/row_groups.hpp"

namespace spinney {
namespace detail {

inline void check_predictions(const Predictions& p) {
  if (p.outputs == 0) fail(ErrorCode::invalid_data, "the predictions have no columns");
  for (std::size_t row = 0; row < p.rows; ++row) {
    for (std::size_t k = 0; k < p.outputs; ++k) {
      if (math::is_nan(p(row, k)))
        fail(ErrorCode::invalid_data, "row ", row, ": the prediction is NaN");
    }
  }
}

}  // namespace detail

/// The metric of `predictions` (rows x outputs, as from `Model::predict`). With a cluster, it is
/// that of all ranks' rows.
inline double evaluate(const Metric& metric, const Eigen::Ref<const Eigen::MatrixXd>& predictions,
                       const Numbers& labels, const Numbers& weights = {},
                       const Numbers& group_sizes = {},
                       const Execution& execution = {.threads = 1}) {
  const Predictions p{predictions.data(), static_cast<std::size_t>(predictions.rows()),
                      static_cast<std::size_t>(predictions.cols()),
                      static_cast<std::size_t>(predictions.outerStride())};
  const Shards shards(execution.cluster.get());
  double value = 0;
  shards.together([&] {
    const std::vector<std::size_t> starts = detail::group_starts(group_sizes, p.rows);
    const std::size_t columns = detail::columns_for(labels, p.rows);
    const std::size_t most = shards.max(columns);  // a rank with no rows cannot tell
    const Targets targets{labels.span(), detail::as_vector(weights, "weights"), starts,
                          p.rows == 0 ? most : columns, shards};
    detail::check_targets(targets, p.rows);
    detail::check_predictions(p);
    detail::erased(metric).check(targets, p.outputs);
    detail::Workers workers(execution);
    value = detail::erased(metric)(p, targets, workers);
  });
  return value;
}

}  // namespace spinney
