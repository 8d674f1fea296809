#include <string>
#include <vector>

#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/model_files.hpp"
#include "cli/print_csv.hpp"

namespace cli {
namespace {

std::string output_name(const spinney::Model& model, int output, bool raw) {
  const bool scores_classes = model.forest().classes() > 0;
  const std::string name = raw ? "score" : scores_classes ? "p" : "prediction";
  return scores_classes || model.outputs() > 1 ? name + "_" + output_label(model, output) : name;
}

}  // namespace

void predict(const ScoreArguments& arguments) {
  const spinney::Model model = load_model(arguments.model);
  const Eigen::MatrixXd X = read_features(CsvFile(arguments.file, arguments.csv),
                                          model.schema().features, arguments.ignore);
  const Eigen::MatrixXd outputs =
      model.predict(X, {arguments.rounds, arguments.raw}, {.threads = arguments.threads});
  std::vector<std::string> header(model.outputs());
  for (int k = 0; k < model.outputs(); ++k) header[k] = output_name(model, k, arguments.raw);
  print_header(header);
  print_rows(outputs);
}

}  // namespace cli
