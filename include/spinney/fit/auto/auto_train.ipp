#pragma once

#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_train.hpp"
#include "spinney/fit/auto/portfolio.hpp"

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

/// With the classes' weights in the rows' own, stopping and blending go by them too.
inline std::vector<double> weights_of_input(const Objective& objective) {
  std::vector<double> weights(contents_of(objective.data()).row_data.kept.input_size());
  const Targets targets = objective.targets();
  for (std::size_t row = 0; row < targets.rows(); ++row)
    weights[objective.data().input_row(row)] = targets.weight(row);
  return weights;
}

}  // namespace detail

SPINNEY_INLINE AutoFit auto_train(const MatrixView& X, Numbers y, const AnyLoss& loss,
                                  const DatasetOptions& data, const AutoOptions& options,
                                  const Execution& execution) {
  using namespace detail;
  check_can_derive(loss, data, execution, "auto_train");
  check(options, loss, data);
  check(TrainOptions{.constraints = options.constraints, .classes = options.classes});
  DatasetOptions given = data;
  Dataset raw = dataset_of(X, y, given, execution);
  trends_of(options.constraints, raw.schema());
  if (options.classes.balanced || !options.classes.weights.empty()) {
    given.weights = weights_of_input(Objective(loss, raw, options.classes));
    raw = dataset_of(X, y, given, execution);
  }
  const Plan plan =
      plan_for(raw.rows(), raw.bins().size(), to_size(loss.outputs()), options.effort);
  return Portfolio(X, std::move(y), given, raw, loss, options, plan, execution).run();
}

}  // namespace spinney
