#pragma once

#include <spinney/model.hpp>
#include <string>
#include <vector>

#include "cli/model_options.hpp"

namespace cli {

/// In any of the formats.
spinney::Model load_model(const std::string& path, const ModelOptions& options);

/// Finds out before the work, not after it, that its result has nowhere to go.
void check_destination(const std::string& out, const std::vector<std::string>& inputs);

}  // namespace cli
