#include "cli/job.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <memory>
#include <numeric>
#include <spinney/base/parallel/cpu.hpp>
#include <utility>

#include "cli/columns.hpp"
#include "cli/model_files.hpp"
#include "cli/named_options.hpp"
#include "cli/scores.hpp"
#include "cli/totals.hpp"
#include "cli/warnings.hpp"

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

std::vector<std::string> noted_columns(const LearnArguments& a, const RowSources& sources,
                                       std::vector<std::string> names) {
  names.insert(names.begin(), a.labels.begin(), a.labels.end());
  names.push_back(a.event);
  std::ranges::copy(sources.columns(), std::back_inserter(names));
  std::erase(names, "");
  for (const std::string& label : a.labels) {
    if (std::ranges::count(names, label) == 1) continue;
    throw Refusal("column " + in_quotes(label) + " is a label, and another flag names it too");
  }
  return names;
}

/// The features with labels whose cells have a space before them.
std::vector<std::size_t> spaced_features(const Opening& opening, const spinney::Schema& schema) {
  const std::string first_column = opening.header.empty() ? "0" : opening.header[0];
  std::vector<std::size_t> spaced;
  for (std::size_t j = 0; opening.is_spaced && j < schema.features.size(); ++j) {
    const spinney::Feature& feature = schema.features[j];
    if (!feature.categories.empty() && feature.name != first_column) spaced.push_back(j);
  }
  return spaced;
}

}  // namespace

spinney::LabelTable labels_in(const CsvFile& notes, const LearnArguments& arguments) {
  spinney::LabelTable labels;
  for (const std::string& name : arguments.labels) {
    labels.columns.push_back(notes.column(name));
    labels.columns.back().declared.categorical =
        std::ranges::count(arguments.categorical, name) > 0;
  }
  if (!arguments.event.empty()) labels.event = notes.column(arguments.event);
  return labels;
}

Job::Job(LearnArguments arguments, const std::vector<std::string>& more_noted)
    : arguments_(with_label(std::move(arguments))),
      start_(arguments_.start_from.empty()
                 ? std::nullopt
                 : std::optional(load_model(arguments_.start_from, arguments_.model_options))),
      sources_(arguments_.rows, start_ ? start_->origin() : spinney::Origin{}),
      noted_(noted_columns(arguments_, sources_, more_noted)),
      training_(open_training(more_noted)),
      opening_(notes().opening()),
      task_(choose_task()) {
  const DataFile& file = training_->file;
  for (const std::string& name : more_noted) {
    if (!name.empty()) (void)notes().column_named(name);
  }
  if (notes().has_column("")) std::cerr << "Columns with no name are left out.\n";
  sources_.check_flags(file);
  sources_.check_link(task_.loss.link());
  sources_.adopt(file);
  training_->answers = answers_in(file);
  start_ ? continue_model() : infer_schema();
  if (schema_.features.empty()) throw Refusal(file.path() + " has no features");
  schema_.class_labels = task_.classes;
  schema_.missing_marks = file.options().csv.missing_marks;
  arguments_.options = named_options(arguments_, file, schema_);
  if (has_log_link() && !sources_.has_exposure()) {
    check_offsets_are_logarithms(training_->answers, shards());
  }
}

spinney::Task Job::choose_task() const {
  const auto& [loss, parameters, metrics, interval] = arguments_.loss;
  spinney::Task task = spinney::choose_task(labels_in(notes(), arguments_),
                                            {.loss = loss,
                                             .parameters = parameters,
                                             .interval = interval,
                                             .metrics = metrics,
                                             .has_groups = training_->file.has_groups(),
                                             .has_exposure = !arguments_.rows.exposure.empty(),
                                             .start_from = start_},
                                            shards());
  warn(task.warnings);
  if (!task.reason.empty())
    std::cerr << "Chose the " << name(task.kind) << " loss, since " << with_flags(task.reason)
              << ".\n";
  return task;
}

void Job::infer_schema() {
  std::vector<spinney::Feature> declared = ordered_features(arguments_.orders);
  for (const std::string& name : arguments_.categorical) {
    if (name != arguments_.labels[0]) declared.push_back({name, true});
  }
  schema_ = training_->file.infer(arguments_.ignore, declared, training_->answers.weights);
  const spinney::TextRules rules = training_->file.options().csv.rules();
  arguments_.absent_is_missing |= spinney::spelling::is_listed_mark(0.0, rules);
}

void Job::continue_model() {
  const spinney::Origin earlier = start_->origin();
  if (!sources_.has_same_offsets(earlier)) {
    warn({spinney::WarningCode::unused_input,
          "the rounds of " + arguments_.start_from + " were trained with " +
              (earlier.has_offsets ? "offsets that the new ones do not use"
                                   : "no offsets, unlike the new ones") +
              ", which must make up for that; the saved model notes those of the new rounds"});
  }
  for (const spinney::Feature& feature : ordered_features(arguments_.orders)) {
    if (std::ranges::count(start_->schema().features, feature) > 0) continue;
    throw Refusal("--order differs from the model in --start-from on " + in_quotes(feature.name));
  }
  complete_features_ = start_->inputs().complete_features;
  start_ = spinney::Model(sources_.noted_in(
      training_->file.extend(start_->forest(), arguments_.ignore, training_->answers.weights)));
  schema_ = start_->schema();
}

