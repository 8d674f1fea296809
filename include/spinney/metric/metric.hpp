#pragma once

#include <string>

#include "spinney/metric/erased_metric.hpp"

namespace spinney {

class Metric;

namespace detail {
inline const ErasedMetric& erased(const Metric& metric);
}

/// Holds any metric, so that a list can mix them: `{LogLoss{}, Accuracy{}}`.
class Metric {
 public:
  template <detail::AnyFormOfMetric M>
  Metric(const M& metric) : erased_(metric) {}

  /// This never compiles. It is here so that the first error names the member that is missing.
  template <detail::IncompleteMetric M>
  Metric(const M& /*metric*/) : Metric(detail::name_missing_metric_member<M, Metric>()) {}

  [[nodiscard]] const std::string& name() const { return erased_.name(); }
  [[nodiscard]] bool higher_is_better() const { return erased_.higher_is_better(); }
  /// Whether it takes scores from before the link.
  [[nodiscard]] bool reads_raw_scores() const { return erased_.reads_raw_scores(); }

  /// An `AftLogLoss` with no scale takes the one of the model whose origin this is. Any other
  /// metric is returned as it is.
  [[nodiscard]] Metric fitted_to(const Origin& origin) const {
    Metric fitted = *this;
    if (erased_.fitted_to) fitted.erased_ = erased_.fitted_to(origin.loss());
    return fitted;
  }

 private:
  friend const detail::ErasedMetric& detail::erased(const Metric& metric);

  detail::ErasedMetric erased_;
};

inline const detail::ErasedMetric& detail::erased(const Metric& metric) { return metric.erased_; }

}  // namespace spinney
