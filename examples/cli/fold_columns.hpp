#pragma once

#include <spinney/table/column_values.hpp>

#include "cli/csv.hpp"

namespace cli {

inline std::vector<double> read_fold_groups(const CsvFile& notes, const std::string& name) {
  return read_groups(notes.column(name));
}

inline std::vector<double> read_fold_times(const CsvFile& notes, const std::string& name) {
  return read_times(notes.column(name));
}

}  // namespace cli
