#pragma once

// Derived columns as operators. They round as model/derived.hpp does, step by step, since one bit
// can take a row across a threshold.

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "spinney/io/onnx/graph.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::onnx {

class DerivedWriter {
 public:
  DerivedWriter(Graph& graph, Value input) : graph_(graph), input_(std::move(input)) {}

  /// The inputs, and then the derived columns.
  Value all_columns(const Forest& forest) && {
    std::vector<Value> parts{input_};
    for (auto j = static_cast<std::uint32_t>(forest.schema.features.size());
         const DerivedColumn& derived : forest.derived) {
      parts.push_back(values_of(derived));
      columns_[j++] = parts.back();
    }
    return graph_.side_by_side(parts);
  }

 private:
  Value values_of(const DerivedColumn& derived) {
    if (derived.kind == Derivation::standard) return standard(derived);
    if (derived.kind == Derivation::linear) return linear(derived);
    if (derived.kind == Derivation::lookup) return lookup(derived);
    const Value first = column(derived.sources[0]);
    const Value second = column(derived.sources[1]);
    if (derived.kind == Derivation::sum)
      return graph_.apply("Add", {first, graph_.times(second, derived.numbers[0])});
    if (derived.kind == Derivation::product) return graph_.apply("Mul", {first, second});
    if (derived.kind == Derivation::ratio) return graph_.apply("Div", {first, second});
    // This turns -0 into 0. A runtime would drop the plainer addition of 0.
    const Value divisor = graph_.apply("Sub", {graph_.number(0), graph_.apply("Neg", {second})});
    return graph_.apply("Div", {first, divisor});
  }

  Value standard(const DerivedColumn& derived) {
    const Value x = column(derived.sources[0]);
    const std::vector<double>& n = derived.numbers;
    const Value clamped =
        graph_.apply("Min", {graph_.apply("Max", {x, graph_.number(n[0])}), graph_.number(n[1])});
    const Value scaled = graph_.times(graph_.plus(clamped, {-n[2]}), n[3]);
    return graph_.apply("Where", {graph_.apply("IsNaN", {x}), graph_.number(0), scaled});
  }

  /// A running sum has a fixed order, which a product of matrices lacks.
  Value linear(const DerivedColumn& derived) {
    std::vector<double> weights{derived.numbers.back()};
    weights.insert(weights.end(), derived.numbers.begin(), derived.numbers.end() - 1);
    const Value factors = ones_beside(derived.sources);
    if (derived.sources.empty()) return graph_.times(factors, weights[0]);
    const Value terms = graph_.apply("Mul", {factors, graph_.numbers(weights)});
    return graph_.columns_of(graph_.running_sums(terms), {std::ssize(derived.sources)});
  }

  Value lookup(const DerivedColumn& derived) {
    Value key = code(derived.sources[0]);
    if (derived.sources.size() == 2) {
      const Value high = graph_.apply("Mul", {key, graph_.integer(std::int64_t{1} << 32)});
      key = graph_.apply("Add", {high, code(derived.sources[1])});
    }
    // The operator needs a key, and no row has this one.
    std::vector<std::int64_t> keys(derived.keys.begin(), derived.keys.end());
    keys.push_back(-1);
    return graph_.apply_ml(
        "LabelEncoder", key,
        {{"keys_tensor", Tensor(Type::int64, keys)},
         {"values_tensor", Tensor(Type::float64, derived.numbers)},
         {"default_tensor", Tensor(Type::float64, std::vector{derived.numbers.back()})}});
  }

  Value column(std::uint32_t j) {
    Value& known = columns_[j];
    if (known.empty()) known = graph_.columns_of(input_, {j});
    return known;
  }

  /// Computes what `category_key` does.
  Value code(std::uint32_t j) {
    Value& known = codes_[j];
    if (!known.empty()) return known;
    const Value x = column(j);
    const Value none = graph_.number(no_category);
    const Value is_code = graph_.apply(
        "And", {graph_.apply("Greater", {x, graph_.number(-1)}), graph_.apply("Less", {x, none})});
    return known = graph_.cast(graph_.apply("Where", {is_code, x, none}), Type::int64);
  }

  /// A column of ones, and then the sources.
  Value ones_beside(const std::vector<std::uint32_t>& sources) {
    Value& known = factors_[sources];
    if (!known.empty()) return known;
    std::vector<Value> parts{
        graph_.apply("Expand", {graph_.number(1), graph_.apply("Shape", {column(0)})})};
    for (const std::uint32_t j : sources) parts.push_back(column(j));
    return known = graph_.side_by_side(parts);
  }

  Graph& graph_;
  Value input_;
  std::map<std::uint32_t, Value> columns_;
  std::map<std::uint32_t, Value> codes_;
  std::map<std::vector<std::uint32_t>, Value> factors_;
};

}  // namespace spinney::detail::onnx
