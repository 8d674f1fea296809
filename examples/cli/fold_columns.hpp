#pragma once

// The columns that say which rows are held out together.

#include <string>
#include <vector>

#include "cli/csv.hpp"

namespace cli {

/// A number for each row, which is the same where the IDs are.
std::vector<double> read_fold_groups(const CsvFile& notes, const std::string& name);

/// From numbers, dates or times, of which none may be missing.
std::vector<double> read_fold_times(const CsvFile& notes, const std::string& name);

}  // namespace cli
