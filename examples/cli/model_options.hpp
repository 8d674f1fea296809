#pragma once

#include <spinney/model.hpp>

namespace cli {

/// What the user says of an imported model that its file does not.
struct ModelOptions : spinney::CategoryLabelOptions {};

}  // namespace cli
