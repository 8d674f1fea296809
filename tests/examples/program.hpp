#pragma once

#include <cstdlib>
#include <string>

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

}  // namespace test
