#pragma once

#include <spinney/table/label_table.hpp>

#include "cli/commands.hpp"
#include "cli/labelled.hpp"

namespace cli {

inline std::vector<std::size_t> match_columns(const CsvFile& file,
                                              std::span<const spinney::Feature> features,
                                              std::span<const std::string> ignored) {
  std::vector<std::size_t> places;
  const spinney::Columns columns = columns_for(file, features, ignored);
  for (const spinney::NamedColumn& column : columns.all())
    places.push_back(file.column_named(column.name()));
  return places;
}

inline bool holds_numbers(const CsvFile& file, std::size_t column, const char* /*remedy*/) {
  return spinney::holds_numbers({file.header()[column], file, column});
}

inline Eigen::MatrixXd read_labels(const CsvFile& file, std::size_t column,
                                   std::span<const std::string> classes) {
  return spinney::read_labels({{{file.header()[column], file, column}}}, classes);
}

}  // namespace cli