DataFile Job::open(const std::string& path, const ReadingOptions& reading) const {
  DataFile file = start_ ? open_for(*start_, path, reading, noted_, true)
                         : DataFile(path, reading, noted_, true);
  if (const std::optional<std::size_t> line = file.first_line_with_no_label()) {
    throw Refusal(
        path, *line,
        ": the label is missing; if the row starts with label:weight, use --weighted-labels");
  }
  file.find_groups(sources_.group_in(file));
  return file;
}

std::shared_ptr<LabelledFile> Job::open_training(const std::vector<std::string>& more_noted) {
  DataFile file = open(arguments_.file, arguments_.reading);
  arguments_.labels = file.names_in(arguments_.labels);
  arguments_.categorical = file.names_in(arguments_.categorical);
  arguments_.ignore = file.names_in(arguments_.ignore);
  noted_ = noted_columns(arguments_, sources_, more_noted);
  return std::make_shared<LabelledFile>(LabelledFile{std::move(file)});
}

LabelledFile Job::open_test(const std::string& path, const std::string& flags) const {
  LabelledFile test{open(path, other_reading(arguments_.reading, opening_, flags))};
  test.answers = answers_in(test.file);
  return test;
}

Answers Job::answers_in(const DataFile& file) const {
  return {task_.read(labels_in(file.notes(), arguments_), shards()), sources_.weights_in(file),
          sources_.offsets_in(file), file.group_sizes()};
}

spinney::Batches Job::batches_of(const DataFile& file, Tally* tally) const {
  // A file that is held whole is turned into numbers only once.
  const auto whole = std::make_shared<std::optional<Matrix>>();
  return [this, &file, tally, whole](spinney::BatchSink& sink) {
    const auto add = [&sink](const Matrix& X) {
      std::visit([&sink](const auto& own) { sink.add(own); }, X);
    };
    if (*whole) return add(**whole);
    Tally own = file.read(schema_, arguments_.ignore, [&](Matrix X) {
      add(X);
      if (arguments_.reading.batch_rows == 0) *whole = std::move(X);
    });
    if (tally != nullptr) *tally = std::move(own);
  };
}

spinney::DatasetOptions Job::options_for(const Answers& answers) const {
  spinney::DatasetOptions options = dataset_options(schema_);
  options.weights = answers.weights;
  options.offsets = answers.offsets;
  options.group_sizes = answers.group_sizes;
  options.max_bins = arguments_.max_bins;
  options.min_rows_per_bin = arguments_.min_rows_per_bin;
  options.absent_is_missing = arguments_.absent_is_missing;
  options.start_from = start_;
  return options;
}

RawTable Job::take_table() {
  RawTable table{{}, training_->answers};
  take_stock(training_->file.read(schema_, arguments_.ignore,
                                  [&table](Matrix whole) { table.X = std::move(whole); }));
  training_.reset();
  return table;
}

spinney::Dataset Job::take_dataset() {
  const Answers& answers = training_->answers;
  Tally tally;
  spinney::Dataset data(batches_of(training_->file, &tally), answers.labels, options_for(answers),
                        execution());
  take_stock(std::move(tally));
  training_.reset();
  return data;
}

void Job::take_stock(Tally tally) {
  add_up(tally, shards());
  // A new model knows every category but those that only rows of weight 0 have.
  if (start_) warn(arguments_.file, unknown_category_warnings(tally, schema_));
  if (training_->file.is_libsvm()) {
    complete_features_.clear();  // they may be very many, and the splits tell of those that matter
  } else if (!start_) {
    complete_features_.resize(schema_.features.size());
    std::iota(complete_features_.begin(), complete_features_.end(), 0);
  }
  std::erase_if(complete_features_, [&](std::size_t j) { return !tally.is_complete(j); });
}

void Job::tell_time(double seconds) const {
  const int threads = arguments_.threads > 0 ? arguments_.threads : spinney::available_threads();
  const std::string ranks =
      shards().are_several() ? "ranks: " + std::to_string(shards().count()) + ", " : "";
  std::cerr << "Trained in " << std::setprecision(3) << seconds << " s (" << ranks
            << "threads: " << threads << ", kernels: " << name(spinney::best_isa()) << ").\n";
}

spinney::Forest Job::noted_in(spinney::Forest forest) const {
  forest = sources_.noted_in(std::move(forest));
  spinney::Origin origin = origin_of(forest);
  origin.label_column = arguments_.labels[0];
  origin.event_column = arguments_.event;
  origin.complete_features = complete_features_;
  origin.spaced_features = spaced_features(opening_, schema_);
  set_origin(forest, origin);
  return forest;
}

spinney::Model Job::save(const spinney::Model& model, const std::string& path) const {
  spinney::Model noted(noted_in(model.forest()));
  shards().together([&] {
    if (shards().own() == 0) noted.save(path);
  });
  return noted;
}

void Job::describe(std::size_t rows, std::size_t groups, Summary& summary) const {
  summary.add("loss", std::string(name(task_.kind)));
  summary.add("training rows", shards().sum(rows));
  summary.add("features", schema_.columns());
  if (!task_.classes.empty()) summary.add("classes", task_.classes.size());
  if (const std::size_t all = shards().sum(groups)) summary.add("groups", all);
}

}  // namespace cli
