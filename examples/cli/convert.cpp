#include <iostream>
#include <spinney/c_source.hpp>
#include <spinney/onnx.hpp>
#include <vector>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

/// Returns where the format's owner will not follow spinney.
std::vector<spinney::Warning> save_as(const spinney::Model& model,
                                      const ConvertArguments& arguments) {
  const std::string& path = arguments.out;
  if (arguments.to == "c") {
    spinney::save_c(model, path, arguments.prefix.empty() ? "spinney" : arguments.prefix);
    return spinney::c_warnings(model);
  }
  if (arguments.to == "onnx") {
    spinney::save_onnx(model, path);
    return spinney::onnx_warnings(model);
  }
  const auto format =
      arguments.to == "lightgbm" ? spinney::Format::lightgbm : spinney::Format::spinney;
  model.save(path, format);
  return model.conversion_warnings(format);
}

}  // namespace

void convert(const ConvertArguments& arguments) {
  if (!arguments.prefix.empty() && arguments.to != "c") throw Refusal("--prefix is for --to c");
  check_destination(arguments.out, {arguments.model});
  const spinney::Model model =
      open_model(arguments.model, arguments.model_options, arguments.rounds);
  const std::vector<spinney::Warning> caveats = save_as(model, arguments);
  warn(model.warnings());
  warn(caveats);
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
