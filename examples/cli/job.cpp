#include "cli/job.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <sstream>
#include <utility>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/model_files.hpp"
#include "cli/offsets.hpp"

namespace cli {
namespace {

LearnArguments with_label(LearnArguments arguments) {
  if (!arguments.labels.empty()) return arguments;
  if (!is_libsvm(arguments.file, arguments.reading)) {
    throw Refusal("--label is required, unless the file is LibSVM (--format libsvm)");
  }
  arguments.labels = {"label"};
  return arguments;
}

std::vector<std::string> noted_columns(const LearnArguments& a, std::vector<std::string> names) {
  names.insert(names.begin(), a.labels.begin(), a.labels.end());
  names.insert(names.end(), a.offsets.begin(), a.offsets.end());
  names.insert(names.end(), {a.weight, a.group});
  std::erase(names, "");
  for (const std::string& label : a.labels) {
    if (std::ranges::count(names, label) == 1) continue;
    throw Refusal("column " + in_quotes(label) + " is a label, and another flag names it too");
  }
  return names;
}

}  // namespace

Job::Job(LearnArguments arguments, const std::vector<std::string>& more_noted)
    : arguments_(with_label(std::move(arguments))),
      noted_(noted_columns(arguments_, more_noted)),
      start_(arguments_.start_from.empty()
                 ? std::nullopt
                 : std::optional(load_model(arguments_.start_from, arguments_.model_options))),
      file_(open(arguments_.file)),
      task_(choose_task(notes(), arguments_, file_->has_groups(), start())) {
  for (const std::string& name : noted_) (void)notes().column_named(name);
  if (notes().has_column("")) std::cerr << "Columns with no name are left out.\n";
  std::vector<std::string> categorical = arguments_.categorical;
  std::erase(categorical, arguments_.labels[0]);
  schema_ = {start_ ? file_->extend(start_->schema().features, arguments_.ignore)
                    : file_->infer(arguments_.ignore, categorical),
             task_.classes};
  if (schema_.features.empty()) throw Refusal(file_->path() + " has no features");
  resolve_names();
}

const spinney::Forest* Job::start() const { return start_ ? &start_->forest() : nullptr; }

DataFile Job::open(const std::string& path) const {
  DataFile file(path, arguments_.reading, noted_, true);
  file.find_groups(arguments_.group);
  return file;
}

Answers Job::answers_in(const DataFile& file) const {
  const CsvFile& notes = file.notes();
  Answers answers{Eigen::MatrixXd(notes.rows(), arguments_.labels.size()),
                  {},
                  read_offsets(notes, arguments_.offsets),
                  file.group_sizes()};
  for (Eigen::Index k = 0; k < answers.labels.cols(); ++k) {
    const std::size_t column = notes.column_named(arguments_.labels[k]);
    const std::vector<double> labels = read_labels(notes, column, task_.classes);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (task_.loss.accepts(labels[row])) continue;
      notes.refuse(row, column,
                   "the " + task_.name + " loss needs a label that is " + task_.loss.label_rule() +
                       ", not " + to_text(labels[row]));
    }
    std::ranges::copy(labels, answers.labels.col(k).data());
  }
  if (!arguments_.weight.empty() && notes.has_column(arguments_.weight)) {
    answers.weights = read_weights(notes, notes.column_named(arguments_.weight));
  }
  return answers;
}

spinney::Batches Job::batches_of(const DataFile& file) const {
  // A file that is held whole is turned into numbers only once.
  const auto whole = std::make_shared<std::optional<Matrix>>();
  return [this, &file, whole](spinney::BatchSink& sink) {
    const auto add = [&sink](const Matrix& X) {
      std::visit([&sink](const auto& own) { sink.add(own); }, X);
    };
    if (*whole) return add(**whole);
    file.read(schema_.features, arguments_.ignore, [&](Matrix X) {
      add(X);
      if (arguments_.reading.batch_rows == 0) *whole = std::move(X);
    });
  };
}

spinney::Dataset Job::take_dataset() {
  const Answers answers = answers_in(*file_);
  spinney::DatasetOptions options = dataset_options(schema_);
  options.weights = answers.weights;
  options.offsets = answers.offsets;
  options.group_sizes = answers.group_sizes;
  options.max_bins = arguments_.max_bins;
  options.min_rows_per_bin = arguments_.min_rows_per_bin;
  options.absent_is_missing = arguments_.absent_is_missing;
  options.start_from = start_;
  spinney::Dataset data(batches_of(*file_), answers.labels, options, execution());
  file_.reset();
  return data;
}

void Job::resolve_names() {
  spinney::TrainOptions& options = arguments_.options;
  const auto features_in = [&](const std::vector<std::string>& names) {
    std::vector<int> features;
    features.reserve(names.size());
    for (const std::string& name : names)
      features.push_back(file_->find_feature(schema_.features, name));
    return features;
  };
  options.constraints = {features_in(arguments_.increasing), features_in(arguments_.decreasing)};
  for (const std::string& list : arguments_.interactions) {
    std::vector<std::string> names;
    std::istringstream items(list);
    for (std::string name; std::getline(items, name, ',');) {
      if (!name.empty()) names.push_back(name);
    }
    options.constraints.interactions.push_back(features_in(names));
  }
  for (const std::string& pair : arguments_.class_weights) {
    const std::size_t equals = std::min(pair.rfind('='), pair.size());
    const auto place = std::ranges::find(task_.classes, pair.substr(0, equals));
    const auto weight = parse_number(pair.substr(std::min(equals + 1, pair.size())), false);
    if (place == task_.classes.end() || !(weight > 0.0)) {
      throw Refusal("--class-weight " + in_quotes(pair) +
                    " must be one of the classes, then = and a number above 0");
    }
    options.classes.weights.resize(task_.classes.size(), 1);
    options.classes.weights[place - task_.classes.begin()] = *weight;
  }
  if (arguments_.decay) options.schedule = spinney::exponential_decay(*arguments_.decay);
}

void Job::describe(const spinney::Dataset& data) const {
  std::cout << "loss: " << task_.name << "\ntraining rows: " << shards().sum(data.rows())
            << "\nfeatures: " << data.features() << '\n';
  if (!task_.classes.empty()) std::cout << "classes: " << task_.classes.size() << '\n';
  if (const std::size_t groups = shards().sum(data.targets().groups()))
    std::cout << "groups: " << groups << '\n';
}

}  // namespace cli
