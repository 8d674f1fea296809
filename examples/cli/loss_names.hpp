#pragma once

// The losses and metrics, by the names that flags give them.

#include <cstddef>
#include <optional>
#include <spinney/loss/any_loss.hpp>
#include <spinney/tree/forest.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"

namespace cli {

/// The program's name for a loss, from that or from a name that a model or another library gives.
std::optional<std::string> known_loss(const std::string& name);

/// With the name in the program's words, and set if a parameter's flag or the model implies one.
LossArguments completed(LossArguments arguments, const spinney::Forest* start);

bool has_classes(const std::string& loss);

spinney::AnyLoss make_loss(const LossArguments& arguments, std::size_t classes);

spinney::Metric make_metric(const std::string& name, const LossArguments& arguments);

}  // namespace cli
