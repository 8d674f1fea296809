#pragma once

#include <clocale>
#include <cstdlib>
#include <locale>
#include <string>

#include "support/files.hpp"

namespace test {

struct GermanNumbers : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

/// Builds a C locale with a decimal comma, since few machines have one, and switches to it.
inline bool use_decimal_comma_locale() {
  const TemporaryFolder folder;
  folder.write(
      "source",
      "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  const std::string command =
      "localedef -c -i '" + folder / "source" + "' '" + folder / "comma" + "' 2>/dev/null";
  if (std::system(command.c_str()) < 0) return false;  // it warns of the categories left out
  setenv("LOCPATH", (folder / "").c_str(), 1);
  return std::setlocale(LC_NUMERIC, "comma") != nullptr && *std::localeconv()->decimal_point == ',';
}

}  // namespace test
