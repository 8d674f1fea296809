#include <algorithm>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <spinney/fit/derive/derived_dataset.hpp>
#include <spinney/fit/folds.hpp>
#include <spinney/fit/intervals.hpp>

#include "cli/destination.hpp"
#include "cli/job.hpp"
#include "cli/progress_bar.hpp"
#include "cli/signals.hpp"
#include "cli/test_files.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

void check_paths(const TrainArguments& arguments) {
  std::vector<std::string> kept = arguments.tests;
  kept.push_back(arguments.file);
  check_destination(arguments.out, kept);
  kept.push_back(arguments.start_from);
  check_beside_out("--checkpoint", arguments.checkpoint, arguments.out, kept);
  check_beside_out("--out-of-fold", arguments.automatic.out_of_fold, arguments.out, kept);
}

/// Those that need all the rows at once, on one machine.
void check_whole_table_flags(const TrainArguments& a) {
  const auto refuse_with = [](const std::string& flag, bool given, const std::string& other) {
    if (given) throw Refusal(flag + " cannot be used with " + other);
  };
  const bool has_ranks = Shards(a.reading.cluster.get()).are_several();
  if (a.holdout) refuse_with("--holdout", has_ranks, "several ranks");
  if (a.automatic.wanted) return refuse_with("--auto", has_ranks, "several ranks");
  if (!a.derived_columns) return;
  refuse_with("--derived-columns", has_ranks, "several ranks");
  refuse_with("--derived-columns", a.reading.batch_rows > 0, "--batch-rows");
  refuse_with("--derived-columns", !a.start_from.empty(), "--start-from");
  refuse_with("--derived-columns", !a.interactions.empty(), "--interact");
  refuse_with("--derived-columns", a.loss.interval.has_value(), "--interval, unless --auto is too");
}

void check_test_flags(const TrainArguments& arguments) {
  if (arguments.tests.empty() && !arguments.holdout) {
    if (arguments.options.early_stopping.patience > 0)
      throw Refusal("--patience needs --test or --holdout");
    if (!arguments.loss.metrics.empty())
      throw Refusal(arguments.automatic.wanted ? "--auto goes by the loss, so --metric needs --test"
                                               : "--metric needs --test or --holdout");
  }
  if (arguments.tests.empty() && !arguments.test_readings.empty())
    throw Refusal("--test-reading needs --test");
  if (arguments.test_readings.size() > 1 &&
      arguments.test_readings.size() != arguments.tests.size()) {
    throw Refusal("give --test-reading once for all test files, or once for each");
  }
}

struct TrainingRows {
  spinney::Dataset data;
  std::optional<spinney::Dataset> held_out = {};
};

spinney::Fold draw_holdout(const Job& job, const spinney::Dataset& data, double share) {
  return holdout_for(data, job.task().loss, share, job.options().sampling.seed);
}

/// A file that chooses the rounds is no test of the model.
std::string first_file_title(const TrainArguments& arguments) {
  const bool chooses_rounds = !arguments.holdout && arguments.options.early_stopping.patience > 0;
  return chooses_rounds ? "validation" : "test";
}

/// The same table, in which only these rows have any weight.
Answers answers_of(const std::vector<std::size_t>& rows, Answers all) {
  std::vector<double> weights(all.labels.rows());
  for (const std::size_t row : rows) weights[row] = all.weights.empty() ? 1 : all.weights[row];
  all.weights = std::move(weights);
  return all;
}

/// Rows are held out first, so that their labels have no part in the derived columns.
TrainingRows derive_columns(const Job& job, const RawTable& table, std::optional<double> holdout) {
  const spinney::Constraints& constraints = job.options().constraints;
  spinney::DerivedOptions derived{.seed = job.options().sampling.seed};
  derived.left_alone = constraints.increasing;
  std::ranges::copy(constraints.decreasing, std::back_inserter(derived.left_alone));
  const auto derive = [&](const Answers& answers) {
    return with_derived_columns(table.view(), answers.labels, job.task().loss,
                                job.options_for(answers), derived, job.execution());
  };
  if (!holdout) return {derive(table.answers)};
  const spinney::Batches X = [&table](spinney::BatchSink& sink) {
    std::visit([&sink](const auto& own) { sink.add(own); }, table.X);
  };
  const spinney::Fold fold = draw_holdout(
      job, {X, table.answers.labels, job.options_for(table.answers), job.execution()}, *holdout);
  const spinney::Dataset data = derive(answers_of(fold.training, table.answers));
  const auto [labels, weights, offsets, sizes] = answers_of(fold.held_out, table.answers);
  return {data, data.with_rows(X, labels, {weights, offsets, sizes}, job.execution())};
}

