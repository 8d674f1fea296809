#include "cli/tally.hpp"

#include <array>
#include <utility>
#include <vector>

#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

void warn_of_file(const std::string& path, const std::vector<spinney::Warning>& warnings) {
  for (const auto& [code, message] : warnings) warn({code, (path + ": ").append(message)});
}

}  // namespace

void Tally::add_up(const spinney::Shards& shards) {
  std::vector<std::array<std::size_t, 3>> own;
  own.reserve(features.size());
  for (auto& [feature, counts] : features) {
    own.push_back({feature, std::exchange(counts.missing, 0), std::exchange(counts.unknown, 0)});
  }
  for (const auto& [feature, missing, unknown] : shards.join(std::move(own))) {
    features[feature].missing += missing;
    features[feature].unknown += unknown;
  }
}

void warn_of_unknown(const Tally& tally, const spinney::Schema& schema, const std::string& path) {
  warn_of_file(path, spinney::unknown_category_warnings(tally, schema));
}

void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path) {
  if (tally.features.empty()) return;
  try {
    warn_of_file(path, model.inputs().warnings(tally));
  } catch (const spinney::Error& error) {
    warn_of_unknown(tally, model.schema(), path);
    throw Refusal(path + ": " + with_flags(error.what()));
  }
}

}  // namespace cli
