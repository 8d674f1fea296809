#pragma once

#include <span>
#include <spinney/base/warning.hpp>
#include <string>

namespace cli {

/// A message, with flags in the place of the library's options.
std::string with_flags(std::string text);

/// Prints on standard error, with flags. A warning that has been printed is not printed again.
void warn(const spinney::Warning& warning);
void warn(std::span<const spinney::Warning> warnings);

}  // namespace cli
