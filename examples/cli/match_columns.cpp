#include "cli/match_columns.hpp"

#include <optional>
#include <set>
#include <spinney/table/feature_names.hpp>

namespace cli {
namespace {

std::vector<std::size_t> in_order(const CsvFile& file, std::size_t count,
                                  std::span<const std::string> ignored) {
  std::set<std::size_t> skipped;
  for (const std::string& name : ignored) skipped.insert(file.column_named(name));
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < file.header().size(); ++c) {
    if (!skipped.contains(c) && !file.header()[c].empty()) columns.push_back(c);
  }
  const std::string rule = "the model's " + std::to_string(count) +
                           " features have no names, so columns are taken in order, but " +
                           file.path();
  if (columns.size() != count) {
    throw Refusal(rule + " has " + std::to_string(columns.size()) +
                  (columns.size() > count ? "; leave the others out with --ignore" : ""));
  }
  file.check_has_header();
  return columns;
}

}  // namespace

std::vector<std::size_t> match_columns(const CsvFile& file,
                                       std::span<const spinney::Feature> features,
                                       std::span<const std::string> ignored) {
  const spinney::FeatureNames names(features, file.options().for_imported_model);
  const std::vector<std::string>& header = file.header();
  if (names.go_by_order(header)) return in_order(file, features.size(), ignored);
  std::vector<std::size_t> columns;
  for (const std::optional<std::size_t> found : names.columns_in(header)) {
    // This refuses a name that the header lacks or has twice.
    columns.push_back(
        file.column_named(found ? header[*found] : names.name_in(header, columns.size())));
  }
  return columns;
}

}  // namespace cli
