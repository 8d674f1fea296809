#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <spinney/explain/report.hpp>
#include <spinney/loss/catalogue.hpp>
#include <string>

#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/job.hpp"
#include "cli/model_files.hpp"
#include "cli/row_sources.hpp"
#include "cli/scores.hpp"

namespace cli {
namespace {

/// The column that the model was trained on, or else the file's one column that is not a feature.
std::string find_label(const DataFile& data, const spinney::Model& model, const RowSources& sources,
                       const ReportArguments& arguments) {
  const CsvFile& file = data.notes();
  if (!arguments.label.empty()) return arguments.label;
  if (data.is_libsvm()) return file.cell(0, 0).empty() ? "" : "label";
  if (const std::string noted = model.origin().label_column; !noted.empty()) {
    return std::ranges::count(file.header(), noted) > 0 ? noted : "";
  }
  const auto& features = model.schema().features;
  std::vector<std::string> ignored = arguments.ignore;
  for (const std::string& name : sources.columns()) {
    if (file.has_column(name)) ignored.push_back(name);
  }
  std::set<std::string> others(file.header().begin(), file.header().end());
  others.erase("");
  for (const std::string& name : ignored) others.erase(name);
  const std::string unsure = "name the column of labels in " + file.path() + " with --label";
  if (spinney::FeatureNames(features).go_by_order(file.header()) &&
      others.size() > features.size()) {
    throw Refusal(unsure);
  }
  const spinney::Columns used = columns_for(file, features, ignored);
  for (const spinney::NamedColumn& column : used.all()) others.erase(column.name());
  if (others.size() > 1) throw Refusal(unsure);
  if (others.empty()) return "";
  std::cerr << "The labels are taken from column " << in_quotes(*others.begin()) << ".\n";
  return *others.begin();
}

/// The columns that hold the labels, as `train` would be given them. There may be none.
LearnArguments find_answers(const DataFile& file, const spinney::Model& model,
                            const RowSources& sources, ReportArguments arguments) {
  const spinney::Origin origin = model.origin();
  const bool is_censored = is_survival(origin.loss().kind);
  if (!is_censored && !arguments.event.empty()) throw Refusal("--event is for a survival model");
  LearnArguments answers;
  answers.event = arguments.event.empty() ? origin.event_column : arguments.event;
  if (!arguments.event.empty()) arguments.ignore.push_back(arguments.event);
  const std::string label = find_label(file, model, sources, arguments);
  const std::size_t comma = label.find(',');
  if (label.empty()) {
    std::cerr << arguments.file << " has no labels, so nothing is scored.\n";
  } else if (is_censored && comma != std::string::npos && !file.notes().has_column(label)) {
    answers.labels = {label.substr(0, comma), label.substr(comma + 1)};
    answers.event.clear();
  } else if (is_censored && answers.event.empty() && !origin.own_loss.empty()) {
    std::cerr << "Nothing is scored without --label LOW,HIGH, or --label TIME --event COLUMN.\n";
  } else {
    answers.labels = {label};
  }
  return answers;
}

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

/// An imported classifier has no names for its classes. Text labels stand for them in sorted order.
spinney::Model with_class_labels(const spinney::Model& model, const CsvFile& file,
                                 const std::string& label) {
  spinney::Forest forest = model.forest();
  if (forest.classes() == 0 || !forest.schema.class_labels.empty()) return model;
  const spinney::NamedColumn column = file.column(label);
  if (holds_numbers(column)) return model;
  forest.schema.class_labels = find_classes(column);
  if (forest.schema.class_labels.size() != forest.classes()) {
    throw Refusal("the model's " + std::to_string(forest.classes()) +
                  " classes have no names, and " + in_quotes(label) + " has " +
                  std::to_string(forest.schema.class_labels.size()) +
                  " distinct labels; give them as numbers from 0");
  }
  std::cerr << "The model's classes have no names, so the labels are matched in sorted order.\n";
  return spinney::Model(std::move(forest));
}

struct ReportRows {
  Matrix X;
  spinney::Numbers labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;

  ReportRows(DataFile file, const spinney::Model& model, const LearnArguments& answers,
             const RowSources& sources, std::vector<std::string> ignored) {
    check_first_words(model, file);
    std::vector<std::string> columns = answers.labels;
    if (!columns.empty() && !answers.event.empty()) columns.push_back(answers.event);
    const CsvFile& notes = file.notes();
    if (columns.size() == 2) labels = read_time_bounds(labels_in(notes, answers));
    if (columns.size() == 1)
      labels = spinney::read_labels({{notes.column(columns[0])}}, model.schema().class_labels);
    if (!file.is_libsvm()) ignored.insert(ignored.end(), columns.begin(), columns.end());
    weights = sources.weights_in(file);
    offsets = sources.offsets_in(file);
    const std::string group = sources.group_in(file);
    if (!group.empty() || model.origin().loss().kind == spinney::LossKind::lambda_mart) {
      file.find_groups(group);
      group_sizes = file.group_sizes();
    }
    const Tally tally =
        file.read(model.schema(), ignored, [this](Matrix whole) { X = std::move(whole); });
    warn_of_surprises(tally, model, file.path());
  }

  [[nodiscard]] spinney::LabelledRows view() const {
    return {view_of(X), labels, weights, offsets, group_sizes};
  }
};

}  // namespace

void report(const ReportArguments& arguments) {
  check_destination(arguments.out, {arguments.model, arguments.file, arguments.train});
  spinney::Model model = load_model(arguments.model, arguments.model_options, arguments.rounds);
  const RowSources sources(arguments.rows, model.origin());
  sources.check_link(model.link());
  const auto open = [&](const std::string& path, ReadingOptions reading) {
    reading.batch_rows = 0;  // the report needs all the rows at once
    return open_for(model, path, std::move(reading), sources.columns(), true);
  };
  DataFile file = open(arguments.file, arguments.reading);
  sources.check_flags(file);
  const LearnArguments answers = find_answers(file, model, sources, arguments);
  if (answers.labels.size() == 1) model = with_class_labels(model, file.notes(), answers.labels[0]);
  const Opening opening = file.notes().opening();
  const ReportRows rows(std::move(file), model, answers, sources, arguments.ignore);

  const auto name_of = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  spinney::ReportOptions options{
      .title = name_of(arguments.model) + " on " + name_of(arguments.file),
      .audit = {.l2 = arguments.l2},
      .metric = chosen_metric(arguments.metric, model)};
  std::optional<ReportRows> training;
  if (!arguments.train.empty()) {
    training.emplace(
        open(arguments.train, other_reading(arguments.reading, opening, arguments.train_reading)),
        model, answers, sources, arguments.ignore);
    options.training = training->view();
  }
  spinney::save_file(arguments.out, spinney::html_report(model, rows.view(), options,
                                                         {.threads = arguments.threads}));
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
