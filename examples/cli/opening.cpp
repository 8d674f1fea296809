#include "cli/opening.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/cells.hpp"
#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

bool is_amount(const std::string& cell) {
  return !std::isnan(parse_number(cell, cell.find(',') != std::string::npos).value_or(NAN));
}

}  // namespace

bool Opening::starts_alike(std::string_view line, std::span<const std::string> cells) const {
  if (std::ranges::count(titles, line) > 0) return false;
  const std::set<std::string_view> own(cells.begin(), cells.end());
  const auto shared = std::ranges::count_if(header, [&](auto& name) { return own.contains(name); });
  return 2 * shared > std::ssize(header) ||
         (could_be_row(cells) && std::ranges::any_of(cells, is_amount));
}

bool Opening::could_be_row(std::span<const std::string> cells) const {
  if (cells.size() != first_row.size()) return false;
  std::size_t filled = 0;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (spinney::spelling::is_usual_mark(cells[c])) continue;
    if (is_amount(first_row[c]) && !is_amount(cells[c])) return false;
    filled += is_amount(cells[c]) ? 2 : 1;
  }
  return filled >= 2;  // a spreadsheet pads a title with empty cells
}

std::vector<std::size_t> spaced_features(const Opening& opening, const spinney::Schema& schema) {
  const std::string first_column = opening.header.empty() ? "0" : opening.header[0];
  std::vector<std::size_t> spaced;
  for (std::size_t j = 0; opening.is_spaced && j < schema.features.size(); ++j) {
    const spinney::Feature& feature = schema.features[j];
    if (!feature.categories.empty() && feature.name != first_column) spaced.push_back(j);
  }
  return spaced;
}

void warn_of_skipped_row(const std::string& path, std::size_t number, std::string_view line) {
  warn({spinney::WarningCode::unused_input,
        path + ", line " + std::to_string(number) + ": --skip-lines leaves out " + in_quotes(line) +
            ", which looks like a row; if it is one, skip fewer"});
}

}  // namespace cli
