#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "spinney/model/origin.hpp"
#include "spinney/table/model_inputs.hpp"

namespace spinney::detail {

/// A split on a feature that had missing values in training has a rule for them.
inline ModelInputs inputs_of(const std::shared_ptr<const Forest>& forest,
                             std::vector<Warning> doubts) {
  const Origin origin = origin_of(*forest);
  std::map<std::size_t, bool> is_complete;
  for (const Tree& tree : forest->trees) {
    for (const Node& node : tree.nodes) {
      if (node.feature >= forest->schema.features.size()) continue;
      is_complete.emplace(node.feature, true).first->second &= node.missing == Missing::none;
    }
  }
  for (const std::size_t feature : origin.complete_features) is_complete[feature] = true;

  ModelInputs inputs{.schema = {forest, &forest->schema},
                     .imported = origin.library != Library::spinney,
                     .doubts = std::move(doubts)};
  for (const auto& [feature, complete] : is_complete) {
    if (complete) inputs.complete_features.push_back(feature);
  }
  return inputs;
}

}  // namespace spinney::detail
