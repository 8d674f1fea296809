#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// A file or a flag that the program cannot use.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct CsvOptions {
  /// 0 takes the comma, semicolon or tab that the header has most of.
  char delimiter = 0;
  /// Lines before the header.
  std::size_t skip_lines = 0;
  bool decimal_comma = false;
};

/// The cells of a CSV file with a header, plain or gzipped.
class CsvFile {
 public:
  static constexpr std::size_t max_cell_bytes = std::size_t{1} << 20;
  static constexpr std::size_t max_columns = std::size_t{1} << 20;

  explicit CsvFile(std::string path, const CsvOptions& options = {});

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] std::size_t rows() const { return lines_.size(); }
  [[nodiscard]] bool decimal_comma() const { return decimal_comma_; }
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;

  /// Refuses a name that the header lacks or has twice.
  [[nodiscard]] std::size_t column_named(std::string_view name) const;

  /// Spreadsheets leave rows of empty cells under a table.
  void drop_empty_rows();

  /// Throws "PATH, line N, column NAME: `problem`".
  [[noreturn]] void refuse(std::size_t row, std::size_t column, const std::string& problem) const;

 private:
  friend class CsvParser;

  std::string path_;
  bool decimal_comma_;
  std::vector<std::string> header_;
  std::vector<std::size_t> columns_by_name_;
  std::string text_;                  // all cells, end to end
  std::vector<std::size_t> ends_{0};  // of each cell, by row
  std::vector<std::size_t> lines_;    // where each row starts, from 1
};

/// `text` in quotes for a message: shortened, and with no control characters.
std::string in_quotes(std::string_view text);

/// `text` as one CSV cell.
std::string csv_cell(std::string_view text);

}  // namespace cli
