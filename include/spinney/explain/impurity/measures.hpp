#pragma once

// How mixed a set of rows' classes are, and how much a question unmixes them.
// A set is given as the weight of each class.

#include <array>
#include <cstddef>
#include <numbers>
#include <span>

#include "spinney/core/math.hpp"
#include "spinney/grow/leaf_solver.hpp"

namespace spinney {

using ClassWeights = std::span<const double>;

enum class Criterion {
  gini,        ///< The fall in 1 - sum of p^2.
  entropy,     ///< Information gain: the fall in -sum of p log2 p.
  gain_ratio,  ///< Information gain over the entropy of the two sides' own shares.
  newton,      ///< Boosting's gain, summed over the outputs, from the node's class shares.
};

namespace detail {

inline double total_of(ClassWeights weights) {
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

inline double impurity(bool in_bits, ClassWeights weights) {
  const double total = total_of(weights);
  double terms = 0;
  for (const double weight : weights)
    terms = math::sum(terms, impurity_term(in_bits, weight, total));
  return total > 0 ? math::quotient(terms, total) : 0;
}

}  // namespace detail

inline double gini(ClassWeights weights) { return detail::impurity(false, weights); }

/// In bits.
inline double entropy(ClassWeights weights) { return detail::impurity(true, weights); }

/// The two sides of a question, with the same classes in each.
class Division {
 public:
  Division(ClassWeights yes, ClassWeights no)
      : yes_(yes), no_(no), yes_total_(detail::total_of(yes)), no_total_(detail::total_of(no)) {}

  /// The parent's impurity less the weighted mean of the sides'.
  [[nodiscard]] double gini_gain() const { return impurity_gain(false); }
  [[nodiscard]] double information_gain() const { return impurity_gain(true); }

  [[nodiscard]] double gain_ratio() const {
    const double own = entropy(std::array{yes_total_, no_total_});
    return own > 0 ? math::quotient(information_gain(), own) : 0;
  }

  /// With p a class's share, a row has g = p - [y = k] and the h of `BinaryLogLoss` or `Softmax`.
  /// `classes` counts those that the sides leave out, too.
  [[nodiscard]] double newton_gain(double l2, std::size_t classes) const {
    const auto count = static_cast<double>(classes);
    const double factor = classes > 2 ? math::quotient(count, count - 1) : 1;
    double gain = 0;
    for (std::size_t k = 0; k < (classes > 2 ? yes_.size() : 1); ++k) {
      const double p = math::quotient(yes_[k] + no_[k], total());
      const double h = math::product(factor, math::product(p, 1 - p));
      const auto sums = [&](double own, double all) {
        return Sums{math::product(p, all) - own, math::product(h, all)};
      };
      gain =
          math::sum(gain, LeafSolver{l2}.gain(sums(yes_[k], yes_total_), sums(no_[k], no_total_)));
    }
    return gain;
  }

  /// Class k's part of the total weight times the gain, in bits or by Gini.
  [[nodiscard]] double class_gain(bool in_bits, std::size_t k) const {
    return detail::impurity_term(in_bits, yes_[k] + no_[k], total()) -
           math::sum(detail::impurity_term(in_bits, yes_[k], yes_total_),
                     detail::impurity_term(in_bits, no_[k], no_total_));
  }

  [[nodiscard]] double impurity_gain(bool in_bits) const {
    double gain = 0;
    for (std::size_t k = 0; k < yes_.size(); ++k) gain = math::sum(gain, class_gain(in_bits, k));
    return total() > 0 ? math::quotient(gain, total()) : 0;
  }

 private:
  [[nodiscard]] double total() const { return math::sum(yes_total_, no_total_); }

  ClassWeights yes_;
  ClassWeights no_;
  double yes_total_;
  double no_total_;
};

}  // namespace spinney
