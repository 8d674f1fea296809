#include "cli/csv.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "cli/cells.hpp"

namespace cli {

CsvFile::CsvFile(const std::string& path, const CsvOptions& options) {
  read_csv_parts(path, options, 0, [this](CsvFile& whole) { *this = std::move(whole); });
}

CsvFile::CsvFile(std::string path, std::vector<std::string> header, CsvOptions options)
    : path_(std::move(path)), options_(std::move(options)), header_(std::move(header)) {
  columns_by_name_.resize(header_.size());
  std::iota(columns_by_name_.begin(), columns_by_name_.end(), 0);
  std::ranges::sort(columns_by_name_, {},
                    [this](std::size_t c) -> std::string_view { return header_[c]; });
}

std::string_view CsvFile::cell(std::size_t row, std::size_t column) const {
  const std::size_t index = row * header_.size() + column;
  return std::string_view(text_).substr(ends_[index], ends_[index + 1] - ends_[index]);
}

std::span<const std::size_t> CsvFile::columns_named(std::string_view name) const {
  const auto name_of = [this](std::size_t c) -> std::string_view { return header_[c]; };
  return {std::ranges::lower_bound(columns_by_name_, name, {}, name_of),
          std::ranges::upper_bound(columns_by_name_, name, {}, name_of)};
}

bool CsvFile::has_column(std::string_view name) const { return !columns_named(name).empty(); }

std::size_t CsvFile::column_named(std::string_view name) const {
  const std::span<const std::size_t> found = columns_named(name);
  if (found.size() == 1) return found[0];
  if (found.size() > 1) throw Refusal(path_ + " has two columns named " + in_quotes(name));
  std::string message = path_ + " has no column " + in_quotes(name) + "; its header has";
  for (std::size_t c = 0; c < header_.size() && c < 20; ++c) message += " " + in_quotes(header_[c]);
  if (header_.size() > 20) message += " ...";
  const auto is_alike = [name](const std::string& own) {
    return std::ranges::equal(own, name, [](unsigned char a, unsigned char b) {
      return std::tolower(a) == std::tolower(b);
    });
  };
  if (const auto alike = std::ranges::find_if(header_, is_alike); alike != header_.end()) {
    message += "; letter case counts, and it has " + in_quotes(*alike);
  } else if (header_.size() == 1 && header_[0].find(':') != std::string::npos) {
    message += "; if it is a LibSVM file, use --format libsvm";
  } else if (header_.size() == 1) {
    message += advice_on_layout(options_);
  }
  throw Refusal(message);
}

void CsvFile::check_has_header() const {
  std::size_t named = 0;
  bool counts_up = true;  // as pandas names columns
  for (const std::string& name : header_) {
    if (name.empty()) continue;
    if (!parse_number(name, decimal_comma())) return;
    counts_up = counts_up && name == std::to_string(named++);
  }
  if (!counts_up) throw Refusal(path_ + " starts with numbers; it needs a header, or --no-header");
}

void CsvFile::add_row(std::span<const std::string> cells, std::size_t line) {
  for (const std::string& cell : cells) ends_.push_back(text_.append(cell).size());
  lines_.push_back(line);
}

void CsvFile::clear_rows() {
  text_.clear();
  ends_.assign(1, 0);
  lines_.clear();
}

bool CsvFile::is_empty(std::size_t row) const {
  return ends_[(row + 1) * header_.size()] == ends_[row * header_.size()];
}

void CsvFile::drop_empty_rows() {
  const std::size_t columns = header_.size();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < rows(); ++row) {
    if (is_empty(row)) continue;
    for (std::size_t c = 1; c <= columns; ++c) ends_[kept * columns + c] = ends_[row * columns + c];
    lines_[kept++] = lines_[row];
  }
  lines_.resize(kept);
  ends_.resize(kept * columns + 1);
}

void CsvFile::refuse(std::size_t row, std::size_t column, const std::string& problem) const {
  throw Refusal(path_, lines_[row], ", column " + in_quotes(header_[column]) + ": " + problem);
}

std::string advice_on_layout(const CsvOptions& options) {
  return std::string(
             "; if other lines stand above the table, use --skip-lines, with --no-header if it has "
             "no header, as in an ARFF file") +
         (options.aligned ? ""
                          : "; if runs of spaces set its cells apart, use --aligned; if another "
                            "character does, use --delimiter");
}

}  // namespace cli
