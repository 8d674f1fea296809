#include "cli/model_files.hpp"

#include <spinney/any_model.hpp>

#include "cli/bytes.hpp"
#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

spinney::Model model_from_standard_input() {
  std::string bytes;
  read_bytes(std::string(standard_input), [&](std::string_view part) { bytes += part; });
  return spinney::load_any_model(std::as_bytes(std::span(bytes)));
}

}  // namespace

spinney::Model open_model(const std::string& path, const ModelOptions& options,
                          std::optional<int> rounds) {
  spinney::Model model =
      path == standard_input ? model_from_standard_input() : spinney::load_any_model(path);
  if (model.forest().interval && rounds && *rounds < model.rounds()) {
    warn({spinney::WarningCode::unused_model_note, "the interval was calibrated for all " +
                                                       counted(model.rounds(), "round") +
                                                       ", and its level does not hold for fewer"});
  }
  if (rounds) model = model.first_rounds(*rounds);
  try {
    return model.with_category_labels(options);
  } catch (const spinney::Error& error) {
    throw Refusal(path + ": " + with_flags(error.what()));
  }
}

spinney::Model load_model(const std::string& path, const ModelOptions& options,
                          std::optional<int> rounds) {
  spinney::Model model = open_model(path, options, rounds);
  for (const spinney::Warning& warning : model.warnings()) {
    if (warning.code == spinney::WarningCode::unusable_labels) {
      throw Refusal(path + ": " + with_flags(warning.message));
    }
    warn(warning);
  }
  return model;
}

}  // namespace cli
