#include <filesystem>
#include <iostream>
#include <spinney/explain/report.hpp>
#include <spinney/loss/catalogue.hpp>
#include <string>

#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/model_files.hpp"
#include "cli/model_rows.hpp"

namespace cli {
namespace {

/// With the parameters of the model's loss, such as a quantile's level.
std::optional<spinney::Metric> chosen_metric(const std::string& name, const spinney::Model& model) {
  if (name.empty()) return {};
  spinney::LossParameters parameters;
  parameters.adopt(model.origin().loss());
  if (model.forest().interval && name == "pinball") return {};  // its own, in its outputs' order
  std::optional<spinney::Metric> metric = make_metric(name, parameters);
  if (metric) return metric;
  throw Refusal("--metric " + in_quotes(name) + " is not one of " +
                std::string(spinney::metric_names));
}

}  // namespace

void report(const ReportArguments& arguments) {
  check_destination(arguments.out, {arguments.model, arguments.file, arguments.train});
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  const RowSources sources(arguments.rows, model.origin());
  DataFile file = open_whole(model, arguments.file, arguments.reading, sources);
  sources.check_flags(file);
  const LearnArguments answers = find_answers(file, model, sources, arguments);
  if (answers.labels.empty()) std::cerr << "So nothing is scored.\n";
  const Opening opening = file.notes().opening();
  const ModelRows rows(std::move(file), model, answers, sources, arguments.ignore);

  const auto name_of = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  spinney::ReportOptions options{
      .title = name_of(arguments.model) + " on " + name_of(arguments.file),
      .audit = {.l2 = arguments.l2},
      .metric = chosen_metric(arguments.metric, model)};
  std::optional<ModelRows> training;
  if (!arguments.train.empty()) {
    const ReadingOptions own = other_reading(arguments.reading, opening, arguments.train_reading);
    training.emplace(open_whole(model, arguments.train, own, sources), model, answers, sources,
                     arguments.ignore);
    options.training = training->view();
  }
  spinney::save_file(arguments.out, spinney::html_report(model, rows.view(), options,
                                                         {.threads = arguments.threads}));
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
