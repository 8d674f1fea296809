#pragma once

// A metric is a small value type with `name`, `higher_is_better` and one of the forms below.
// It may also have:
//
//   bool accepts(double label, int outputs) const   false makes the label an error
//   bool reads_raw_scores                           true to get scores from before the link
//   bool spans_ranks                                true if `of_all` is right for one rank's shard
//
// With several targets, a metric sees one output and its labels at a time. A row metric is finished
// from the mean over all of them, and the values of any other are averaged.
//
// A metric that has `int targets() const` sees that many labels of a row together instead, as those
// of survival do. It is a `SpanMetric` or a `WholeMetric`, and its `accepts` takes a span of
// labels.

#include <concepts>
#include <cstddef>
#include <span>
#include <string>

#include "spinney/table/targets.hpp"

namespace spinney {

/// A view of predictions, rows x outputs, stored output by output.
struct Predictions {
  const double* data = nullptr;
  std::size_t rows = 0;
  std::size_t outputs = 0;
  std::size_t output_stride = 0;

  double operator()(std::size_t row, std::size_t output) const {
    return data[output * output_stride + row];
  }

  [[nodiscard]] Predictions column(std::size_t output) const {
    return {data + output * output_stride, rows, 1, output_stride};
  }
};

namespace detail {

template <class M>
concept NamedMetric = requires(const M& metric) {
  std::string(metric.name);
  { metric.higher_is_better } -> std::convertible_to<bool>;
  requires std::copy_constructible<M>;
};

}  // namespace detail

/// `finish` of the weighted mean of `of_row`. Rows are evaluated in parallel.
template <class M>
concept RowMetric = detail::NamedMetric<M> &&
    requires(const M metric, std::span<const double> row, double x) {
  { metric.of_row(row, x) } -> std::convertible_to<double>;
  { metric.finish(x) } -> std::convertible_to<double>;
};

/// A `RowMetric` whose labels are a span of `targets()` for each row.
template <class M>
concept SpanMetric = detail::NamedMetric<M> &&
    requires(const M metric, std::span<const double> row, double x) {
  { metric.targets() } -> std::convertible_to<int>;
  { metric.of_row(/*predictions*/ row, /*labels*/ row) } -> std::convertible_to<double>;
  { metric.finish(x) } -> std::convertible_to<double>;
};

/// The weighted mean of `of_group`, for one output. A group weighs the mean of its rows' weights.
template <class M>
concept GroupMetric = detail::NamedMetric<M> &&
    requires(const M metric, std::span<const double> values) {
  { metric.of_group(/*predictions*/ values, /*labels*/ values) } -> std::convertible_to<double>;
};

/// A metric that needs all rows at once.
template <class M>
concept WholeMetric = detail::NamedMetric<M> &&
    requires(const M metric, Predictions p, Targets targets) {
  { metric.of_all(p, targets) } -> std::convertible_to<double>;
};

namespace detail {

template <class M>
concept MeanOverRows = RowMetric<M> || SpanMetric<M>;

template <class M>
concept AnyFormOfMetric = MeanOverRows<M> || GroupMetric<M> || WholeMetric<M>;

/// The base of a metric that is the plain mean of its rows' values.
template <bool HigherIsBetter>
struct RowMean {
  static constexpr bool higher_is_better = HigherIsBetter;

  [[nodiscard]] double finish(double mean) const { return mean; }
};

/// The base of a mean of an error in one output.
struct MeanError : RowMean<false> {
  [[nodiscard]] bool accepts(double /*label*/, int outputs) const { return outputs == 1; }
};

}  // namespace detail
}  // namespace spinney