TrainingRows take_rows(Job& job, const TrainArguments& arguments) {
  if (arguments.derived_columns) return derive_columns(job, job.take_table(), arguments.holdout);
  const spinney::Dataset all = job.take_dataset();
  if (!arguments.holdout) return {all};
  const spinney::Fold fold = draw_holdout(job, all, *arguments.holdout);
  return {all.subset(fold.training, job.execution()), all.subset(fold.held_out, job.execution())};
}

/// Trains until the rounds are done or a signal comes, and saves what there is.
spinney::Fit fit_and_save(const Job& job, const spinney::Dataset& data, spinney::Monitor monitor,
                          const TrainArguments& arguments) {
  const SignalWatch watch;
  ProgressBar bar(arguments.holdout ? "holdout" : first_file_title(arguments));
  monitor.keep_going = [&bar](const spinney::Progress& progress) {
    bar.show(progress.rounds_done, progress.rounds_wanted, progress.history);
    return noted_signal() == 0;
  };
  if (std::filesystem::exists(arguments.checkpoint)) {
    std::cerr << "Resuming from " << arguments.checkpoint << ".\n";
  }
  const std::optional<double> level = arguments.loss.interval;
  spinney::Fit fit =
      level ? spinney::train_interval(data, {*level}, job.options(), monitor, job.execution())
            : spinney::train(data, job.task().loss, job.options(), monitor, job.execution());
  bar.close();
  warn(fit.warnings);
  job.tell_time(bar.seconds());
  fit.model = job.save(fit.model, arguments.out);
  return fit;
}

void add_holdout(const Job& job, const spinney::Fit& fit, const spinney::Dataset& held_out,
                 Summary& summary) {
  summary.add("holdout rows", held_out.rows());
  const bool stops_early = job.options().early_stopping.patience > 0;
  for (const spinney::Curve& curve : fit.history) {
    if (curve.set > 0 || curve.values.empty()) continue;
    summary.add("holdout " + curve.name,
                stops_early ? curve.values[fit.best_rounds - 1] : curve.values.back());
  }
}

}  // namespace

void train(const TrainArguments& arguments) {
  if (Shards(arguments.reading.cluster.get()).own() == 0) check_paths(arguments);
  check_test_flags(arguments);
  check_whole_table_flags(arguments);
  if (arguments.automatic.wanted) return train_automatically(arguments);
  Job job(arguments);
  const auto for_totals = job.has_log_link() ? job.training() : nullptr;
  const auto [data, held_out] = take_rows(job, arguments);
  const std::vector<LabelledFile> tests = open_tests(job, arguments);
  spinney::Monitor monitor{.checkpoint = {arguments.checkpoint, arguments.checkpoint_every}};
  if (held_out) monitor.validation.push_back(*held_out);
  for (const auto& [file, answers] : tests) {
    const auto& [labels, weights, offsets, sizes] = answers;
    monitor.validation.push_back(
        data.with_rows(job.batches_of(file), labels, {weights, offsets, sizes}, job.execution()));
  }
  if (!monitor.validation.empty()) monitor.metrics = job.task().metrics;

  const spinney::Fit fit = fit_and_save(job, data, std::move(monitor), arguments);
  const spinney::Model& model = fit.model;
  if (fit.stop == spinney::Stop::cancelled) {
    std::cerr << "Interrupted. Saved the " << counted(model.rounds(), "round") << " so far in "
              << arguments.out
              << (model.forest().interval ? ".\n" : "; --start-from adds to them.\n");
    return;
  }
  std::cerr << "Saved " << arguments.out << ".\n";
  Summary summary(arguments.json);
  job.describe(data.rows(), data.targets().groups(), summary);
  summary.add("rounds", model.rounds());
  if (arguments.derived_columns) summary.add("derived columns", model.forest().derived.size());
  if (held_out) add_holdout(job, fit, *held_out, summary);
  add_scores(job, model, for_totals.get(), tests, summary, first_file_title(arguments));
  summary.finish();
}

}  // namespace cli
