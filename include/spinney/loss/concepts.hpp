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
//
// A vector loss may have `leaf_quantile(int output)`. Where the labels are a span, `accepts` takes
// that span, and `start_scores` is only a guess, from which the best constant is searched for.
//
// A member of one of these names that cannot be called so, as when it lacks `const`, is a compile
// error that gives the signature.

#include <concepts>
#include <span>

#include "spinney/model/link.hpp"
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

/// One score a row, and a span of `targets()` labels, such as the two bounds on a time. A label
/// after the first may be infinite.
template <class L>
concept SpanLoss = requires(const L loss, double score, std::span<const double> labels) {
  { loss.value(score, labels) } -> std::convertible_to<double>;
  { loss.derivatives(score, labels) } -> std::same_as<Derivatives>;
  { loss.targets() } -> std::convertible_to<int>;
  requires std::copy_constructible<L>;
};

/// One score a row, a span of `targets()` labels, and one loss for all the rows, as Cox's is.
/// `on_rows` is called once, and gives a function from all the scores to each row's derivatives for
/// a unit of its weight. It must have a `metric`, and cannot be used across ranks. With
/// `outputs()`, a row has that many scores, and both spans are rows x outputs, output by output.
template <class L>
concept WholeLoss = requires(const L loss, const Targets& rows, std::span<const double> scores,
                             std::span<Derivatives> out) {
  loss.on_rows(rows)(scores, out);
  { loss.targets() } -> std::convertible_to<int>;
  loss.metric();
  requires std::copy_constructible<L>;
};

template <class L>
concept Loss = PointLoss<L> || GroupLoss<L> || SpanLoss<L> || WholeLoss<L>;

/// A loss that also gives an output's derivatives from that output's prediction. The booster then
/// applies the link to many rows at once, with its vector kernels.
template <class L>
concept LinkedLoss = PointLoss<L> &&
    requires(const L loss, double prediction, double label, int output) {
  { loss.link() } -> std::same_as<Link>;
  { loss.derivatives_at(prediction, label, output) } -> std::same_as<Derivatives>;
};

}  // namespace spinney
