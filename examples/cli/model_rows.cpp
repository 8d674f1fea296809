#include "cli/model_rows.hpp"

#include <algorithm>
#include <iostream>
#include <set>
#include <utility>

#include "cli/columns.hpp"
#include "cli/job.hpp"
#include "cli/scores.hpp"

namespace cli {
namespace {

/// The column that the model was trained on, or else the file's one column that is not a feature.
std::string find_label(const DataFile& data, const spinney::Model& model, const RowSources& sources,
                       std::vector<std::string> ignored) {
  const CsvFile& file = data.notes();
  if (data.is_libsvm()) return file.cell(0, 0).empty() ? "" : "label";
  if (const std::string noted = model.origin().label_column; !noted.empty()) {
    return std::ranges::count(file.header(), noted) > 0 ? noted : "";
  }
  const auto& features = model.schema().features;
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

}  // namespace

DataFile open_whole(const spinney::Model& model, const std::string& path, ReadingOptions reading,
                    const RowSources& sources) {
  sources.check_link(model.link());
  reading.batch_rows = 0;
  return open_for(model, path, std::move(reading), sources.columns(), true);
}

LearnArguments find_answers(const DataFile& file, spinney::Model& model, const RowSources& sources,
                            const LabelledArguments& arguments) {
  const std::string& label = arguments.label;
  const std::string& event = arguments.event;
  const spinney::Origin origin = model.origin();
  const bool is_censored = is_survival(origin.loss().kind);
  if (!is_censored && !event.empty()) throw Refusal("--event is for a survival model");
  LearnArguments answers;
  answers.event = event.empty() ? origin.event_column : event;
  std::vector<std::string> ignored = arguments.ignore;
  if (!event.empty()) ignored.push_back(event);
  const std::string found = label.empty() ? find_label(file, model, sources, ignored) : label;
  if (found.empty()) {
    std::cerr << arguments.file << " has no labels.\n";
  } else if (found.find(',') != std::string::npos && !file.notes().has_column(found)) {
    answers.labels = file.names_in({&found, 1});
    answers.event.clear();
  } else if (is_censored && answers.event.empty() && !origin.own_loss.empty()) {
    std::cerr << "The labels need --label LOW,HIGH, or --label TIME --event COLUMN.\n";
  } else {
    answers.labels = {found};
    model = with_class_labels(model, file.notes(), found);
  }
  return answers;
}

ModelRows::ModelRows(DataFile file, const spinney::Model& model, const LearnArguments& answers,
                     const RowSources& sources, std::vector<std::string> ignored) {
  check_first_words(model, file);
  std::vector<std::string> columns = answers.labels;
  if (!columns.empty() && !answers.event.empty()) columns.push_back(answers.event);
  const CsvFile& notes = file.notes();
  if (columns.size() == 2 && is_survival(model.origin().loss().kind)) {
    labels = read_time_bounds(labels_in(notes, answers));
  } else if (!columns.empty()) {
    labels = spinney::read_labels(labels_in(notes, answers), model.schema().class_labels);
  }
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

}  // namespace cli
