#pragma once

#include <span>
#include <spinney/base/warning.hpp>
#include <string>
#include <string_view>

namespace cli {

/// A message, with flags in the place of the library's options.
std::string with_flags(std::string text);

/// Prints on standard error, with flags. A warning that has been printed is not printed again.
void warn(const spinney::Warning& warning);
void warn(std::span<const spinney::Warning> warnings);

/// The same, for warnings about a file.
void warn(const std::string& path, std::span<const spinney::Warning> warnings);

/// Shows the last line that --skip-lines leaves out, so that a row is not lost in silence.
void tell_of_skipped_lines(const std::string& path, std::size_t count, std::string_view last);

}  // namespace cli
