#pragma once

// How mixed a set of rows' classes are. A set is given as the weight of each class.

#include <numbers>
#include <span>

#include "spinney/base/math/math.hpp"

namespace spinney {

enum class Criterion {
  gini,        ///< The fall in 1 - sum of p^2.
  entropy,     ///< Information gain: the fall in -sum of p log2 p.
  gain_ratio,  ///< Information gain over the entropy of the two sides' own shares.
  newton,      ///< Boosting's gain, summed over the outputs, from the node's class shares.
};

struct QuestionOptions {
  Criterion criterion = Criterion::gini;
  /// The fewest rows on either side.
  int min_rows = 1;
  /// The Newton gain uses this.
  double l2 = 0;
};

namespace detail {

inline double total_of(std::span<const double> weights) {
  double total = 0;
  for (const double weight : weights) total = math::sum(total, weight);
  return total;
}

/// One class's term of total * impurity.
inline double impurity_term(bool in_bits, double weight, double total) {
  if (weight <= 0) return 0;
  const double p = math::quotient(weight, total);
  return math::product(weight, in_bits ? math::quotient(-math::log(p), std::numbers::ln2) : 1 - p);
}

inline double impurity(bool in_bits, std::span<const double> weights) {
  const double total = total_of(weights);
  double terms = 0;
  for (const double weight : weights)
    terms = math::sum(terms, impurity_term(in_bits, weight, total));
  return total > 0 ? math::quotient(terms, total) : 0;
}

}  // namespace detail

inline double gini(std::span<const double> weights) { return detail::impurity(false, weights); }

/// In bits.
inline double entropy(std::span<const double> weights) { return detail::impurity(true, weights); }

}  // namespace spinney
