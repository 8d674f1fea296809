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
  std::map<std::string, std::string> by_spelling;
  for (const std::string& name : header) {
    std::string plain = name;
    std::ranges::replace(plain, ' ', '_');
    by_spelling[name] = name;
    if (!header.contains(plain)) by_spelling[plain] = name;
  }
  const bool unnamed = std::ranges::all_of(features, &std::string::empty, &spinney::Feature::name);
  const std::string prefix = header.contains("f0") ? "f" : "Column_";
  if (unnamed && !header.contains(prefix + "0")) return in_order(file, features.size(), ignored);

  std::vector<std::size_t> columns;
  for (const spinney::Feature& feature : features) {
    const std::string name = unnamed ? prefix + std::to_string(columns.size()) : feature.name;
    // Leading spaces are trimmed from the header, and LightGBM has made underscores of them.
    const std::string trimmed(spinney::spelling::trimmed(name));
    const std::string bare =
        trimmed.substr(std::min(trimmed.find_first_not_of('_'), trimmed.size()));
    const auto is_taken = [&](const std::string& own) {
      return std::ranges::count(features, own, &spinney::Feature::name) > 0;
    };
    auto found = by_spelling.find(name);
    for (const std::string* other : {&trimmed, &bare}) {
      if (found != by_spelling.end() || other->empty() || is_taken(*other)) continue;
      if (other == &trimmed || file.options().for_imported_model) found = by_spelling.find(*other);
    }
    columns.push_back(file.column_named(found == by_spelling.end() ? name : found->second));
  }
  return columns;
}

}  // namespace cli
