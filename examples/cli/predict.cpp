#include <iostream>
#include <spinney/model.hpp>
#include <string>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/model_files.hpp"

namespace cli {
namespace {

/// The prefix keeps a class label such as "=1+1" from being a formula in a spreadsheet.
std::string output_name(const spinney::Model& model, int output, bool raw) {
  if (model.forest().classes() == 0) {
    const std::string name = raw ? "score" : "prediction";
    return model.outputs() == 1 ? name : name + "_" + std::to_string(output);
  }
  const int index = model.outputs() == 1 ? 1 : output;
  const auto& labels = model.schema().class_labels;
  return (raw ? "score_" : "p_") + (labels.empty() ? std::to_string(index) : labels[index]);
}

}  // namespace

void predict(const PredictArguments& arguments) {
  const spinney::Model model = load_model(arguments.model);
  const Eigen::MatrixXd X = read_features(CsvFile(arguments.file, arguments.csv),
                                          model.schema().features, arguments.ignore);
  const Eigen::MatrixXd outputs =
      model.predict(X, {arguments.rounds, arguments.raw}, {.threads = arguments.threads});

  const auto ending = [&](int k) { return k + 1 < model.outputs() ? ',' : '\n'; };
  for (int k = 0; k < model.outputs(); ++k) {
    std::cout << csv_cell(output_name(model, k, arguments.raw)) << ending(k);
  }
  for (Eigen::Index row = 0; row < outputs.rows(); ++row) {
    for (int k = 0; k < model.outputs(); ++k) std::cout << to_text(outputs(row, k)) << ending(k);
  }
}

}  // namespace cli
