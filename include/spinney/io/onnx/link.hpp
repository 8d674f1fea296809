#pragma once

// `finish_scores` as operators. TreeEnsemble's own links are computed in floats, or ignored.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/io/onnx/graph.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::onnx {

/// The operator Sigmoid loses the digits of a small probability.
inline Value sigmoid(Graph& graph, const Value& s) {
  const Value odds_against = graph.apply("Exp", {graph.apply("Neg", {s})});
  return graph.apply("Div", {graph.number(1), graph.plus(odds_against, {1})});
}

/// onnxruntime's Softplus takes no doubles.
inline Value softplus(Graph& graph, const Value& s) {
  const Value small = graph.apply("Exp", {graph.apply("Neg", {graph.apply("Abs", {s})})});
  return graph.apply("Add", {graph.apply("Max", {s, graph.number(0)}),
                             graph.apply("Log", {graph.plus(small, {1})})});
}

/// onnxruntime's TopK crashes on a matrix with no rows, so it gets one more.
inline Value sorted(Graph& graph, const Value& s, std::size_t columns) {
  const Value padded = graph.apply("Pad", {s, graph.integers({0, 0, 1, 0})});
  const Value all = graph.integer(static_cast<std::int64_t>(columns));
  const Value in_order = graph.apply("TopK", {padded, all}, {{"largest", 0}}, 1);
  return graph.apply("Slice", {in_order, graph.integer(0), graph.integer(-1)});
}

/// The first column of one matrix, and the other columns of another.
inline Value first_and_rest(Graph& graph, const Value& first, const Value& rest,
                            std::size_t columns) {
  std::vector<std::uint8_t> is_rest(columns, 1);
  is_rest[0] = 0;
  return graph.apply("Where", {graph.constant({Type::boolean, is_rest}), rest, first});
}

inline Value linked(Graph& graph, Link link, const Value& s, std::size_t outputs) {
  switch (link) {
    case Link::identity:
      break;
    case Link::sigmoid:
    case Link::one_against_all:
      return sigmoid(graph, s);
    case Link::softmax:
      return graph.apply("Softmax", {s});
    case Link::exp:
      return graph.apply("Exp", {s});
    case Link::signed_square:
      return graph.apply("Mul", {s, graph.apply("Abs", {s})});
    case Link::softplus:
      return softplus(graph, s);
    case Link::step:
      return graph.cast(graph.apply("Greater", {s, graph.number(0)}), Type::float64);
    case Link::sorted:
      return sorted(graph, s, outputs);
    case Link::rising:
      return graph.running_sums(
          first_and_rest(graph, s, graph.plus(softplus(graph, s), {least_rise}), outputs));
    case Link::mean_and_variance:
      return first_and_rest(graph, s, graph.apply("Exp", {graph.times(s, 2)}), outputs);
  }
  return s;
}

inline Value with_interval(Graph& graph, const Interval& interval, const Value& quantiles) {
  const Value middle = graph.columns_of(quantiles, {1});
  const Value lower = graph.plus(graph.columns_of(quantiles, {0}), {-interval.margin});
  const Value upper = graph.plus(graph.columns_of(quantiles, {2}), {interval.margin});
  return graph.side_by_side(
      {middle, graph.apply("Min", {middle, lower}), graph.apply("Max", {middle, upper})});
}

inline Value predictions(Graph& graph, const Forest& forest, Value scores) {
  if (forest.averaged && forest.rounds() > 1)
    scores = graph.apply("Div", {scores, graph.number(static_cast<double>(forest.rounds()))});
  scores = linked(graph, forest.link, graph.times(scores, forest.link_scale), forest.outputs());
  if (forest.interval) scores = with_interval(graph, *forest.interval, scores);
  return forest.floor ? graph.apply("Max", {scores, graph.number(*forest.floor)}) : scores;
}

}  // namespace spinney::detail::onnx
