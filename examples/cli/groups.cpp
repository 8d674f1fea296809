#include "cli/groups.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <spinney/table/column_values.hpp>

#include "cli/cells.hpp"
#include "cli/lines.hpp"

namespace cli {
namespace {

/// `starts(part, row)` is asked of every row in turn.
Groups find_groups(const CsvParts& parts, Lines lines,
                   const std::function<bool(const CsvFile&, std::size_t)>& starts) {
  Groups groups{{}, {0, 0}};
  bool is_own = false;
  parts([&](const CsvFile& part) {
    for (std::size_t row = 0; row < part.rows(); ++row) {
      const std::size_t line = part.line_of(row);
      if (starts(part, row) && (is_own = lines.contains(line))) {
        if (groups.sizes.empty()) groups.lines.first = line;
        groups.sizes.push_back(0);
      }
      if (!is_own) continue;
      ++groups.sizes.back();
      groups.lines.end = line + 1;
    }
  });
  return groups;
}

std::vector<std::size_t> read_sizes(const std::string& path) {
  std::vector<std::size_t> sizes;
  read_lines(path, [&](std::string_view line, std::size_t number) {
    if (line.find_first_not_of(" \t") == std::string_view::npos) return;
    const double size = parse_number(line, false).value_or(0);
    if (size == 0 || !is_index(size, 1 << 30)) {
      throw Refusal(path, number, ": " + in_quotes(line) + " is not a number of rows");
    }
    sizes.push_back(static_cast<std::size_t>(size));
  });
  return sizes;
}

}  // namespace

Groups groups_by_id(const CsvParts& parts, const std::string& column, Lines lines) {
  std::set<std::string> seen;
  std::string current;
  std::optional<spinney::NamedColumn> ids;
  return find_groups(parts, lines, [&](const CsvFile& part, std::size_t row) {
    if (row == 0) ids = part.column(column);
    const std::string id = read_group(*ids, row);
    if (id == current) return false;
    if (seen.insert(current = id).second) return true;
    ids->refuse(row, in_quotes(id) + " comes back after other groups; sort the rows by group");
  });
}

Groups groups_by_size(const CsvParts& parts, const std::string& size_file, Lines lines) {
  const std::vector<std::size_t> sizes = read_sizes(size_file);
  std::size_t rows = 0;
  std::size_t covered = 0;
  auto next = sizes.begin();
  Groups groups = find_groups(parts, lines, [&](const CsvFile&, std::size_t) {
    if (rows++ != covered || next == sizes.end()) return false;
    covered += *next++;
    return true;
  });
  while (next != sizes.end()) covered += *next++;
  if (covered == rows) return groups;
  throw Refusal("the group sizes in " + size_file + " add up to " + std::to_string(covered) +
                ", but there are " + std::to_string(rows) + " rows");
}

}  // namespace cli
