#pragma once

#include <string>
#include <vector>

namespace cli {

/// Finds out before the work, not after it, that its result has nowhere to go.
void check_destination(const std::string& out, const std::vector<std::string>& inputs);

/// The same for a second file that `flag` may name, which must not be `out` either.
void check_beside_out(const std::string& flag, const std::string& path, const std::string& out,
                      const std::vector<std::string>& inputs);

}  // namespace cli
