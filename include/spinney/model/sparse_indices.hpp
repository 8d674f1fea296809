#pragma once

// A model of a very wide, sparse table may have features for only some of its columns.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/model/forest.hpp"

namespace spinney {

/// Features for only these columns, in rising order. Each is named for its column, as f17.
inline Schema sparse_schema(std::vector<std::int32_t> indices) {
  Schema schema{.sparse_indices = std::move(indices)};
  for (const std::int32_t index : schema.sparse_indices) {
    schema.features.push_back({detail::concat("f", index)});
  }
  return schema;
}

/// The same model on the features of `wider`, whose columns include those of the model.
inline Forest with_wider_schema(Forest forest, Schema wider) {
  const std::vector<std::int32_t>& all = wider.sparse_indices;
  std::vector<std::uint32_t> places;
  for (const std::int32_t index : forest.schema.sparse_indices) {
    const auto place = static_cast<std::uint32_t>(
        all.empty() ? index : std::lower_bound(all.begin(), all.end(), index) - all.begin());
    wider.features[place].categorical = forest.schema.features[places.size()].categorical;
    places.push_back(place);
  }
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) node.feature = places[node.feature];
  }
  forest.schema.features = std::move(wider.features);
  forest.schema.sparse_indices = std::move(wider.sparse_indices);
  return forest;
}

/// The same model with a feature for every column of its table.
inline Forest with_all_columns(Forest forest) {
  if (forest.schema.sparse_indices.empty()) return forest;
  Schema all{std::vector<Feature>(forest.schema.columns())};
  return with_wider_schema(std::move(forest), std::move(all));
}

}  // namespace spinney
