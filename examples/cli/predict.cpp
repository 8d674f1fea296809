#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/model_files.hpp"
#include "cli/offsets.hpp"
#include "cli/print_csv.hpp"
#include "cli/scores.hpp"

namespace cli {
namespace {

std::string output_name(const spinney::Model& model, int output, bool raw) {
  const bool scores_classes = model.forest().classes() > 0;
  const std::string name = raw ? "score" : scores_classes ? "p" : "prediction";
  return scores_classes || model.outputs() > 1 ? name + "_" + output_label(model, output) : name;
}

/// The columns that the flags name, or else those that the model was trained with.
std::vector<std::string> offset_columns(const spinney::Model& model,
                                        const PredictArguments& arguments) {
  const spinney::Origin origin = model.origin();
  if (!arguments.offsets.empty() || arguments.no_offset || !origin.has_offsets)
    return arguments.offsets;
  if (origin.offset_columns.empty())
    throw Refusal("the model was trained with offsets; give --offset or --no-offset");
  return origin.offset_columns;
}

}  // namespace

void predict(const PredictArguments& arguments) {
  spinney::Model model = load_model(arguments.model, arguments.model_options);
  if (arguments.rounds) model = model.first_rounds(*arguments.rounds);
  const std::vector<std::string> offsets = offset_columns(model, arguments);
  const DataFile file(arguments.file, arguments.reading, offsets, false);
  for (const std::string& name : offsets) {
    if (file.notes().has_column(name)) continue;
    throw Refusal(file.path() + " has no column " + in_quotes(name) +
                  " of offsets; give --offset or --no-offset");
  }
  Eigen::MatrixXd outputs = score_file(model, file, arguments.ignore,
                                       read_offsets(file.notes(), offsets), arguments.threads);
  if (!arguments.raw) outputs = model.apply_link(std::move(outputs));
  std::vector<std::string> header(model.outputs());
  for (int k = 0; k < model.outputs(); ++k) header[k] = output_name(model, k, arguments.raw);
  print_header(header);
  print_rows(outputs);
}

}  // namespace cli
