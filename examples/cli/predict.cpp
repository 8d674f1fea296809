#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/model_files.hpp"
#include "cli/output.hpp"
#include "cli/row_sources.hpp"
#include "cli/scores.hpp"

namespace cli {
namespace {

std::string output_name(const spinney::Model& model, int output, bool raw) {
  if (!raw && model.link() == spinney::Link::sorted && !model.output_names().empty())
    return output_label(model, output);
  const bool scores_classes = model.forest().classes() > 0;
  const std::string name = raw ? "score" : scores_classes ? "p" : "prediction";
  return scores_classes || model.outputs() > 1 ? name + "_" + output_label(model, output) : name;
}

}  // namespace

void predict(const PredictArguments& arguments) {
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  const RowSources sources(arguments.rows, model.origin());
  const DataFile file = open_to_score(model, arguments, sources.offset_columns());
  std::vector<std::string> header(model.outputs());
  for (int k = 0; k < model.outputs(); ++k) header[k] = output_name(model, k, arguments.raw);
  RowPrinter printer(header, file.notes(), file.names_in(arguments.keep), arguments.json);
  check_first_words(model, file);
  sources.check_link(model.link());
  auto [outputs, tally] =
      score_file(model, file, arguments.ignore, sources.offsets_in(file), arguments.threads);
  warn_of_surprises(tally, model, file.path());
  if (!arguments.raw) outputs = model.apply_link(std::move(outputs));
  printer.print(outputs);
  printer.finish();
}

}  // namespace cli
