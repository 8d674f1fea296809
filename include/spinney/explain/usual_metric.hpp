#pragma once

// What to measure a model by, when the caller does not say.

#include <algorithm>

#include "spinney/metric/log_loss.hpp"
#include "spinney/metric/metric.hpp"
#include "spinney/metric/rmse.hpp"
#include "spinney/model.hpp"

namespace spinney::detail {

inline bool labels_are_classes(const Model& model, const Targets& targets) {
  const int classes = model.classes();
  return std::ranges::all_of(targets.labels, [=](double y) { return is_class(y, classes); });
}

inline Metric usual_metric(const Model& model, const Targets& targets) {
  if (model.link() == Link::softmax || labels_are_classes(model, targets)) return LogLoss{};
  return Rmse{};
}

}  // namespace spinney::detail
