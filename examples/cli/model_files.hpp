#pragma once

#include <optional>
#include <spinney/model.hpp>
#include <string>

#include "cli/model_options.hpp"

namespace cli {

/// In any of the formats; with `rounds`, only the first ones.
spinney::Model open_model(const std::string& path, const ModelOptions& options,
                          std::optional<int> rounds = {});

/// The same, to score rows with. It prints the model's warnings, and refuses one that would take
/// labels for codes.
spinney::Model load_model(const std::string& path, const ModelOptions& options,
                          std::optional<int> rounds = {});

}  // namespace cli
