#include "cli/model_files.hpp"

#include <spinney/xgboost.hpp>

#include "cli/refusal.hpp"
#include "cli/warnings.hpp"

namespace cli {

spinney::Model open_model(const std::string& path, const ModelOptions& options,
                          std::optional<int> rounds) {
  spinney::Model model = spinney::load_any_model(path);
  if (rounds) model = model.first_rounds(*rounds);
  try {
    return model.with_labels(options);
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
