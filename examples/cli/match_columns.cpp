#include "cli/match_columns.hpp"

#include <algorithm>
#include <map>
#include <set>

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
  const std::set<std::string> header(file.header().begin(), file.header().end());
  std::map<std::string, std::string> by_plain_name;
  for (const std::string& name : header) {
    std::string plain = name;
    std::ranges::replace(plain, ' ', '_');
    if (!header.contains(plain)) by_plain_name[plain] = name;
  }
  const bool unnamed = std::ranges::all_of(features, &std::string::empty, &spinney::Feature::name);
  const std::string prefix = header.contains("f0") ? "f" : "Column_";
  if (unnamed && !header.contains(prefix + "0")) return in_order(file, features.size(), ignored);

  std::vector<std::size_t> columns;
  for (const spinney::Feature& feature : features) {
    const std::string name = unnamed ? prefix + std::to_string(columns.size()) : feature.name;
    const auto spaced = by_plain_name.find(name);
    columns.push_back(file.column_named(spaced == by_plain_name.end() ? name : spaced->second));
  }
  return columns;
}

}  // namespace cli
