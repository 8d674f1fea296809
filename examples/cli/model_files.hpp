#pragma once

#include <spinney/model.hpp>
#include <string>

#include "cli/model_options.hpp"

namespace cli {

/// In any of the formats.
spinney::Model load_model(const std::string& path, const ModelOptions& options);

}  // namespace cli
