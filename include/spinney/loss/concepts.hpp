#pragma once

// A loss is a small value type with no base class. It describes one row of weight 1; the booster
// applies the weights. Its functions are called from several threads at once.
//
// Besides what a concept asks for, any loss may have:
//
//   Link link() const                     how scores become predictions; identity by default
//   start_scores(const Targets&) const    a double, or a vector of one per output; 0 by default
//   bool accepts(double label) const      false makes the label an error that names the row
//   std::string label_rule() const        for that error: "the label must be <rule>"
//   std::string name() const              noted in the model; "custom" by default
//   metric() const                        the default validation metric; else the mean of `value`
//   double max_move() const               caps what one tree adds to a score
//   bool min_rows_by_hessian() const      the default for the tree option of that name
//
// A scalar loss may also have:
//
//   double leaf_quantile() const          refits each leaf to this quantile of label - score
//   double linear_beyond() const          |g| is this wherever |label - score| is greater; leaves
//                                         of such rows move towards their median

#include <concepts>
#include <span>

#include "spinney/forest/link.hpp"
#include "spinney/table/targets.hpp"

namespace spinney {

/// The first and second derivative of a loss in one raw score. The hessian must not be negative.
struct Derivatives {
  double gradient = 0;
  double hessian = 0;
};

// Copying is asked last: a class built from any loss would otherwise ask whether it is one itself.

/// One score a row.
template <class L>
concept ScalarLoss = requires(const L loss, double score, double label) {
  { loss.value(score, label) } -> std::convertible_to<double>;
  { loss.derivatives(score, label) } -> std::same_as<Derivatives>;
  requires std::copy_constructible<L>;
};

/// `outputs()` scores a row, and as many trees a round.
template <class L>
concept VectorLoss = requires(const L loss, std::span<const double> scores, double label,
                              std::span<Derivatives> out) {
  { loss.outputs() } -> std::convertible_to<int>;
  { loss.value(scores, label) } -> std::convertible_to<double>;
  loss.derivatives(scores, label, out);
  requires std::copy_constructible<L>;
};

/// A loss that each row has by itself.
template <class L>
concept PointLoss = ScalarLoss<L> || VectorLoss<L>;

/// One score a row, and a loss for each group of rows, as in ranking. It must have a `metric`.
template <class L>
concept GroupLoss = requires(const L loss, std::span<const double> values,
                             std::span<Derivatives> out) {
  loss.group_derivatives(/*scores*/ values, /*labels*/ values, out);
  loss.metric();
  requires std::copy_constructible<L>;
};

template <class L>
concept Loss = PointLoss<L> || GroupLoss<L>;

/// A loss that also gives an output's derivatives from that output's prediction. The booster then
/// applies the link to many rows at once, with its vector kernels.
template <class L>
concept LinkedLoss = PointLoss<L> &&
    requires(const L loss, double prediction, double label, int output) {
  { loss.link() } -> std::same_as<Link>;
  { loss.derivatives_at(prediction, label, output) } -> std::same_as<Derivatives>;
};

}  // namespace spinney
