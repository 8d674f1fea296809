#include <iostream>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"

namespace cli {

void convert(const ConvertArguments& arguments) {
  check_destination(arguments.out, {arguments.model});
  spinney::Model model = load_model(arguments.model, arguments.model_options);
  if (arguments.rounds) model = model.first_rounds(*arguments.rounds);
  const bool to_lightgbm = arguments.to == "lightgbm";
  model.save(arguments.out, to_lightgbm ? spinney::Format::lightgbm : spinney::Format::spinney);
  std::cerr << "Saved " << arguments.out << ".\n";
  if (to_lightgbm && model.forest().absent_is_missing) {
    std::cerr << "LightGBM reads an absent sparse entry as 0, so give it NaN for one.\n";
  }
}

}  // namespace cli
