#pragma once

#include <string>
#include <vector>

namespace cli {

/// Finds out before the work, not after it, that its result has nowhere to go.
void check_destination(const std::string& out, const std::vector<std::string>& inputs);

}  // namespace cli
