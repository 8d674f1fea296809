#include "cli/warnings.hpp"

#include <iostream>
#include <set>
#include <string>

#include "cli/flag_names.hpp"

namespace cli {

std::string with_flags(std::string text) {
  for (std::size_t open = 0; (open = text.find('`', open)) != std::string::npos; ++open) {
    const std::size_t close =
        text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.", open + 1);
    if (close == std::string::npos || text[close] != '`') continue;
    text.replace(open, close + 1 - open, flag_for(text.substr(open + 1, close - open - 1)));
  }
  return text;
}

void warn(const spinney::Warning& warning) {
  static std::set<std::string> printed;
  if (!printed.insert(warning.message).second) return;
  std::cerr << "warning: " << with_flags(warning.message) << '\n';
}

void warn(std::span<const spinney::Warning> warnings) {
  for (const spinney::Warning& warning : warnings) warn(warning);
}

}  // namespace cli
