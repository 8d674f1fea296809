#pragma once

#include <span>
#include <spinney/base/warning.hpp>

namespace cli {

/// Prints on standard error, with flags in the place of the library's options. A warning that has
/// been printed is not printed again.
void warn(const spinney::Warning& warning);
void warn(std::span<const spinney::Warning> warnings);

}  // namespace cli
