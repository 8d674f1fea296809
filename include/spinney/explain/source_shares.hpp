#pragma once

// How what is found for a derived column is credited to the user's own columns.
//
// The last column goes first, and passes all that it has to its sources, which may pass it on in
// turn. So totals are kept. Sources share equally, but for those of a linear column:
//
//   An importance goes by weight^2 * the source's variance, if the model shows that for each.
//   A row's SHAP value goes by the row's terms t = weight * source. With T their sum, a source's
//   share is (t T + e t^2) / (T^2 + e * the sum of t^2), where e = 0.1. That is near t / T, but
//   stays bounded where the terms cancel.
//
// A SHAP value of a sum, a product or a ratio is shared likewise. Its terms are the two sources'
// Shapley values in the formula, from their usual values.

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/model/derived.hpp"

namespace spinney::detail {

inline bool can_be_shared(double whole) { return math::is_finite(whole) && whole > 0; }

inline double equal_share(const DerivedColumn& column, double amount) {
  return math::quotient(amount, static_cast<double>(column.sources.size()));
}

/// The shares of importances, which are the same for every row.
class FixedShares {
 public:
  /// The columns must outlive this.
  FixedShares(std::span<const DerivedColumn> derived, std::size_t inputs)
      : derived_(derived), inputs_(inputs) {
    for (const DerivedColumn& column : derived) variances_.push_back(variance_of(column));
  }

  /// Turns an amount for each column into one for each input.
  void pass_to_inputs(std::vector<double>& amounts) const {
    for (std::size_t d = derived_.size(); d-- > 0;) {
      const DerivedColumn& column = derived_[d];
      const bool by_variance = column.kind == Derivation::linear && can_be_shared(variances_[d]);
      const double amount = amounts[inputs_ + d];
      for (std::size_t s = 0; s < column.sources.size(); ++s) {
        amounts[column.sources[s]] +=
            by_variance ? math::product(amount, math::quotient(part_of(column, s), variances_[d]))
                        : equal_share(column, amount);
      }
    }
    amounts.resize(inputs_);
  }

 private:
  /// What source `s` adds to a linear column's variance, were the sources independent.
  [[nodiscard]] double part_of(const DerivedColumn& column, std::size_t s) const {
    if (column.sources[s] < inputs_) return math::nan;
    return math::product(math::product(column.numbers[s], column.numbers[s]),
                         variances_[column.sources[s] - inputs_]);
  }

  /// NaN if the model does not show it. A lookup's is over its keys, not over the rows.
  [[nodiscard]] double variance_of(const DerivedColumn& column) const {
    if (column.kind == Derivation::standard) return 1;
    double total = 0;
    if (column.kind == Derivation::linear) {
      for (std::size_t s = 0; s < column.sources.size(); ++s)
        total = math::sum(total, part_of(column, s));
      return total;
    }
    if (column.kind != Derivation::lookup) return math::nan;
    const auto count = static_cast<double>(column.numbers.size());
    for (const double x : column.numbers) total = math::sum(total, x);
    const double mean = math::quotient(total, count);
    double squares = 0;
    for (const double x : column.numbers)
      squares = math::sum(squares, math::product(x - mean, x - mean));
    return math::quotient(squares, count);
  }

  std::span<const DerivedColumn> derived_;
  std::size_t inputs_;
  std::vector<double> variances_;
};

/// How far source `s` moves a sum, a product or a ratio from its usual value.
inline double term_of_formula(const DerivedColumn& column, std::size_t s, std::array<double, 2> x) {
  const std::vector<double>& n = column.numbers;
  std::array usual{n[n.size() - 2], n.back()};
  if (column.kind == Derivation::sum)
    return math::product(s == 0 ? 1 : n[0], math::sum(x[s], -usual[s]));
  if (column.kind != Derivation::product) {
    x[1] = math::quotient(1, x[1]);
    usual[1] = math::quotient(1, usual[1]);
  }
  return math::product(math::sum(x[s], -usual[s]),
                       math::product(0.5, math::sum(x[1 - s], usual[1 - s])));
}

/// Adds a derived column's SHAP value to those of its sources. For column j of the row,
/// `cell_of(j)` is what it holds and `value_of(j)` refers to its SHAP value.
template <class Cell, class Value>
void pass_to_sources(const DerivedColumn& column, double value, const Cell& cell_of,
                     const Value& value_of) {
  using math::product, math::sum;
  constexpr double damping = 0.1;
  if (value == 0) return;
  const bool has_terms = column.kind != Derivation::standard && column.kind != Derivation::lookup &&
                         !column.numbers.empty();
  const auto term = [&](std::size_t s) {
    if (column.kind == Derivation::linear)
      return product(column.numbers[s], cell_of(column.sources[s]));
    return term_of_formula(column, s, {cell_of(column.sources[0]), cell_of(column.sources[1])});
  };
  double total = 0;
  double squares = 0;
  for (std::size_t s = 0; has_terms && s < column.sources.size(); ++s) {
    total = sum(total, term(s));
    squares = sum(squares, product(term(s), term(s)));
  }
  const double whole = sum(product(total, total), product(damping, squares));
  const bool by_terms = can_be_shared(whole) && whole > 1e-200;  // smaller squares lose digits
  const double scale = by_terms ? math::quotient(value, whole) : 0;
  for (std::size_t s = 0; s < column.sources.size(); ++s) {
    double& own = value_of(column.sources[s]);
    own =
        sum(own, by_terms ? product(scale, product(term(s), sum(total, product(damping, term(s)))))
                          : equal_share(column, value));
  }
}

}  // namespace spinney::detail
