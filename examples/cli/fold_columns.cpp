#include "cli/fold_columns.hpp"

#include <cmath>
#include <spinney/table/feature_reader.hpp>
#include <spinney/table/labels.hpp>

#include "cli/columns.hpp"

namespace cli {

std::vector<double> read_fold_groups(const CsvFile& notes, const std::string& name) {
  const std::size_t column = notes.column_named(name);
  std::vector<std::string> ids(notes.rows());
  for (std::size_t row = 0; row < ids.size(); ++row) ids[row] = read_id(notes, row, column);
  const std::vector<std::string> labels = distinct_labels(ids, notes.rules());
  const spinney::LabelIndex index(labels, notes.rules());
  std::vector<double> groups(ids.size());
  for (std::size_t row = 0; row < ids.size(); ++row)
    groups[row] = static_cast<double>(*index.find(ids[row]));
  return groups;
}

std::vector<double> read_fold_times(const CsvFile& notes, const std::string& name) {
  using spinney::Notation;
  const std::size_t column = notes.column_named(name);
  spinney::Feature feature;
  for (const Notation notation : {Notation::date, Notation::time}) {
    if (spinney::spelling::seconds(notes.cell(0, column), notation)) feature.notation = notation;
  }
  const spinney::FeatureReader reader(feature, notes.rules());
  std::vector<double> times(notes.rows());
  for (std::size_t row = 0; row < times.size(); ++row) {
    const std::string_view cell = notes.cell(row, column);
    const auto [kind, value] = reader.read(cell);
    if (kind != spinney::Reading::Kind::value || !std::isfinite(value)) {
      notes.refuse(
          row, column,
          "--fold-time needs all numbers, all ISO 8601 dates or all times, not " + in_quotes(cell));
    }
    times[row] = value;
  }
  return times;
}

}  // namespace cli
