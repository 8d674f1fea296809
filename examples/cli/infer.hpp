#pragma once

// What a CSV file's columns are: numbers, categories or classes. Where ranks each hold a share of
// the rows, they all get the answer for the whole file.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "spinney/base/parallel/shards.hpp"
#include "spinney/table/schema.hpp"

namespace cli {

using spinney::Shards;

/// More distinct labels than this are a number or an identifier, not classes.
inline constexpr std::size_t max_classes = 10'000;

/// Shows a file's rows to a function, in one or more parts. It can do so again.
using CsvParts = std::function<void(const std::function<void(const CsvFile&)>&)>;

/// What the flags say of the columns.
struct ColumnKinds {
  std::vector<std::string> categorical = {};
  /// With their labels.
  std::vector<spinney::Feature> ordered = {};
};

/// Every named column but those in `skipped` is a feature. Unless `kinds` says otherwise, one that
/// holds text is of dates, of times, or else categorical, with its categories in byte order.
std::vector<spinney::Feature> infer_features(const CsvParts& parts,
                                             std::span<const std::string> skipped,
                                             const ColumnKinds& kinds = {},
                                             const Shards& shards = {});

std::vector<spinney::Feature> infer_features(const CsvFile& file,
                                             std::span<const std::string> skipped);

/// Whether the column is one of numbers. Numbers with a few stray words are refused, not guessed.
bool holds_numbers(const CsvFile& file, std::size_t column, const std::string& remedy,
                   const Shards& shards = {});

/// A column's distinct labels: by value if they are all numbers or truth values,
/// and otherwise by bytes.
std::vector<std::string> infer_classes(const CsvFile& file, std::size_t column,
                                       const Shards& shards = {});

}  // namespace cli
