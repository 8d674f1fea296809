// From a file's lines to rows of cells, with libcsv.

#include <csv.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <optional>
#include <set>
#include <utility>

#include "cli/cells.hpp"
#include "cli/csv.hpp"
#include "cli/lines.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

/// Feeds libcsv a line at a time, so that every error can name its line.
class CsvParser {
 public:
  CsvParser(std::string path, CsvOptions options)
      : path_(std::move(path)), options_(std::move(options)) {
    csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser() { csv_free(&parser_); }

  void read(std::size_t part_rows, const std::function<void(CsvFile&)>& use) {
    read_lines(path_, [&](std::string_view line, std::size_t number) {
      if (number <= options_.skip_lines && skip(line, number)) return;
      if (!std::exchange(in_row_, true)) {
        row_line_ = number;
        if (!file_) csv_set_delim(&parser_, delimiter_of(line));
      }
      if (opening_.columns == 0) opening_line_ = line;
      if (options_.aligned) {
        feed(untabbed(line));
      } else {
        options_.keeps_spaces && (file_ || !options_.has_header) ? feed_with_spaces(line)
                                                                 : feed(line);
      }
      feed("\n");
      if (part_rows == 0 || !file_ || file_->rows() < part_rows) return;
      use(*file_);
      file_->clear_rows();
    });
    if (csv_fini(&parser_, on_cell, on_row, this) != 0) refuse("a quote is never closed");
    if (!file_) throw Refusal(path_ + " is empty");
    use(*file_);
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Refusal(path_, row_line_, ": " + problem);
  }

  static std::string untabbed(std::string_view line) {
    std::string text(line);
    std::ranges::replace(text, '\t', ' ');
    return text;
  }

  [[nodiscard]] std::vector<std::string> cells_of(std::string_view line) const {
    if (!options_.aligned) return split_cells(line, delimiter_of(line));
    std::vector<std::string> cells = split_cells(untabbed(line), ' ');
    std::erase(cells, "");
    return cells;
  }

  /// Whether the line is like the main file's header or, if that has none, like its rows.
  [[nodiscard]] bool starts_table(std::string_view line, const Opening& main) const {
    if (std::ranges::count(main.titles, line) > 0) return false;
    const std::vector<std::string> cells = cells_of(line);
    const auto is_number = [&](const std::string& cell) {
      return std::isfinite(parse_number(cell, options_.decimal_comma).value_or(NAN));
    };
    if (cells.size() == main.columns && !options_.has_header &&
        std::ranges::any_of(cells, is_number))
      return true;
    const std::set<std::string_view> own(cells.begin(), cells.end());
    return 2 * std::ranges::count_if(main.header, [&](auto& name) { return own.contains(name); }) >
           std::ssize(main.header);
  }

  /// False, from here on, if the table starts on this line.
  bool skip(std::string_view line, std::size_t number) {
    if (options_.borrows_skip_lines && starts_table(line, *options_.main_opening)) {
      options_.skip_lines = 0;
      return false;
    }
    if (number == options_.skip_lines) tell_of_skipped_lines(path_, number, line);
    constexpr std::size_t most_titles = 1000;
    if (opening_.titles.size() < most_titles) opening_.titles.emplace_back(line);
    return true;
  }

  /// Feeds a cell at a time, since the spaces around quotes must still be dropped.
  void feed_with_spaces(std::string_view line) {
    do {
      const std::size_t end = line.find(static_cast<char>(csv_get_delim(&parser_)));
      const std::string_view cell = line.substr(0, std::min(end, line.size() - 1) + 1);
      const bool has_quote = cell.find('"') != std::string_view::npos;
      csv_set_space_func(
          &parser_, has_quote ? nullptr : +[](unsigned char) { return 0; });
      feed(cell);
      line.remove_prefix(cell.size());
    } while (!line.empty());
  }

  void feed(std::string_view text) {
    const bool parsed =
        csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
    if (failure_) std::rethrow_exception(failure_);
    if (!parsed) refuse("a quote is out of place; inside a quoted cell, write it twice");
    if (csv_get_buffer_size(&parser_) > CsvFile::max_cell_bytes) {
      refuse("a cell is over the limit of 1 MiB; is a quote left open?");
    }
  }

  [[nodiscard]] char delimiter_of(std::string_view header) const {
    if (options_.aligned) return ' ';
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
      const bool is_bare_gap = text == nullptr;
      if (is_bare_gap && parser.options_.aligned) return;
      if (parser.cells_.size() == CsvFile::max_columns)
        parser.refuse("over the limit of 1048576 columns");
      parser.cells_.emplace_back(is_bare_gap ? "" : static_cast<const char*>(text), size);
    });
  }

  static void on_row(int /*terminator*/, void* self) {
    guarded(self, [](CsvParser& parser) { parser.finish_row(); });
  }

  void finish_row() {
    in_row_ = false;
    const std::size_t columns = file_ ? file_->header().size() : 0;
    const auto ends_blank = [this] { return spinney::spelling::trimmed(cells_.back()).empty(); };
    if (options_.keeps_spaces && columns != 1 && cells_.size() == 1 && ends_blank()) cells_.clear();
    const std::size_t given = cells_.size();
    while (cells_.size() > columns && ends_blank() && (file_ || options_.has_header)) {
      cells_.pop_back();
    }
    if (!file_) {
      if (!cells_.empty()) start_file();
    } else if (given == 0) {
      if (columns == 1) blank_lines_.push_back(row_line_);  // an empty cell, if more rows follow
    } else if (cells_.size() != columns) {
      const bool may_be_title = !has_rows_ || columns == 1 || options_.delimiter == ' ';
      refuse(std::to_string(given) + " cells, but the " +
             (options_.has_header ? "header" : "first row") + " has " + std::to_string(columns) +
             (may_be_title ? advice_on_layout(options_) : ""));
    } else {
      for (const std::size_t line : std::exchange(blank_lines_, {})) {
        keep(std::array{std::string()}, line);
      }
      keep(cells_, row_line_);
      has_rows_ = true;
    }
    cells_.clear();
  }

  void keep(std::span<const std::string> cells, std::size_t line) {
    if (opening_.columns == 0) finish_opening(cells);
    if (options_.lines.contains(line)) file_->add_row(cells, line);
  }

  void finish_opening(std::span<const std::string> first_row) {
    opening_.columns = first_row.size();
    const std::string gap{static_cast<char>(csv_get_delim(&parser_)), ' '};
    std::string spaced = first_row[0];
    for (const std::string& cell : first_row.subspan(1)) spaced += gap + cell;
    opening_.is_spaced = !options_.aligned && opening_line_.starts_with(spaced);
    file_->set_opening(opening_);
  }

  void start_file() {
    std::vector<std::string> header = cells_;
    if (options_.has_header) {
      opening_.header = header;
    } else if (options_.main_opening && options_.main_opening->header.size() == header.size()) {
      header = options_.main_opening->header;
    } else {
      for (std::size_t c = 0; c < header.size(); ++c) header[c] = std::to_string(c);
    }
    file_.emplace(path_, std::move(header), options_);
    if (!options_.has_header) keep(cells_, row_line_);
  }

  std::string path_;
  CsvOptions options_;
  csv_parser parser_{};
  Opening opening_;
  std::string opening_line_;  // of the first row, once that has come
  std::optional<CsvFile> file_;
  std::vector<std::string> cells_;
  std::vector<std::size_t> blank_lines_;
  std::size_t row_line_ = 1;
  bool in_row_ = false;
  bool has_rows_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void read_csv_parts(const std::string& path, const CsvOptions& options, std::size_t part_rows,
                    const std::function<void(CsvFile&)>& use) {
  CsvParser(path, options).read(part_rows, use);
}

std::vector<std::string> split_cells(std::string_view line, char delimiter) {
  std::vector<std::string> cells;
  const auto on_cell = [](void* text, std::size_t size, void* list) noexcept {
    static_cast<decltype(cells)*>(list)->emplace_back(static_cast<const char*>(text), size);
  };
  csv_parser parser{};
  csv_init(&parser, 0);
  csv_set_delim(&parser, delimiter);
  csv_parse(&parser, line.data(), line.size(), on_cell, nullptr, &cells);
  csv_fini(&parser, on_cell, nullptr, &cells);
  csv_free(&parser);
  return cells;
}

std::vector<std::string> split_lists(std::span<const std::string> lists,
                                     const std::function<bool(const std::string&)>& is_whole) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    if (list.find(',') == std::string::npos || is_whole(list)) {
      items.push_back(list);
      continue;
    }
    for (std::string& item : split_cells(list, ',')) items.push_back(std::move(item));
  }
  return items;
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return std::string(text);
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

}  // namespace cli
