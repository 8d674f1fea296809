#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "spinney/policy/options.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

inline bool weighs_classes(const ClassOptions& options) {
  return options.balanced || !options.weights.empty();
}

/// The factor on each class's weights. Balancing gives a class with the share s the factor
/// 1 / (s K), for the K classes that occur. Every label must be one of the `classes`.
[[gnu::cold]] inline std::vector<double> class_weights(const ClassOptions& options,
                                                       std::size_t classes,
                                                       const Targets& targets) {
  std::vector<double> factors = options.weights;
  if (factors.empty()) factors.assign(classes, 1);
  if (factors.size() != classes) {
    fail(ErrorCode::invalid_option, "option classes.weights has ", factors.size(), " weights for ",
         classes, " classes");
  }
  if (!options.balanced) return factors;
  const std::vector<double> shares = targets.class_shares(static_cast<int>(classes));
  double present = 0;
  for (const double share : shares) present += share > 0 ? 1 : 0;
  for (std::size_t k = 0; k < classes; ++k) {
    if (shares[k] > 0) factors[k] = math::quotient(factors[k], shares[k] * present);
  }
  return factors;
}

}  // namespace spinney::detail
