#pragma once

#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_train.hpp"
#include "spinney/fit/auto/portfolio.hpp"
#include "spinney/table/total_row.hpp"

namespace spinney {
namespace detail {

inline void check(const AutoOptions& options, const AnyLoss& loss, const DatasetOptions& data) {
  check_option(options.effort >= 1 && options.effort <= 3, "effort", "from 1 to 3", options.effort);
  if (!data.group_sizes.span().empty()) {
    fail(ErrorCode::invalid_option,
         "option group_sizes is for ranking; give auto_train the option groups");
  }
  if (options.interval != 0 && loss.name() != interval_loss(options.interval).name()) {
    fail(ErrorCode::invalid_option, "option interval needs the loss interval_loss(",
         options.interval, "), not ", loss.name());
  }
}

/// The weights of the rows of `X`, with a mean of 1, so that their units decide nothing. The
/// classes' weights are included, so that stopping and blending go by them too.
inline std::vector<double> weights_of_input(const Objective& objective) {
  std::vector<double> weights(contents_of(objective.data()).row_data.kept.input_size());
  const Targets targets = objective.targets();
  const double mean = math::quotient(targets.total_weight(), static_cast<double>(targets.rows()));
  for (std::size_t row = 0; row < targets.rows(); ++row)
    weights[objective.data().input_row(row)] = math::quotient(targets.weight(row), mean);
  return weights;
}

}  // namespace detail

SPINNEY_INLINE AutoFit auto_train(const MatrixView& X, const Numbers& y, const AnyLoss& loss,
                                  const DatasetOptions& data, const AutoOptions& options,
                                  const Execution& execution) {
  using namespace detail;
  check_can_derive(loss, data, execution, "auto_train");
  check(options, loss, data);
  check(TrainOptions{.constraints = options.constraints, .classes = options.classes});
  DatasetOptions given = data;
  Dataset raw = dataset_of(X, y, given, execution);
  refuse_total_row(raw.targets());
  if (const Objective objective(loss, raw, options.classes); !objective.targets().weights.empty()) {
    given.weights = weights_of_input(objective);
    raw = dataset_of(X, y, given, execution);
  }
  return Portfolio(X, y, given, raw, loss, options, execution).run();
}

}  // namespace spinney
