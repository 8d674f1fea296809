#pragma once

#include <cmath>
#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/files.hpp"

namespace test {

struct Outcome {
  bool succeeded;
  std::string out;
  std::string errors;
};

/// Runs the spinney program in `folder`, where $DATA is the examples' data.
inline Outcome run_program(const TemporaryFolder& folder, const std::string& arguments) {
  const std::string command =
      "cd '" + folder / "" +
      "' && DATA='" SPINNEY_EXAMPLE_DATA "' && '" SPINNEY_PROGRAM "' >out 2>errors " + arguments;
  const bool succeeded = std::system(command.c_str()) == 0;
  return {succeeded, read_file(folder / "out"), read_file(folder / "errors")};
}

/// A header, unless it is empty, and then `row(i)` for each i from 0.
inline std::string rows_of(const std::string& header, int count,
                           const std::function<std::string(int)>& row) {
  std::string text = header.empty() ? "" : header + '\n';
  for (int i = 0; i < count; ++i) text += row(i) + '\n';
  return text;
}

/// A folder in which to run the program.
struct Desk : TemporaryFolder {
  /// Standard error and then standard output, of a command that must succeed or else must fail.
  std::string said(const std::string& arguments, bool succeeds = true) const {
    const Outcome outcome = run_program(*this, arguments);
    INFO(arguments << '\n' << outcome.errors);
    REQUIRE(outcome.succeeded == succeeds);
    return outcome.errors + outcome.out;
  }

  nlohmann::json json(const std::string& arguments) const {
    said(arguments + " --json");
    return nlohmann::json::parse(read_file(*this / "out"));
  }

  /// Trains the model m on these rows, which go in t.csv, to predict y.
  std::string train(const std::string& rows, const std::string& flags = "--loss l2") const {
    write("t.csv", rows);
    return said("train t.csv --label y --out m " + flags);
  }

  /// Checks the first column that `arguments` print, to within 0.01. Returns all that they say.
  std::string prints(const std::string& arguments, const std::vector<double>& expected) const {
    std::string all = said(arguments);
    std::istringstream out(read_file(*this / "out"));
    INFO(arguments << '\n' << all);
    std::string line;
    std::getline(out, line);
    for (const double value : expected) {
      REQUIRE(std::getline(out, line));
      CHECK(std::abs(std::stod(line) - value) < 0.01);
    }
    return all;
  }

  std::string predicts(const std::string& rows, const std::vector<double>& expected,
                       const std::string& flags = "") const {
    write("new.csv", rows);
    return prints("predict m new.csv " + flags, expected);
  }
};

inline void check_no_warning(const std::string& said) {
  INFO(said);
  CHECK(said.find("warning") == std::string::npos);
}

}  // namespace test
