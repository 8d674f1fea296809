#include "cli/survival.hpp"

#include <spinney/table/survival_labels.hpp>
#include <vector>

#include "cli/cells.hpp"
#include "cli/columns.hpp"

namespace cli {

Eigen::MatrixXd read_time_bounds(const CsvFile& notes, const LearnArguments& arguments) {
  const std::vector<double> times = read_labels(notes, notes.column_named(arguments.labels[0]), {});
  if (!arguments.event.empty()) {
    const std::size_t column = notes.column_named(arguments.event);
    std::vector<double> events(times.size());
    for (std::size_t row = 0; row < events.size(); ++row) {
      const std::string_view cell = notes.cell(row, column);
      events[row] = spinney::spelling::quantity(cell, notes.decimal_comma()).value_or(-1);
      if (events[row] == 0 || events[row] == 1) continue;
      notes.refuse(
          row, column,
          "the event must be 1 where it was seen and 0 where not, but is " + in_quotes(cell));
    }
    return spinney::survival_labels(times, events);
  }
  const std::size_t column = notes.column_named(arguments.labels[1]);
  Eigen::MatrixXd bounds(times.size(), 2);
  for (Eigen::Index row = 0; row < bounds.rows(); ++row) {
    const std::string_view cell = notes.cell(row, column);
    const std::optional<double> upper = spinney::spelling::is_missing(cell, notes.rules())
                                            ? spinney::math::infinity
                                            : parse_number(cell, notes.decimal_comma());
    if (!upper) refuse_text(notes, row, column, "");
    bounds.row(row) << times[row], *upper;
  }
  return bounds;
}

}  // namespace cli
