#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "spinney/table/schema.hpp"

namespace cli {

/// The file's column for each feature, by name. A space in the header may stand for the underscore
/// that LightGBM makes of it. Features with no names are looked for as Column_0... or f0..., and
/// otherwise are the columns not in `ignored`, in order.
std::vector<std::size_t> match_columns(const CsvFile& file,
                                       std::span<const spinney::Feature> features,
                                       std::span<const std::string> ignored);

}  // namespace cli
