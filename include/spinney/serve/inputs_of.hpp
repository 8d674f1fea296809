#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "spinney/model/origin.hpp"
#include "spinney/table/model_inputs.hpp"

namespace spinney::detail {

/// A feature had no missing value in training if the model notes that, or if it has splits and
/// none of them has a rule for one.
inline ModelInputs inputs_of(const std::shared_ptr<const Forest>& forest,
                             std::vector<Warning> doubts) {
  constexpr std::uint8_t complete = 1;
  constexpr std::uint8_t has_rule = 2;
  const Origin origin = origin_of(*forest);
  std::vector<std::uint8_t> seen(forest->columns());
  for (const Tree& tree : forest->trees) {
    for (const Node& node : tree.nodes)
      seen[node.feature] |= node.missing == Missing::none ? complete : has_rule;
  }
  for (const std::size_t j : origin.complete_features) {
    if (j < seen.size()) seen[j] = complete;
  }

  ModelInputs inputs{.schema = {forest, &forest->schema},
                     .imported = origin.library != Library::spinney,
                     .doubts = std::move(doubts)};
  for (std::size_t j = 0; j < forest->schema.features.size(); ++j) {
    if (seen[j] == complete) inputs.complete_features.push_back(j);
  }
  return inputs;
}

}  // namespace spinney::detail
