#pragma once

// Permutation importance (Breiman 2001): how much worse a metric gets when one column is shuffled.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/metric/metric.hpp"
#include "spinney/model.hpp"
#include "spinney/table/labelled_rows.hpp"

namespace spinney {

struct PermutationOptions {
  /// The default is that of the loss that the model was trained on.
  std::optional<Metric> metric = {};
  int repeats = 5;
  std::uint64_t seed = 0;
};

/// How much worse the metric got, over the shuffles.
struct Worsening {
  double mean = 0;
  /// The sample standard deviation; 0 for one shuffle.
  double deviation = 0;
};

struct PermutationImportance {
  std::string metric = {};
  /// The metric's value with nothing shuffled.
  double baseline = 0;
  /// By feature.
  std::vector<Worsening> overall = {};
  /// By class and then by feature: the metric on that class's rows alone. Empty unless the labels
  /// are classes and the metric is a mean over rows.
  std::vector<std::vector<Worsening>> by_class = {};
  std::vector<Warning> warnings = {};
};

namespace detail {

/// It takes a sample whose rows each stand for so many of the table's, which their weights include.
/// A shuffled row then also counts by how many the row that gave it its value stands for.
PermutationImportance permutation_importance_of_sample(const Model& model, const LabelledRows& rows,
                                                       std::span<const double> represented,
                                                       const PermutationOptions& options,
                                                       const Execution& execution);

}  // namespace detail

/// Use held-out rows: on the training rows, a feature that fitted noise seems to help.
/// Each row keeps its own label, weight, offsets and group.
inline PermutationImportance permutation_importance(const Model& model, const LabelledRows& rows,
                                                    const PermutationOptions& options = {},
                                                    const Execution& execution = {}) {
  return detail::permutation_importance_of_sample(model, rows, {}, options, execution);
}

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/permutation.ipp"
#endif
