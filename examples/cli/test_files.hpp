#pragma once

// The files that `train` scores its model on.

#include <vector>

#include "cli/job.hpp"

namespace cli {

std::vector<LabelledFile> open_tests(const Job& job, const TrainArguments& arguments);

/// Adds each test file's figures. With a log link, `training` is the file whose totals come first.
void add_scores(const Job& job, const spinney::Model& model, const LabelledFile* training,
                const std::vector<LabelledFile>& tests, Summary& summary,
                const std::string& first_title = "test");

}  // namespace cli
