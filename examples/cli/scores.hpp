#pragma once

#include <Eigen/Core>
#include <spinney/model.hpp>
#include <string>
#include <vector>

#include "cli/data_file.hpp"

namespace cli {

/// The raw scores of a file's rows, with `offsets` added if there are any.
Eigen::MatrixXd score_file(const spinney::Model& model, const DataFile& file,
                           const std::vector<std::string>& ignored, const Eigen::MatrixXd& offsets,
                           int threads);

}  // namespace cli
