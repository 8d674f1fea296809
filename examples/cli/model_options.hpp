#pragma once

#include <string>
#include <vector>

namespace cli {

/// What the user says of an imported model that its file does not.
struct ModelOptions {
  /// The columns that its lists of pandas categories belong to.
  std::vector<std::string> category_columns = {};
  /// Whether the files hold those columns' codes, not their labels.
  bool codes = false;
};

}  // namespace cli
