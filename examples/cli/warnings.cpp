#include "cli/warnings.hpp"

#include <iostream>
#include <set>
#include <string>

#include "cli/flag_names.hpp"
#include "cli/refusal.hpp"

namespace cli {
namespace {

void print_once(const std::string& line) {
  static std::set<std::string> printed;
  if (printed.insert(line).second) std::cerr << line << '\n';
}

}  // namespace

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
  print_once("warning: " + with_flags(warning.message));
}

void warn(std::span<const spinney::Warning> warnings) {
  for (const spinney::Warning& warning : warnings) warn(warning);
}

void warn(const std::string& path, std::span<const spinney::Warning> warnings) {
  for (const auto& [code, message] : warnings) warn({code, (path + ": ").append(message)});
}

void tell_of_skipped_lines(const std::string& path, std::size_t count, std::string_view last) {
  print_once("Skipped " + counted(count, "line") + " of " + path + ", up to " + in_quotes(last) +
             ".");
}

}  // namespace cli
