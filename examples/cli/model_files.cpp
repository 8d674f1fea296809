#include "cli/model_files.hpp"

#include <algorithm>
#include <iostream>
#include <spinney/xgboost.hpp>

#include "cli/csv.hpp"

namespace cli {

spinney::Model load_model(const std::string& path, const ModelOptions& /*options*/) {
  spinney::Model model = spinney::load_any_model(path);
  const auto& notes = model.forest().attributes;
  const auto has_labels = [](const spinney::Feature& f) { return !f.categories.empty(); };
  if (const auto lists = notes.find("pandas_categorical");
      lists != notes.end() && lists->second != "[]" &&
      std::ranges::none_of(model.schema().features, has_labels)) {
    std::cerr << "The model does not say which columns its lists of categories belong to, so "
                 "those columns must hold codes.\n";
  }
  if (const auto best = notes.find("best_iteration"); best != notes.end()) {
    std::cerr << "The model has " << model.rounds()
              << " rounds; its best_iteration, counted from 0, is " << in_quotes(best->second)
              << ". --rounds takes fewer.\n";
  }
  return model;
}

}  // namespace cli
