#pragma once

// From the texts in a file's columns to categories, dates or times.

#include <span>
#include <string>
#include <vector>

#include "cli/infer.hpp"

namespace cli {

/// Gives each categorical feature its labels, or makes it one of dates or times unless it is
/// `forced` to be categorical. Warns of columns that seem to be no categories.
void read_text_features(const CsvParts& parts, std::vector<spinney::Feature>& features,
                        std::span<const std::string> forced, const Shards& shards);

/// Adds the categories that a model's features lack, after their own.
void add_new_categories(const CsvParts& parts, std::vector<spinney::Feature>& features,
                        std::span<const std::string> ignored, const Shards& shards);

}  // namespace cli
