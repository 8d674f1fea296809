#pragma once

// Tells titles from rows, so that --skip-lines loses no data in silence.

#include <cstddef>
#include <span>
#include <spinney/table/schema.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// How a file starts.
struct Opening {
  /// The first of the lines that were skipped.
  std::vector<std::string> titles = {};
  /// Empty if it has none.
  std::vector<std::string> header = {};
  std::vector<std::string> first_row = {};
  /// Whether that row has a space after each delimiter.
  bool is_spaced = false;

  /// Whether a line of another file, with these cells, starts a table like this one.
  [[nodiscard]] bool starts_alike(std::string_view line, std::span<const std::string> cells) const;

  /// Whether the cells are as many as the first row's, and have no text where that has numbers.
  [[nodiscard]] bool could_be_row(std::span<const std::string> cells) const;
};

/// The features with labels whose cells have a space before them.
std::vector<std::size_t> spaced_features(const Opening& opening, const spinney::Schema& schema);

void warn_of_skipped_row(const std::string& path, std::size_t number, std::string_view line);

}  // namespace cli
