#pragma once

// Opt-in, since it needs protozero: writes a model as ONNX, for other runtimes to serve.
//
// The graph's one input, `features`, is the matrix that `Model::predict` takes, in doubles. Its
// outputs are `predictions` and `raw_scores`. docs/formats.md lists the metadata.

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "spinney/io/caveats.hpp"
#include "spinney/io/onnx/write.hpp"
#include "spinney/model.hpp"

namespace spinney {

/// Throws if they would be over ONNX's limit of 2 GiB.
inline std::vector<std::byte> onnx_bytes(const Model& model) {
  const std::string file = detail::onnx::write(model.forest(), model.output_names());
  const auto bytes = std::as_bytes(std::span(file));
  return {bytes.begin(), bytes.end()};
}

/// If this fails, a file that was there stays whole.
inline void save_onnx(const Model& model, const std::filesystem::path& path) {
  save_file(path, detail::onnx::write(model.forest(), model.output_names()));
}

/// What spinney does around the model that the graph's caller must do instead.
inline std::vector<Warning> onnx_warnings(const Model& model) {
  return detail::dense_input_caveats(model.forest(), "ONNX");
}

}  // namespace spinney
