#include "cli/tally.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

std::string column_of(const spinney::Schema& schema, std::size_t feature, const std::string& path) {
  const std::string& name = schema.features[feature].name;
  return path +
         (name.empty() ? ": feature " + std::to_string(feature) : ": column " + in_quotes(name));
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

std::vector<std::size_t> complete_features(const spinney::Model& model) {
  std::map<std::size_t, bool> is_complete;
  for (const spinney::Tree& tree : model.trees()) {
    for (const spinney::Node& node : tree.nodes) {
      is_complete.emplace(node.feature, true).first->second &=
          node.missing == spinney::Missing::none;
    }
  }
  for (const std::size_t feature : model.origin().complete_features) is_complete[feature] = true;
  std::vector<std::size_t> features;
  for (const auto& [feature, complete] : is_complete) {
    if (complete) features.push_back(feature);
  }
  return features;
}

void warn_of_unknown(const Tally& tally, const spinney::Schema& schema, const std::string& path) {
  for (const auto& [feature, counts] : tally.features) {
    if (counts.unknown == 0) continue;
    warn({spinney::WarningCode::unknown_categories,
          column_of(schema, feature, path) + " has " + counted(counts.unknown, "cell") +
              " with a category that the model does not know" +
              (counts.example.empty() ? "" : ", such as " + counts.example) +
              "; those are read as missing, so check the spelling, or train on them"});
  }
}

void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path) {
  if (tally.features.empty()) return;
  warn_of_unknown(tally, model.schema(), path);
  const auto has_unknown = [](const auto& feature) { return feature.second.unknown > 0; };
  const std::vector<spinney::Warning> doubts = model.warnings();
  if (std::ranges::any_of(tally.features, has_unknown) &&
      std::ranges::count(doubts, spinney::WarningCode::uncertain_labels, &spinney::Warning::code) >
          0) {
    throw Refusal(path +
                  " does not fit the labels that were taken to be its columns'; name the "
                  "columns that were pandas categories in --category-columns");
  }
  const std::vector<std::size_t> complete = complete_features(model);
  for (const auto& [j, counts] : tally.features) {
    if (counts.missing == 0 || !std::ranges::binary_search(complete, j)) continue;
    const spinney::Feature& feature = model.schema().features[j];
    const bool is_plain = !feature.categorical && feature.categories.empty() &&
                          feature.notation == spinney::Notation::number;
    warn({spinney::WarningCode::unexpected_missing,
          column_of(model.schema(), j, path) + " has " + counted(counts.missing, "missing value") +
              ", and had none in training" + (is_plain ? ", so those are read as 0" : "") +
              "; fill them in, or train on rows that have some"});
  }
}

}  // namespace cli
