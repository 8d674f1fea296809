#pragma once

// Writes a model as one C99 file, which gives the bits of `Model::predict` with no library, heap or
// operating system. The file's first lines are its manual, and its names begin with `prefix`.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/c/write.hpp"
#include "spinney/io/caveats.hpp"
#include "spinney/model.hpp"

namespace spinney {

inline std::string c_source(const Model& model, std::string_view prefix = "spinney") {
  return detail::c::write(model.forest(), model.output_names(), prefix);
}

/// If this fails, a file that was there stays whole.
inline void save_c(const Model& model, const std::filesystem::path& path,
                   std::string_view prefix = "spinney") {
  save_file(path, c_source(model, prefix));
}

/// What spinney does around the model that the file's caller must do instead.
inline std::vector<Warning> c_warnings(const Model& model) {
  return detail::dense_input_caveats(model.forest(), "the C file");
}

}  // namespace spinney
