#pragma once

#include <Eigen/Core>

#include "cli/commands.hpp"
#include "cli/csv.hpp"

namespace cli {

/// Rows x 2: the bounds on each row's time. They come from its label and its event, or else from
/// two labels, of which the upper may be missing or infinite.
Eigen::MatrixXd read_time_bounds(const CsvFile& notes, const LearnArguments& arguments);

}  // namespace cli
