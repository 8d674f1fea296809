#pragma once

// Checks for losses with a log link, whose predictions should add up to the labels.

#include <Eigen/Core>

#include "cli/job.hpp"

namespace cli {

/// The weighted sum of the predictions, over that of the labels.
double predicted_over_actual(const Eigen::MatrixXd& predictions, const Answers& answers,
                             const Shards& shards);

/// Warns if the labels grow as the offsets do, and not as their exponentials.
void check_offsets_are_logarithms(const Answers& answers, const Shards& shards);

}  // namespace cli
