#include <iostream>
#include <spinney/fit/refit.hpp>
#include <utility>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/model_rows.hpp"

namespace cli {

void refit(const RefitArguments& arguments) {
  check_destination(arguments.out, {arguments.file});
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  RowSources sources(arguments.rows, model.origin());
  DataFile file = open_whole(model, arguments.file, arguments.reading, sources);
  sources.check_flags(file);
  sources.adopt(file);
  const LearnArguments answers = find_answers(file, model, sources, arguments);
  if (answers.labels.empty()) throw Refusal("refit needs labels; name their column with --label");
  const ModelRows rows(std::move(file), model, answers, sources, arguments.ignore);

  const spinney::Model fresh = spinney::refit(
      model, rows.view(), {arguments.learning_rate, arguments.l2}, {.threads = arguments.threads});
  spinney::Model(sources.noted_in(fresh.forest())).save(arguments.out);
  std::cerr << "Saved " << arguments.out << ", with leaves from "
            << counted(rows.view().X.rows(), "row") << ".\n";
}

}  // namespace cli
