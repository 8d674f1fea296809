#pragma once

// All that a model of format version 2 holds, and what it predicts, as text.

#include <string>

#include "version1_account.hpp"

namespace version2 {

using version1::line;
using version1::numbers;

/// What version 1 has no place for.
inline std::string sections(const spinney::Forest& forest) {
  std::string text = line("missing marks", forest.schema.missing_marks) +
                     line("sparse indices", forest.schema.sparse_indices);
  for (const spinney::Feature& feature : forest.schema.features)
    text += numbers("notation", feature.notation);
  for (const spinney::TreePlace& place : forest.places)
    text += numbers("place", place.round, place.output);
  for (const spinney::Tree& tree : forest.trees) {
    if (!tree.values.empty()) text += line("vector values", tree.values);
  }
  if (forest.interval) text += numbers("interval", forest.interval->level, forest.interval->margin);
  for (const spinney::DerivedColumn& column : forest.derived) {
    text += line("derived", std::array{column.name}) + numbers("kind", column.kind) +
            line("sources", column.sources) + line("numbers", column.numbers) + "keys";
    for (const std::uint64_t key : column.keys) text.append(" ").append(std::to_string(key));
    text += '\n';
  }
  return text;
}

inline std::string account(const spinney::Model& model) {
  return version1::contents(model.forest()) + sections(model.forest()) +
         line("outputs", model.output_names()) + version1::predictions(model);
}

}  // namespace version2
