#pragma once

// The matrix that ONNX's trees read. They know only NaN as missing, and match categories only as
// whole numbers, so a node with other rules reads a column that has been prepared for it.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/io/onnx/graph.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail::onnx {

/// The model's columns, and then a block for each `Form`. A block of codes stands there twice.
class TreeInputs {
 public:
  /// What a prepared column holds for a value that is no category.
  static constexpr double no_code = -2;
  /// This stands for the code 0, since ONNX's reference evaluator ends a set at a member of 0.
  static constexpr double first_code = -1;

  explicit TreeInputs(const Forest& forest) {
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) {
        if (form_of(node) != plain) sources_[form_of(node)].push_back(node.feature);
      }
    }
    std::size_t next = forest.columns();
    for (const Form form : prepared) {
      std::vector<std::int64_t>& sources = sources_[form];
      std::sort(sources.begin(), sources.end());
      sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
      starts_[form] = next;
      next += sources.size() * copies_of(form);
    }
  }

  /// `copy` is 1 for the second copy of a categorical node's codes.
  [[nodiscard]] std::int32_t column_for(const Node& node, std::size_t copy) const {
    const Form form = form_of(node);
    if (form == plain) return static_cast<std::int32_t>(node.feature);
    const std::size_t place = count_below<std::int64_t>(sources_[form], node.feature);
    return static_cast<std::int32_t>(starts_[form] + copy * sources_[form].size() + place);
  }

  Value matrix(Graph& graph, const Value& columns) const {
    std::vector<Value> blocks{columns};
    for (const Form form : prepared) {
      if (sources_[form].empty()) continue;
      const Value x = graph.columns_of(columns, sources_[form]);
      const Value block = form == zero_as_nan ? without_zeros(graph, x) : codes_of(graph, x, form);
      blocks.insert(blocks.end(), copies_of(form), block);
    }
    return graph.side_by_side(blocks);
  }

 private:
  enum Form : std::uint8_t { zero_as_nan, codes, float_codes, plain };
  static constexpr std::array prepared{zero_as_nan, codes, float_codes};

  static Form form_of(const Node& node) {
    if (node.categorical) return node.float_codes ? float_codes : codes;
    return node.missing == Missing::zero ? zero_as_nan : plain;
  }

  static std::size_t copies_of(Form form) { return form == zero_as_nan ? 1 : 2; }

  static Value without_zeros(Graph& graph, const Value& x) {
    const Value is_zero =
        graph.apply("LessOrEqual", {graph.apply("Abs", {x}), graph.number(zero_limit)});
    return graph.apply("Where", {is_zero, graph.number(math::nan), x});
  }

  /// Reads codes as `Tree::goes_left` does. NaN stays NaN.
  static Value codes_of(Graph& graph, Value x, Form form) {
    if (form == float_codes) x = graph.cast(graph.cast(x, Type::float32), Type::float64);
    const double lowest = form == float_codes ? 0 : -just_below(1);
    const Value is_none =
        graph.apply("Or", {graph.apply("Less", {x, graph.number(lowest)}),
                           graph.apply("GreaterOrEqual", {x, graph.number(0x1p31)})});
    const Value whole = graph.apply("Floor", {graph.apply("Abs", {x})});
    const Value is_first = graph.apply("Less", {whole, graph.number(1)});
    const Value code = graph.apply("Where", {is_first, graph.number(first_code), whole});
    return graph.apply("Where", {is_none, graph.number(no_code), code});
  }

  std::array<std::vector<std::int64_t>, prepared.size()> sources_;
  std::array<std::size_t, prepared.size()> starts_ = {};
};

}  // namespace spinney::detail::onnx
