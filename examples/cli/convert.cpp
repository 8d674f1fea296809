#include <iostream>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/warnings.hpp"

namespace cli {

void convert(const ConvertArguments& arguments) {
  check_destination(arguments.out, {arguments.model});
  const spinney::Model model =
      open_model(arguments.model, arguments.model_options, arguments.rounds);
  const auto format =
      arguments.to == "lightgbm" ? spinney::Format::lightgbm : spinney::Format::spinney;
  model.save(arguments.out, format);
  warn(model.warnings());
  warn(model.conversion_warnings(format));
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
