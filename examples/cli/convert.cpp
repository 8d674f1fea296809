#include <iostream>
#include <spinney/onnx.hpp>
#include <vector>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

/// Returns where the format's owner will not follow spinney.
std::vector<spinney::Warning> save_as(const spinney::Model& model, const std::string& format_name,
                                      const std::string& path) {
  if (format_name == "onnx") {
    spinney::save_onnx(model, path);
    return spinney::onnx_warnings(model);
  }
  const auto format =
      format_name == "lightgbm" ? spinney::Format::lightgbm : spinney::Format::spinney;
  model.save(path, format);
  return model.conversion_warnings(format);
}

}  // namespace

void convert(const ConvertArguments& arguments) {
  check_destination(arguments.out, {arguments.model});
  const spinney::Model model =
      open_model(arguments.model, arguments.model_options, arguments.rounds);
  const std::vector<spinney::Warning> caveats = save_as(model, arguments.to, arguments.out);
  warn(model.warnings());
  warn(caveats);
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
