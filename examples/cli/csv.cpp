#include "cli/csv.hpp"

#include <csv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <exception>
#include <memory>
#include <numeric>
#include <utility>

namespace cli {

/// Feeds a file to libcsv a line at a time, so that every error can name its line.
class CsvParser {
 public:
  CsvParser(CsvFile& file, const CsvOptions& options) : file_(file), options_(options) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void read() {
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(file_.path_.c_str(), "rb"), gzclose);
    if (!in) throw Refusal("cannot open " + file_.path_ + ": " + std::strerror(errno));
    std::vector<char> buffer(1 << 20);
    for (bool first = true;; first = false) {
      const int size = gzread(in.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
      int status = Z_OK;
      const char* message = gzerror(in.get(), &status);
      if (status != Z_OK) throw Refusal(std::string("cannot read ") + message);
      if (size == 0) break;
      std::string_view bytes(buffer.data(), size);
      if (first && bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
      feed_lines(bytes);
    }
    if (csv_fini(&parser_, on_cell, on_row, this) != 0) refuse("a quote is never closed");
    if (failure_) std::rethrow_exception(failure_);
    if (file_.header_.empty()) throw Refusal(file_.path_ + " is empty");
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Refusal(file_.path_ + ", line " + std::to_string(row_line_) + ": " + problem);
  }

  void feed_lines(std::string_view bytes) {
    if (bytes.find('\0') != std::string_view::npos) {
      throw Refusal(file_.path_ +
                    " has NUL bytes, as UTF-16 and workbooks do; save it as UTF-8 CSV");
    }
    while (!bytes.empty()) {
      const auto end =
          std::find_if(bytes.begin(), bytes.end(), [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view line = bytes.substr(0, end - bytes.begin() + 1);
      bytes.remove_prefix(line.size());
      const bool finishes_crlf = after_cr_ && line == "\n";
      after_cr_ = line.back() == '\r';
      if (finishes_crlf) continue;
      if (line_ > options_.skip_lines) feed(line);
      if (after_cr_ || line.back() == '\n') ++line_;
    }
  }

  void feed(std::string_view line) {
    if (!in_row_) {
      row_line_ = line_;
      if (file_.header_.empty()) csv_set_delim(&parser_, delimiter_of(line));
    }
    in_row_ = true;
    const bool parsed =
        csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this) == line.size();
    if (failure_) std::rethrow_exception(failure_);
    if (!parsed) refuse("a quote is out of place; inside a quoted cell, write it twice");
    if (csv_get_buffer_size(&parser_) > CsvFile::max_cell_bytes) {
      refuse("a cell is over the limit of 1 MiB; is a quote left open?");
    }
  }

  [[nodiscard]] char delimiter_of(std::string_view header) const {
    if (options_.delimiter != 0) return options_.delimiter;
    std::array<int, 3> counts{};
    constexpr std::string_view delimiters = ",;\t";
    bool inside_quotes = false;
    for (const char c : header) {
      inside_quotes ^= c == '"';
      if (const auto i = delimiters.find(c); i != std::string_view::npos && !inside_quotes)
        ++counts[i];
    }
    return delimiters[std::max_element(counts.begin(), counts.end()) - counts.begin()];
  }

  /// An exception must not unwind through libcsv.
  template <class Action>
  static void guarded(void* self, const Action& action) noexcept {
    auto& parser = *static_cast<CsvParser*>(self);
    try {
      if (!parser.failure_) action(parser);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
  }

  static void on_cell(void* text, std::size_t size, void* self) {
    guarded(self, [&](CsvParser& parser) {
      if (parser.cells_.size() == CsvFile::max_columns)
        parser.refuse("over the limit of 1048576 columns");
      parser.cells_.emplace_back(static_cast<const char*>(text), size);
    });
  }

  static void on_row(int /*terminator*/, void* self) {
    guarded(self, [](CsvParser& parser) { parser.finish_row(); });
  }

  void finish_row() {
    in_row_ = false;
    const std::size_t given = cells_.size();
    const std::size_t columns = file_.header_.size();
    while (cells_.size() > columns && cells_.back().empty()) cells_.pop_back();
    if (columns == 0) {
      file_.header_.swap(cells_);
    } else if (given == 0) {
      if (columns == 1) blank_lines_.push_back(row_line_);  // an empty cell, if more rows follow
    } else if (cells_.size() != columns) {
      const bool may_be_title = file_.rows() == 0 || columns == 1;
      refuse(std::to_string(given) + " cells, but the header has " + std::to_string(columns) +
             (may_be_title ? "; if a title stands above the header, use --skip-lines" : ""));
    } else {
      for (const std::size_t line : std::exchange(blank_lines_, {})) add_row({""}, line);
      add_row(cells_, row_line_);
    }
    cells_.clear();
  }

  void add_row(const std::vector<std::string>& cells, std::size_t line) {
    for (const std::string& cell : cells) file_.ends_.push_back(file_.text_.append(cell).size());
    file_.lines_.push_back(line);
  }

  CsvFile& file_;
  CsvOptions options_;
  csv_parser parser_{};
  std::vector<std::string> cells_;
  std::vector<std::size_t> blank_lines_;
  std::size_t line_ = 1;
  std::size_t row_line_ = 1;
  bool in_row_ = false;
  bool after_cr_ = false;
  std::exception_ptr failure_;
};

CsvFile::CsvFile(std::string path, const CsvOptions& options)
    : path_(std::move(path)), decimal_comma_(options.decimal_comma) {
  CsvParser(*this, options).read();
  columns_by_name_.resize(header_.size());
  std::iota(columns_by_name_.begin(), columns_by_name_.end(), 0);
  std::ranges::sort(columns_by_name_, {},
                    [this](std::size_t c) -> std::string_view { return header_[c]; });
}

std::string_view CsvFile::cell(std::size_t row, std::size_t column) const {
  const std::size_t index = row * header_.size() + column;
  return std::string_view(text_).substr(ends_[index], ends_[index + 1] - ends_[index]);
}

std::size_t CsvFile::column_named(std::string_view name) const {
  const auto found = std::ranges::lower_bound(
      columns_by_name_, name, {}, [this](std::size_t c) -> std::string_view { return header_[c]; });
  const auto matches = [&](auto at) {
    return at != columns_by_name_.end() && header_[*at] == name;
  };
  if (!matches(found)) {
    std::string message = path_ + " has no column " + in_quotes(name) + "; its header has";
    for (std::size_t c = 0; c < header_.size() && c < 20; ++c)
      message += " " + in_quotes(header_[c]);
    throw Refusal(header_.size() > 20 ? message + " ..." : message);
  }
  if (matches(found + 1)) throw Refusal(path_ + " has two columns named " + in_quotes(name));
  return *found;
}

void CsvFile::drop_empty_rows() {
  const std::size_t columns = header_.size();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    if (ends_[(row + 1) * columns] == ends_[row * columns]) continue;
    for (std::size_t c = 1; c <= columns; ++c) ends_[kept * columns + c] = ends_[row * columns + c];
    lines_[kept++] = lines_[row];
  }
  lines_.resize(kept);
  ends_.resize(kept * columns + 1);
}

void CsvFile::refuse(std::size_t row, std::size_t column, const std::string& problem) const {
  throw Refusal(path_ + ", line " + std::to_string(lines_[row]) + ", column " +
                in_quotes(header_[column]) + ": " + problem);
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return '"' + shown + (text.size() > longest ? "...\"" : "\"");
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return std::string(text);
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

}  // namespace cli
