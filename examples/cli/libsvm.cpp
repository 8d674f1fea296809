#include "cli/libsvm.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include "cli/cells.hpp"
#include "cli/lines.hpp"
#include "spinney/forest/forest.hpp"

namespace cli {
namespace {

std::optional<long long> parse_whole(std::string_view text) {
  long long number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return number;
}

/// Empty at the end of the line.
std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(word.size());
  return word;
}

}  // namespace

void read_libsvm_line(std::string_view line, std::size_t number, LibsvmRows& rows) {
  const char* const start = line.data();
  line = line.substr(0, line.find('#'));
  std::string_view word = take_word(line);
  if (word.empty()) return;
  const auto refuse = [&](const std::string& problem) {
    throw Refusal(rows.notes.path(), number,
                  ", column " + std::to_string(word.data() - start + 1) + ": " + in_quotes(word) +
                      " " + problem);
  };
  std::array<std::string, 2> notes;
  if (word.find(':') == std::string_view::npos) {
    if (!parse_number(word, false)) refuse("is not a number, as a LibSVM label must be");
    notes[0] = std::exchange(word, take_word(line));
  }
  if (word.starts_with("qid:")) notes[1] = std::exchange(word, take_word(line)).substr(4);

  std::vector<std::pair<int, double>> entries;
  for (; !word.empty(); word = take_word(line)) {
    const std::size_t colon = word.find(':');
    if (colon == std::string_view::npos || colon + 1 == word.size()) refuse("is not index:value");
    const std::optional<long long> index = parse_whole(word.substr(0, colon));
    const std::optional<double> value = parse_number(word.substr(colon + 1), false);
    if (!index || *index < rows.first_index) {
      refuse("needs a whole index from " + std::to_string(rows.first_index));
    }
    if (std::cmp_greater_equal(*index - rows.first_index, spinney::max_features)) {
      refuse("is over the limit of 16777216 features");
    }
    if (!value) refuse("has a value that is not a number");
    entries.emplace_back(static_cast<int>(*index - rows.first_index), *value);
  }
  std::ranges::sort(entries, {}, &std::pair<int, double>::first);
  const auto twice = std::ranges::adjacent_find(entries, {}, &std::pair<int, double>::first);
  if (twice != entries.end()) {
    throw Refusal(rows.notes.path(), number,
                  ": index " + std::to_string(twice->first + rows.first_index) + " is there twice");
  }
  if (entries.size() > std::numeric_limits<int>::max() - rows.values.size()) {
    throw Refusal(rows.notes.path(), number, ": over 2147483647 entries at once; use --batch-rows");
  }
  for (const auto& [feature, value] : entries) {
    rows.features.push_back(feature);
    rows.values.push_back(value);
  }
  rows.starts.push_back(static_cast<int>(rows.values.size()));
  rows.notes.add_row(notes, number);
}

void read_libsvm_parts(const std::string& path, const CsvOptions& options, int first_index,
                       std::size_t part_rows, const std::function<void(LibsvmRows&)>& use) {
  const LibsvmRows empty{.notes = {path, {"label", "qid"}, {}}, .first_index = first_index};
  LibsvmRows rows = empty;
  read_lines(path, [&](std::string_view line, std::size_t number) {
    if (number > options.skip_lines && options.lines.contains(number))
      read_libsvm_line(line, number, rows);
    if (part_rows == 0 || rows.notes.rows() < part_rows) return;
    use(rows);
    rows = empty;
  });
  use(rows);
}

int LibsvmRows::width() const { return features.empty() ? 0 : std::ranges::max(features) + 1; }

SparseRows LibsvmRows::matrix(int columns, std::span<const int> ignored) const {
  const auto past = std::ranges::find_if(features, [columns](int j) { return j >= columns; });
  if (past != features.end()) {
    const auto row = std::ranges::upper_bound(starts, past - features.begin()) - starts.begin() - 1;
    throw Refusal(notes.path(), notes.line_of(row),
                  ": index " + std::to_string(*past + first_index) + " is past the model's " +
                      std::to_string(columns) +
                      " features; check --first-index, or train with --features");
  }
  SparseRows X = Eigen::Map<const SparseRows>(std::ssize(starts) - 1, columns, std::ssize(values),
                                              starts.data(), features.data(), values.data());
  X.prune([&](Eigen::Index, Eigen::Index j, double) {
    return std::ranges::find(ignored, j) == ignored.end();
  });
  return X;
}

}  // namespace cli
