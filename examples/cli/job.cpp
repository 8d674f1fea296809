#include "cli/job.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <memory>
#include <numeric>
#include <spinney/base/parallel/cpu.hpp>
#include <utility>

#include "cli/cells.hpp"
#include "cli/columns.hpp"
#include "cli/model_files.hpp"
#include "cli/named_options.hpp"
#include "cli/scores.hpp"
#include "cli/survival.hpp"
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

}  // namespace

Job::Job(LearnArguments arguments, const std::vector<std::string>& more_noted)
    : arguments_(with_label(std::move(arguments))),
      start_(arguments_.start_from.empty()
                 ? std::nullopt
                 : std::optional(load_model(arguments_.start_from, arguments_.model_options))),
      sources_(arguments_.rows, start_ ? start_->origin() : spinney::Origin{}),
      noted_(noted_columns(arguments_, sources_, more_noted)),
      training_(open_training(more_noted)),
      opening_(notes().opening()),
      task_(choose_task(notes(), arguments_, training_->file.has_groups(),
                        start_ ? &start_->forest() : nullptr)) {
  const DataFile& file = training_->file;
  for (const std::string& name : more_noted) {
    if (!name.empty()) (void)notes().column_named(name);
  }
  if (notes().has_column("")) std::cerr << "Columns with no name are left out.\n";
  sources_.check_flags(file);
  sources_.check_link(task_.loss.link());
  sources_.adopt(file);
  start_ ? continue_model() : infer_schema();
  if (schema_.features.empty()) throw Refusal(file.path() + " has no features");
  schema_.class_labels = task_.classes;
  schema_.missing_marks = file.options().csv.missing_marks;
  arguments_.options = named_options(arguments_, file, schema_);
  training_->answers = answers_in(file);
  if (has_log_link() && !sources_.has_exposure()) {
    check_offsets_are_logarithms(training_->answers, shards());
  }
}

void Job::infer_schema() {
  ColumnKinds kinds{arguments_.categorical, ordered_features(arguments_.orders)};
  std::erase(kinds.categorical, arguments_.labels[0]);
  schema_ = training_->file.infer(arguments_.ignore, kinds);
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
  start_ = spinney::Model(
      sources_.noted_in(training_->file.extend(start_->forest(), arguments_.ignore)));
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

Eigen::MatrixXd Job::labels_in(const CsvFile& notes) const {
  const std::string rule =
      "the " + task_.name + " loss needs a label that is " + task_.loss.label_rule() + ", not ";
  if (is_survival(task_.kind)) {
    Eigen::MatrixXd all = read_time_bounds(notes, arguments_);
    for (Eigen::Index row = 0; row < all.rows(); ++row) {
      const std::array bounds{all(row, 0), all(row, 1)};
      if (task_.loss.accepts_row(bounds)) continue;
      notes.refuse(row, notes.column_named(arguments_.labels[0]),
                   rule + to_text(bounds[0]) +
                       (arguments_.event.empty() ? " to " + to_text(bounds[1]) : ""));
    }
    return all;
  }
  Eigen::MatrixXd all(notes.rows(), arguments_.labels.size());
  for (Eigen::Index k = 0; k < all.cols(); ++k) {
    const std::size_t column = notes.column_named(arguments_.labels[k]);
    const std::vector<double> labels = read_labels(notes, column, task_.classes);
    for (std::size_t row = 0; row < labels.size(); ++row) {
      if (!task_.loss.accepts(labels[row])) notes.refuse(row, column, rule + to_text(labels[row]));
    }
    std::ranges::copy(labels, all.col(k).data());
  }
  return all;
}

Answers Job::answers_in(const DataFile& file) const {
  return {labels_in(file.notes()), sources_.weights_in(file), sources_.offsets_in(file),
          file.group_sizes()};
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
  for (const auto& [feature, counts] : tally.features) {
    if (counts.unknown == 0 || start_) continue;
    throw Refusal(arguments_.file + ": column " + in_quotes(schema_.features[feature].name) +
                  " has " + counts.example + ", which its --order lacks");
  }
  tally.add_up(shards());
  warn_of_unknown(tally, schema_, arguments_.file);
  if (training_->file.is_libsvm()) {
    complete_features_.clear();  // they may be very many, and the splits tell of those that matter
  } else if (!start_) {
    complete_features_.resize(schema_.features.size());
    std::iota(complete_features_.begin(), complete_features_.end(), 0);
  }
  std::erase_if(complete_features_, [&](std::size_t j) { return tally.features.contains(j); });
}

void Job::tell_time(double seconds) const {
  const int threads = arguments_.threads > 0 ? arguments_.threads : spinney::available_threads();
  const std::string ranks =
      shards().are_several() ? "ranks: " + std::to_string(shards().count()) + ", " : "";
  std::cerr << "Trained in " << std::setprecision(3) << seconds << " s (" << ranks
            << "threads: " << threads << ", kernels: " << name(spinney::best_isa()) << ").\n";
}

spinney::Model Job::save(const spinney::Model& model, const std::string& path) const {
  spinney::Forest forest = sources_.noted_in(model.forest());
  spinney::Origin origin = origin_of(forest);
  origin.label_column = arguments_.labels[0];
  origin.event_column = arguments_.event;
  origin.complete_features = complete_features_;
  origin.spaced_features = spaced_features(opening_, schema_);
  set_origin(forest, origin);
  spinney::Model noted(std::move(forest));
  shards().together([&] {
    if (shards().own() == 0) noted.save(path);
  });
  return noted;
}

void Job::describe(std::size_t rows, std::size_t groups, Summary& summary) const {
  summary.add("loss", task_.name);
  summary.add("training rows", shards().sum(rows));
  summary.add("features", schema_.columns());
  if (!task_.classes.empty()) summary.add("classes", task_.classes.size());
  if (const std::size_t all = shards().sum(groups)) summary.add("groups", all);
}

}  // namespace cli
