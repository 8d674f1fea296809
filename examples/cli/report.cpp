#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <spinney/explain/report.hpp>
#include <string>

#include "cli/commands.hpp"
#include "cli/labelled.hpp"
#include "cli/match_columns.hpp"
#include "cli/model_files.hpp"

namespace cli {
namespace {

/// The column that the model was trained on, or else the file's one column that is not a feature.
std::string find_label(const CsvFile& file, const spinney::Model& model,
                       const ReportArguments& arguments) {
  if (!arguments.label.empty()) return arguments.label;
  const auto& notes = model.forest().attributes;
  if (const auto noted = notes.find("label"); noted != notes.end()) {
    return std::ranges::count(file.header(), noted->second) > 0 ? noted->second : "";
  }
  const auto& features = model.schema().features;
  std::vector<std::string> ignored = arguments.ignore;
  if (!arguments.weight.empty()) ignored.push_back(arguments.weight);
  std::set<std::string> others(file.header().begin(), file.header().end());
  others.erase("");
  for (const std::string& name : ignored) others.erase(name);
  const std::string unsure = "name the column of labels in " + file.path() + " with --label";
  if (features[0].name.empty() && others.size() > features.size() && !others.contains("f0") &&
      !others.contains("Column_0")) {
    throw Refusal(unsure);
  }
  for (const std::size_t column : match_columns(file, features, ignored)) {
    others.erase(file.header()[column]);
  }
  if (others.size() > 1) throw Refusal(unsure);
  if (others.empty()) return "";
  std::cerr << "The labels are taken from column " << in_quotes(*others.begin()) << ".\n";
  return *others.begin();
}

/// An imported classifier has no names for its classes. Text labels stand for them in sorted order.
spinney::Model with_class_labels(const spinney::Model& model, const CsvFile& file,
                                 const std::string& label) {
  spinney::Forest forest = model.forest();
  if (label.empty() || forest.classes() == 0 || !forest.schema.class_labels.empty()) return model;
  const std::size_t column = file.column_named(label);
  if (holds_numbers(file, column, "")) return model;
  forest.schema.class_labels = infer_classes(file, column);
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

void report(const ReportArguments& arguments) {
  check_destination(arguments.out, {arguments.model, arguments.file, arguments.train});
  spinney::Model model = load_model(arguments.model);
  if (arguments.rounds) model = model.first_rounds(*arguments.rounds);
  const CsvFile file = open_labelled(arguments.file, arguments.csv);
  const std::string label = find_label(file, model, arguments);
  if (label.empty()) std::cerr << arguments.file << " has no labels, so nothing is scored.\n";
  model = with_class_labels(model, file, label);
  const auto rows_of = [&](const CsvFile& from) {
    return read_rows(from, model.schema(), label, arguments.weight, arguments.ignore);
  };
  const Rows rows = rows_of(file);

  const auto name_of = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  spinney::ReportOptions options{
      .title = name_of(arguments.model) + " on " + name_of(arguments.file),
      .audit = {.l2 = arguments.l2}};
  Rows training;
  if (!arguments.train.empty()) {
    training = rows_of(open_labelled(arguments.train, arguments.csv));
    options.training = spinney::LabelledRows{training.X, training.labels, training.weights};
  }
  spinney::detail::replace_file(
      arguments.out, spinney::html_report(model, {rows.X, rows.labels, rows.weights}, options,
                                          {.threads = arguments.threads}));
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
