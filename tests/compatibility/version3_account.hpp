#pragma once

// What a model of format version 3 predicts, as text, and a checksum of all that it holds.

#include <spinney/io/checksum.hpp>
#include <sstream>
#include <string>

#include "version2_account.hpp"

namespace version3 {

inline std::string account(const spinney::Model& model) {
  const spinney::Forest& forest = model.forest();
  std::string text =
      version1::numbers("checksum", spinney::detail::crc32(version2::account(model)));
  text += version1::numbers("floor", forest.floor.has_value(), forest.floor.value_or(0));
  text += version1::numbers("class threshold", forest.class_threshold);
  std::istringstream lines(version1::predictions(model));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("reaches")) text += line + '\n';
  }
  return text;
}

}  // namespace version3
