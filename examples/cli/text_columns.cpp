#include "cli/text_columns.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <spinney/table/feature_reader.hpp>

#include "cli/match_columns.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

/// What a column holds.
struct Contents {
  std::set<std::string, std::less<>> values;
  std::set<std::string, std::less<>> marks;
  /// The cells that are not missing.
  std::size_t filled = 0;

  [[nodiscard]] std::vector<std::string> texts() const { return {values.begin(), values.end()}; }
};

/// Of each categorical feature's column, over all ranks, and the options that they were read with.
std::pair<std::vector<Contents>, CsvOptions> gather_contents(
    const CsvParts& parts, std::span<const spinney::Feature> features,
    std::span<const std::string> ignored, const Shards& shards) {
  std::vector<Contents> contents(features.size());
  CsvOptions options;
  parts([&](const CsvFile& part) {
    options = part.options();
    const std::vector<std::size_t> columns = match_columns(part, features, ignored);
    for (std::size_t j = 0; j < features.size(); ++j) {
      for (std::size_t row = 0; features[j].categorical && row < part.rows(); ++row) {
        const std::string_view cell = part.cell(row, columns[j]);
        const bool is_missing = spinney::spelling::is_missing(cell, options.rules());
        auto& texts = is_missing ? contents[j].marks : contents[j].values;
        if (!texts.contains(cell)) texts.emplace(cell);
        contents[j].filled += is_missing ? 0 : 1;
      }
    }
  });
  for (std::size_t j = 0; j < features.size(); ++j) {
    if (!features[j].categorical) continue;
    shards.unite(contents[j].values);
    shards.unite(contents[j].marks);
    contents[j].filled = shards.sum(contents[j].filled);
  }
  return {std::move(contents), std::move(options)};
}

/// Whether the labels differ only in their numbers, as amounts with a unit and local dates do.
/// Those that start with a letter are taken for codes.
bool have_one_numeric_form(std::span<const std::string> labels) {
  const auto form_of = [](std::string label) {
    std::erase_if(label,
                  [](unsigned char c) { return std::isdigit(c) != 0 || c == '.' || c == '-'; });
    return label;
  };
  return std::ranges::all_of(labels, [&, form = form_of(labels[0])](const std::string& label) {
    return std::isalpha(static_cast<unsigned char>(label[0])) == 0 && form_of(label) == form;
  });
}

void check_are_categories(const spinney::Feature& feature, std::size_t cells) {
  const std::vector<std::string>& labels = feature.categories;
  const auto is_date = [](const std::string& label) {
    return spinney::notation_of({&label, 1}) != spinney::Notation::number;
  };
  const std::string column = "column " + in_quotes(feature.name);
  const auto stray = std::ranges::find_if_not(labels, is_date);
  if (stray != labels.end() && 2 * std::ranges::count_if(labels, is_date) > std::ssize(labels)) {
    warn({spinney::WarningCode::distinct_text,
          column + " is read as categories, with no order, since " + in_quotes(*stray) +
              " is no ISO 8601 date or time like the rest; mend it, or name it in --missing"});
    return;
  }
  const bool nearly_all_differ = labels.size() >= 20 && 5 * labels.size() > 4 * cells;
  if (!nearly_all_differ && (labels.size() < 10 || !have_one_numeric_form(labels))) return;
  warn({spinney::WarningCode::distinct_text,
        column + " has " + std::to_string(labels.size()) + " different texts in " +
            std::to_string(cells) + " cells, such as " + in_quotes(labels[0]) +
            ", which are read as categories with no order; write them as plain numbers or ISO 8601 "
            "dates, or name the column in --order, --ignore or --categorical"});
}

}  // namespace

void read_text_features(const CsvParts& parts, std::vector<spinney::Feature>& features,
                        std::span<const std::string> forced, const Shards& shards) {
  if (std::ranges::none_of(features, &spinney::Feature::categorical)) return;
  const auto [contents, options] = gather_contents(parts, features, {}, shards);
  for (std::size_t j = 0; j < features.size(); ++j) {
    spinney::Feature& feature = features[j];
    if (!feature.categorical) continue;
    if (std::ranges::count(forced, feature.name) > 0) {
      feature.categories = distinct_labels(contents[j].texts(), options.rules());
    } else {
      feature = text_feature(feature.name, contents[j].texts(), options.rules());
      check_are_categories(feature, contents[j].filled);
    }
    const auto& marks = contents[j].marks;
    if (!feature.categorical || marks.size() < 2 || !options.missing_marks.empty()) continue;
    warn({spinney::WarningCode::unexpected_missing,
          "in column " + in_quotes(feature.name) + ", both " + in_quotes(*marks.begin()) + " and " +
              in_quotes(*marks.rbegin()) +
              " are read as missing; if one is a category, list the true marks with --missing"});
  }
}

void add_new_categories(const CsvParts& parts, std::vector<spinney::Feature>& features,
                        std::span<const std::string> ignored, const Shards& shards) {
  const auto [contents, options] = gather_contents(parts, features, ignored, shards);
  for (std::size_t j = 0; j < features.size(); ++j) {
    add_categories(features[j], contents[j].texts(), options.rules());
  }
}

}  // namespace cli
