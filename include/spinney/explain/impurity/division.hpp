#pragma once

// How much a question unmixes the classes.

#include <array>
#include <cstddef>
#include <span>

#include "spinney/core/grow/leaf_solver.hpp"
#include "spinney/explain/impurity/measures.hpp"

namespace spinney::detail {

constexpr bool is_in_bits(Criterion criterion) {
  return criterion == Criterion::entropy || criterion == Criterion::gain_ratio;
}

/// The two sides of a question, with the same classes in each.
class Division {
 public:
  Division(std::span<const double> yes, std::span<const double> no)
      : yes_(yes), no_(no), yes_total_(total_of(yes)), no_total_(total_of(no)) {}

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
    return impurity_term(in_bits, yes_[k] + no_[k], total()) -
           math::sum(impurity_term(in_bits, yes_[k], yes_total_),
                     impurity_term(in_bits, no_[k], no_total_));
  }

  [[nodiscard]] double impurity_gain(bool in_bits) const {
    double gain = 0;
    for (std::size_t k = 0; k < yes_.size(); ++k) gain = math::sum(gain, class_gain(in_bits, k));
    return total() > 0 ? math::quotient(gain, total()) : 0;
  }

 private:
  [[nodiscard]] double total() const { return math::sum(yes_total_, no_total_); }

  std::span<const double> yes_;
  std::span<const double> no_;
  double yes_total_;
  double no_total_;
};

}  // namespace spinney::detail
