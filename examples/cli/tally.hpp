#pragma once

#include <cstddef>
#include <map>
#include <spinney/model.hpp>
#include <spinney/parallel/shards.hpp>
#include <string>
#include <vector>

namespace cli {

/// The cells of a file that gave their feature no value.
struct Tally {
  struct Counts {
    std::size_t missing = 0;
    std::size_t unknown = 0;
    /// The first unknown category, with its line.
    std::string example = {};
  };

  /// By feature; only those that have any.
  std::map<std::size_t, Counts> features = {};

  /// Makes the counts those of all ranks.
  void add_up(const spinney::Shards& shards);
};

/// Those that are known, from the model's notes or its splits, to have had no missing value.
std::vector<std::size_t> complete_features(const spinney::Model& model);

void warn_of_unknown(const Tally& tally, const spinney::Schema& schema, const std::string& path);

/// Of unknown categories, and of missing values in the model's complete features. Unknown
/// ones are refused if the model's labels are uncertain, since they tell against the guess.
void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path);

}  // namespace cli
