#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spinney/base/warning.hpp"
#include "spinney/explain/audit/account.hpp"
#include "spinney/metric/metric.hpp"
#include "spinney/policy/options.hpp"
#include "spinney/table/labelled_rows.hpp"

namespace spinney {

struct ReportOptions {
  std::string title = "Model report";
  /// The training rows, for a second learning curve.
  std::optional<LabelledRows> training = {};
  AuditOptions audit = {};
  /// For the samples and the shuffles.
  std::uint64_t seed = 0;
  /// For the headline, the curves and the shuffles. By default that of the model's own loss.
  std::optional<Metric> metric = {};
  /// A model keeps few of its options and none of its warnings, such as `Fit::warnings`. Give them
  /// here, and the page shows them.
  std::optional<TrainOptions> train_options = {};
  std::vector<Warning> warnings = {};
};

}  // namespace spinney
