#include "cli/refit.hpp"

#include <iostream>
#include <spinney/fit/refit.hpp>
#include <utility>

#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/model_rows.hpp"
#include "cli/scores.hpp"

namespace cli {

void refit(const RefitArguments& arguments) {
  check_destination(arguments.out, {arguments.file});
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  RowSources sources(arguments.rows, model.origin());
  sources.check_link(model.link());
  ReadingOptions reading = arguments.reading;
  reading.batch_rows = 0;  // every round needs all the rows
  DataFile file = open_for(model, arguments.file, std::move(reading), sources.columns(), true);
  sources.check_flags(file);
  sources.adopt(file);
  const LearnArguments answers =
      find_answers(file, model, sources, arguments, arguments.label, arguments.event);
  if (answers.labels.empty()) throw Refusal("refit needs labels; name their column with --label");
  if (answers.labels.size() == 1) model = with_class_labels(model, file.notes(), answers.labels[0]);
  const ModelRows rows(std::move(file), model, answers, sources, arguments.ignore);

  const spinney::Model fresh = spinney::refit(
      model, rows.view(), {arguments.learning_rate, arguments.l2}, {.threads = arguments.threads});
  spinney::Model(sources.noted_in(fresh.forest())).save(arguments.out);
  std::cerr << "Saved " << arguments.out << ", with leaves from "
            << counted(rows.view().X.rows(), "row") << ".\n";
}

}  // namespace cli
