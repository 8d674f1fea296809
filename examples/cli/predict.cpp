#include <utility>

#include "cli/commands.hpp"
#include "cli/model_files.hpp"
#include "cli/output.hpp"
#include "cli/row_sources.hpp"
#include "cli/scores.hpp"

namespace cli {

void predict(const PredictArguments& arguments) {
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  const RowSources sources(arguments.rows, model.origin());
  const DataFile file = open_to_score(model, arguments, sources.offset_columns());
  RowPrinter printer(prediction_header(model, arguments.raw), file.notes(),
                     file.names_in(arguments.keep), arguments.json);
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
