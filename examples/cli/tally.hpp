#pragma once

#include <spinney/base/parallel/shards.hpp>
#include <spinney/model.hpp>
#include <string>

namespace cli {

struct Tally : spinney::InputTally {
  /// Makes the counts those of all ranks.
  void add_up(const spinney::Shards& shards);
};

void warn_of_unknown(const Tally& tally, const spinney::Schema& schema, const std::string& path);

/// Prints `spinney::ModelInputs::warnings`.
void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path);

}  // namespace cli
