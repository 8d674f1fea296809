#pragma once

#include "cli/job.hpp"

namespace cli {

inline Eigen::MatrixXd read_time_bounds(const CsvFile& notes, const LearnArguments& arguments) {
  return spinney::read_time_bounds(labels_in(notes, arguments));
}

}  // namespace cli
