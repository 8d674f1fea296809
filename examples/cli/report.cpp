#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>
#include <spinney/explain/report.hpp>
#include <string>

#include "cli/columns.hpp"
#include "cli/commands.hpp"
#include "cli/destination.hpp"
#include "cli/match_columns.hpp"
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

struct ReportRows {
  Matrix X;
  std::vector<double> labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;

  ReportRows(DataFile file, const spinney::Model& model, const std::string& label,
             const RowSources& sources, std::vector<std::string> ignored) {
    check_first_words(model, file);
    if (!label.empty()) {
      labels =
          read_labels(file.notes(), file.notes().column_named(label), model.schema().class_labels);
      if (!file.is_libsvm()) ignored.push_back(label);
    }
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
    return {std::visit([](const auto& own) { return spinney::MatrixView(own); }, X), labels,
            weights, offsets, group_sizes};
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
  const bool is_censored =
      !model.origin().own_loss.empty() && is_survival(model.origin().loss().kind);
  const std::string label = is_censored ? "" : find_label(file, model, sources, arguments);
  if (label.empty()) {
    std::cerr << (is_censored ? "The report takes no censored times"
                              : arguments.file + " has no labels")
              << ", so nothing is scored.\n";
  }
  model = with_class_labels(model, file.notes(), label);
  const Opening opening = file.notes().opening();
  const ReportRows rows(std::move(file), model, label, sources, arguments.ignore);

  const auto name_of = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  spinney::ReportOptions options{
      .title = name_of(arguments.model) + " on " + name_of(arguments.file),
      .audit = {.l2 = arguments.l2}};
  std::optional<ReportRows> training;
  if (!arguments.train.empty()) {
    training.emplace(
        open(arguments.train, other_reading(arguments.reading, opening, arguments.train_reading)),
        model, label, sources, arguments.ignore);
    options.training = training->view();
  }
  spinney::save_file(arguments.out, spinney::html_report(model, rows.view(), options,
                                                         {.threads = arguments.threads}));
  std::cerr << "Saved " << arguments.out << ".\n";
}

}  // namespace cli
