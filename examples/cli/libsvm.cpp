#include "cli/libsvm.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include "cli/cells.hpp"
#include "cli/lines.hpp"
#include "cli/warnings.hpp"
#include "spinney/model/forest.hpp"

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
  const bool weighted = rows.notes.header().size() > 2;
  const bool has_colon = word.find(':') != std::string_view::npos;
  const char* const advice =
      has_colon && !weighted ? "; if the row starts with label:weight, use --weighted-labels" : "";
  const auto refuse = [&](const std::string& problem) {
    throw Refusal(rows.notes.path(), number,
                  ", column " + std::to_string(word.data() - start + 1) + ": " + in_quotes(word) +
                      " " + problem + advice);
  };
  std::array<std::string, 3> notes{"", "", "1"};
  if (!has_colon || (weighted && !word.starts_with("qid:"))) {
    notes[0] = word.substr(0, word.find(':'));
    if (has_colon) notes[2] = word.substr(notes[0].size() + 1);
    if (!parse_number(notes[0], false)) refuse("is not a number, as a LibSVM label must be");
    word = take_word(line);
  }
  if (word.starts_with("qid:")) notes[1] = std::exchange(word, take_word(line)).substr(4);

  std::vector<std::pair<int, double>> entries;
  for (; !word.empty(); word = take_word(line)) {
    const std::size_t colon = word.find(':');
    if (colon == std::string_view::npos || colon + 1 == word.size()) refuse("is not index:value");
    const std::optional<long long> index = parse_whole(word.substr(0, colon));
    const std::string_view text = word.substr(colon + 1);
    const std::optional<double> value = spinney::spelling::is_listed_mark(text, rows.notes.rules())
                                            ? spinney::math::nan
                                            : parse_number(text, false);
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
    throw Refusal(
        rows.notes.path(), number,
        ": index " + std::to_string(twice->first + rows.first_index) + " is there twice" + advice);
  }
  if (entries.size() > std::numeric_limits<int>::max() - rows.values.size()) {
    throw Refusal(rows.notes.path(), number, ": over 2147483647 entries at once; use --batch-rows");
  }
  for (const auto& [feature, value] : entries) {
    rows.features.push_back(feature);
    rows.values.push_back(value);
  }
  rows.starts.push_back(static_cast<int>(rows.values.size()));
  rows.notes.add_row(std::span(notes).first(rows.notes.header().size()), number);
}

namespace {

bool is_libsvm_row(std::string_view line, LibsvmRows rows) try {
  read_libsvm_line(line, 0, rows);
  return !rows.features.empty();
} catch (const Refusal&) {
  return false;
}

}  // namespace

void read_libsvm_parts(const std::string& path, const ReadingOptions& options,
                       std::size_t part_rows, const std::function<void(LibsvmRows&)>& use) {
  std::vector<std::string> header{"label", "qid"};
  if (options.weighted_labels.value_or(false)) header.emplace_back(label_weight_column);
  const LibsvmRows empty{.notes = {path, header, {.missing_marks = options.csv.missing_marks}},
                         .first_index = options.first_index};
  LibsvmRows rows = empty;
  std::size_t skip_lines = options.csv.skip_lines;
  read_lines(path, [&](std::string_view line, std::size_t number) {
    if (number <= skip_lines && options.csv.borrows_skip_lines && is_libsvm_row(line, empty))
      skip_lines = 0;
    if (number == skip_lines) tell_of_skipped_lines(path, number, line);
    if (number > skip_lines && options.csv.lines.contains(number))
      read_libsvm_line(line, number, rows);
    if (part_rows == 0 || rows.notes.rows() < part_rows) return;
    use(rows);
    rows = empty;
  });
  use(rows);
}

int LibsvmRows::width() const { return features.empty() ? 0 : std::ranges::max(features) + 1; }

std::optional<int> feature_at(const spinney::Schema& schema, int column) {
  const std::vector<std::int32_t>& indices = schema.sparse_indices;
  if (std::cmp_greater_equal(column, schema.columns())) return {};
  if (indices.empty()) return column;
  const auto place = std::ranges::lower_bound(indices, column);
  if (*place != column) return {};
  return static_cast<int>(place - indices.begin());
}

SparseRows LibsvmRows::matrix(const spinney::Schema& schema, std::span<const int> ignored) const {
  const auto columns = static_cast<int>(schema.columns());
  const auto past = std::ranges::find_if(features, [columns](int j) { return j >= columns; });
  if (past != features.end()) {
    const auto row = std::ranges::upper_bound(starts, past - features.begin()) - starts.begin() - 1;
    throw Refusal(notes.path(), notes.line_of(row),
                  ": index " + std::to_string(*past + first_index) + " is past the model's " +
                      std::to_string(columns) +
                      " features; check --first-index, or train with --features");
  }
  SparseRows X(std::ssize(starts) - 1, std::ssize(schema.features));
  X.reserve(std::ssize(values));
  for (Eigen::Index row = 0; row < X.rows(); ++row) {
    X.startVec(row);
    for (int e = starts[row]; e < starts[row + 1]; ++e) {
      const std::optional<int> j = feature_at(schema, features[e]);
      if (j && std::ranges::count(ignored, *j) == 0) X.insertBack(row, *j) = values[e];
    }
  }
  X.finalize();
  return X;
}

}  // namespace cli
