#pragma once

// Partial dependence (Friedman 2001): the mean prediction if every row had one value of a feature.

#include <vector>

#include "spinney/model.hpp"
#include "spinney/table/matrix_view.hpp"

namespace spinney {

struct DependenceOptions {
  /// The most values to try: evenly spaced quantiles, or the commonest categories.
  int points = 20;
  /// Scores from before the link.
  bool raw = false;
};

struct PartialDependence {
  /// They rise, and there are none if the rows have no finite value.
  std::vector<double> values = {};
  /// By output, and then by value.
  std::vector<std::vector<double>> means = {};
};

PartialDependence partial_dependence(const Model& model, const MatrixView& X, int feature,
                                     const DependenceOptions& options = {},
                                     const Execution& execution = {});

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/explain/partial_dependence.ipp"
#endif
