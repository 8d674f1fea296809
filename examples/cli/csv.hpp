#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <spinney/table/named_column.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/lines.hpp"
#include "cli/refusal.hpp"

namespace cli {

/// How a file starts.
struct Opening {
  /// The first of the lines that were skipped.
  std::vector<std::string> titles = {};
  /// It is empty if the file has no header.
  std::vector<std::string> header = {};
  std::size_t columns = 0;
  /// Whether the first row has a space after each delimiter.
  bool is_spaced = false;
};

struct CsvOptions {
  /// 0 takes the comma, semicolon or tab that the first line has most of.
  char delimiter = 0;
  /// Lines before the header.
  std::size_t skip_lines = 0;
  bool decimal_comma = false;
  /// Without a header, the columns are named 0, 1, 2 and so on.
  bool has_header = true;
  /// Only the rows that start on these are kept.
  Lines lines = {};
  /// Whether any run of spaces and tabs sets cells apart.
  bool aligned = false;
  /// `spinney::TextRules` explains these.
  std::vector<std::string> missing_marks = {};
  /// Another library may have read 007 as 7, and kept the spaces before a name.
  bool for_imported_model = false;
  /// How the command's main file starts, if this is another. It names the columns if there is no
  /// header.
  std::optional<Opening> main_opening = {};
  /// Whether `skip_lines` was given for the main file. Skipping then stops where the table starts.
  bool borrows_skip_lines = false;
  /// Whether the spaces around a cell that has no quotes are part of it.
  bool keeps_spaces = false;

  [[nodiscard]] spinney::TextRules rules() const {
    return {missing_marks, decimal_comma, for_imported_model};
  }
};

/// The cells of a CSV file, or of some of its rows.
class CsvFile final : public spinney::TextFile {
 public:
  static constexpr std::size_t max_cell_bytes = std::size_t{1} << 20;
  static constexpr std::size_t max_columns = std::size_t{1} << 20;

  /// Reads all of a file, plain or gzipped.
  explicit CsvFile(const std::string& path, const CsvOptions& options = {});
  /// Makes a table that has no rows yet.
  CsvFile(std::string path, std::vector<std::string> header, CsvOptions options);

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  [[nodiscard]] std::size_t rows() const override { return lines_.size(); }
  [[nodiscard]] const CsvOptions& options() const { return options_; }
  [[nodiscard]] spinney::TextRules rules() const override { return options_.rules(); }
  [[nodiscard]] const Opening& opening() const { return opening_; }
  [[nodiscard]] bool decimal_comma() const { return options_.decimal_comma; }
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const override;
  [[nodiscard]] std::size_t line_of(std::size_t row) const override { return lines_[row]; }
  [[nodiscard]] bool has_column(std::string_view name) const;

  /// Refuses a name that the header lacks or has twice.
  [[nodiscard]] std::size_t column_named(std::string_view name) const;

  /// The same column, for the library to read. This file must outlive it.
  [[nodiscard]] spinney::NamedColumn column(const std::string& name) const {
    return {name, *this, column_named(name)};
  }

  /// Refuses a header of numbers, unless they just count the columns.
  void check_has_header() const;

  /// `cells` has one for each column.
  void add_row(std::span<const std::string> cells, std::size_t line);
  void clear_rows();
  void set_opening(Opening opening) { opening_ = std::move(opening); }

  /// Spreadsheets leave rows of empty cells under a table.
  [[nodiscard]] bool is_empty(std::size_t row) const;
  void drop_empty_rows();

  /// Throws "PATH, line N, column NAME: `problem`".
  [[noreturn]] void refuse(std::size_t row, std::size_t column, const std::string& problem) const;

 private:
  [[nodiscard]] std::span<const std::size_t> columns_named(std::string_view name) const;

  std::string path_;
  CsvOptions options_;
  Opening opening_;
  std::vector<std::string> header_;
  std::vector<std::size_t> columns_by_name_;
  std::string text_;                  // all cells, end to end
  std::vector<std::size_t> ends_{0};  // of each cell, by row
  std::vector<std::size_t> lines_;    // where each row starts, from 1
};

/// Shows a file's rows to a function, in one or more parts.
using CsvParts = std::function<void(const std::function<void(const CsvFile&)>&)>;

/// Calls `use` with each `part_rows` rows of a file in turn, and then with the rest, if any are
/// left or not. At 0 there is one part.
void read_csv_parts(const std::string& path, const CsvOptions& options, std::size_t part_rows,
                    const std::function<void(CsvFile&)>& use);

/// The cells of one line.
std::vector<std::string> split_cells(std::string_view line, char delimiter);

/// The values of a flag that may be repeated, each split at its commas unless it `is_whole`.
std::vector<std::string> split_lists(std::span<const std::string> lists,
                                     const std::function<bool(const std::string&)>& is_whole);

/// Ends a message on a table that may not start where it seems to, or not be CSV.
std::string advice_on_layout(const CsvOptions& options);

/// `text` as one CSV cell.
std::string csv_cell(std::string_view text);

}  // namespace cli
