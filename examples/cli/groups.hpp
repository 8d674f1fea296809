#pragma once

// A file's ranking groups.

#include <cstddef>
#include <string>
#include <vector>

#include "cli/csv.hpp"

namespace cli {

/// The groups that start within some lines.
struct Groups {
  std::vector<std::size_t> sizes = {};
  /// The lines that hold them whole.
  Lines lines = {};
};

/// Finds the groups from each row's ID in `column`. `parts` shows the whole file.
Groups groups_by_id(const CsvParts& parts, const std::string& column, Lines lines);

/// Finds them from a file with the number of rows in each group, one on a line.
Groups groups_by_size(const CsvParts& parts, const std::string& size_file, Lines lines);

}  // namespace cli
