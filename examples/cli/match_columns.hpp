#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "spinney/table/schema.hpp"

namespace cli {

/// The file's column for each feature, by `spinney::FeatureNames`. Where there are no names to go
/// by, they are the columns not in `ignored`, in order.
std::vector<std::size_t> match_columns(const CsvFile& file,
                                       std::span<const spinney::Feature> features,
                                       std::span<const std::string> ignored);

}  // namespace cli
