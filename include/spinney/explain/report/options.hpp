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
  /// It seeds the samples and the shuffles.
  std::uint64_t seed = 0;
  /// The headline, the curves and the shuffles use it. The default is that of the model's loss.
  std::optional<Metric> metric = {};
  /// A model keeps few of its options and none of its warnings, such as `Fit::warnings`. Give them
  /// here, and the page shows them.
  std::optional<TrainOptions> train_options = {};
  std::vector<Warning> warnings = {};
};

}  // namespace spinney
