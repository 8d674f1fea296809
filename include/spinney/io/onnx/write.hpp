#pragma once

// Writes a model as ONNX. docs/formats.md gives the input, the outputs and the metadata.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/io/json_text.hpp"
#include "spinney/io/onnx/derived.hpp"
#include "spinney/io/onnx/link.hpp"
#include "spinney/io/onnx/scores.hpp"

namespace spinney::detail::onnx {

inline std::string json_texts(std::span<const std::string> texts) {
  std::vector<std::string> items;
  for (const std::string& text : texts) items.push_back(json_text(text));
  return json_list(items);
}

/// What a caller needs to make the input and to read the output. Each entry is JSON.
inline std::map<std::string, std::string> metadata(const Forest& forest,
                                                   std::span<const std::string> output_names) {
  constexpr std::array notation_names{"number", "date", "time"};
  const Schema& schema = forest.schema;
  std::vector<std::string> names;
  std::vector<std::string> kinds;
  std::vector<std::string> labels;
  for (const Feature& feature : schema.features) {
    names.push_back(feature.name);
    kinds.emplace_back(feature.categorical
                           ? "category"
                           : notation_names.at(static_cast<std::size_t>(feature.notation)));
    labels.push_back(json_texts(feature.categories));
  }
  std::vector<std::string> indices;
  for (const std::int32_t index : schema.sparse_indices) indices.push_back(concat(index));
  return {{"feature_names", json_texts(names)},
          {"feature_kinds", json_texts(kinds)},
          {"categories", json_list(labels)},
          {"missing_marks", json_texts(schema.missing_marks)},
          {"sparse_indices", json_list(indices)},
          {"class_labels", json_texts(schema.class_labels)},
          {"class_threshold", concat(forest.class_threshold)},
          {"output_names", json_texts(output_names)},
          {"link", json_text(std::string(name(forest.link)))}};
}

inline std::string write(const Forest& forest, std::span<const std::string> output_names) {
  Graph graph;
  const Value input = graph.input("features", forest.schema.features.size());
  const Value columns = DerivedWriter(graph, input).all_columns(forest);
  const Value raw = ScoresWriter(graph, forest, columns).raw_scores();
  graph.output("predictions", predictions(graph, forest, raw), forest.outputs());
  graph.output("raw_scores", raw, forest.outputs());
  return std::move(graph).model(metadata(forest, output_names));
}

}  // namespace spinney::detail::onnx
