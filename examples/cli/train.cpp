#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <spinney/fit/intervals.hpp>
#include <spinney/metric/evaluate.hpp>
#include <spinney/parallel/cpu.hpp>

#include "cli/destination.hpp"
#include "cli/job.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scores.hpp"
#include "cli/signals.hpp"
#include "cli/totals.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

void check_paths(const TrainArguments& arguments) {
  std::vector<std::string> kept = arguments.tests;
  kept.push_back(arguments.file);
  check_destination(arguments.out, kept);
  if (arguments.checkpoint.empty()) return;
  kept.push_back(arguments.start_from);
  check_destination(arguments.checkpoint, kept);
  using std::filesystem::absolute, std::filesystem::weakly_canonical;
  if (weakly_canonical(absolute(arguments.checkpoint)) ==
      weakly_canonical(absolute(arguments.out))) {
    throw Refusal("--checkpoint and --out name the same file");
  }
}

void check_test_flags(const TrainArguments& arguments) {
  if (arguments.tests.empty()) {
    if (arguments.options.early_stopping.patience > 0) throw Refusal("--patience needs --test");
    if (!arguments.loss.metrics.empty()) throw Refusal("--metric needs --test");
    if (!arguments.test_readings.empty()) throw Refusal("--test-reading needs --test");
  }
  if (arguments.test_readings.size() > 1 &&
      arguments.test_readings.size() != arguments.tests.size()) {
    throw Refusal("give --test-reading once for all test files, or once for each");
  }
}

std::vector<LabelledFile> open_tests(const Job& job, const TrainArguments& arguments) {
  const std::vector<std::string>& readings = arguments.test_readings;
  std::vector<LabelledFile> tests;
  for (const std::string& path : arguments.tests) {
    try {
      tests.push_back(
          job.open_test(path, readings.empty() ? "" : readings[tests.size() % readings.size()]));
    } catch (const Refusal& refusal) {
      if (!std::filesystem::exists(path)) throw;
      throw Refusal(std::string(refusal.what()) +
                    "\nReading flags for a test file alone go in --test-reading.");
    }
  }
  return tests;
}

bool has_both_classes(const Answers& answers, const Shards& shards) {
  std::array<std::size_t, 2> seen{};
  for (Eigen::Index row = 0; row < answers.labels.rows(); ++row) {
    if (answers.weights.empty() || answers.weights[row] > 0)
      seen.at(answers.labels(row, 0) > 0) = 1;
  }
  return shards.sum(seen[0]) > 0 && shards.sum(seen[1]) > 0;
}

/// Whether some event is known to be before another, which concordance needs.
bool has_ordered_pair(const Answers& answers, const Shards& shards) {
  std::vector<double> ends{spinney::math::infinity,
                           0};  // the least upper bound, and -(greatest lower)
  for (Eigen::Index row = 0; row < answers.labels.rows(); ++row) {
    if (!answers.weights.empty() && answers.weights[row] == 0) continue;
    ends = {std::min(ends[0], answers.labels(row, 1)), std::min(ends[1], -answers.labels(row, 0))};
  }
  ends = shards.best_of_each(std::move(ends), std::less<>{});
  return ends[0] < -ends[1];
}

/// Unless the flags name the metrics, the usual ones for the task follow the loss's own.
std::vector<spinney::Metric> summary_metrics(const Job& job, const Answers& answers) {
  const Task& task = job.task();
  std::vector<spinney::Metric> metrics = task.metrics;
  if (!job.arguments().loss.metrics.empty()) return metrics;
  const auto add = [&](const char* name) {
    metrics.push_back(*make_metric(name, task.parameters));
  };
  if (task.loss.link() == spinney::Link::sorted) {
    add("coverage");
    add("width");
  }
  if (is_survival(task.kind) && has_ordered_pair(answers, job.shards())) add("concordance");
  if (task.classes.empty()) return metrics;
  add("accuracy");
  if (task.kind == spinney::LossKind::binary_log_loss && has_both_classes(answers, job.shards()))
    add("auc");
  return metrics;
}

Scores scores_of(const Job& job, const spinney::Model& model, const LabelledFile& rows) {
  return score_file(model, rows.file, job.arguments().ignore, rows.answers.offsets,
                    job.arguments().threads);
}

void add_totals(const Job& job, const Eigen::MatrixXd& predictions, const Answers& answers,
                const std::string& title, Summary& summary) {
  summary.add(title + " predicted / actual",
              predicted_over_actual(predictions, answers, job.shards()));
}

void add_test(const Job& job, const spinney::Model& model, const LabelledFile& test,
              const std::string& title, Summary& summary) {
  const Answers& answers = test.answers;
  const auto [scores, tally] = scores_of(job, model, test);
  warn_of_surprises(tally, model, test.file.path());
  Eigen::MatrixXd predictions = model.apply_link(scores);
  // The metrics are those of training, whose quantiles rise.
  if (model.forest().interval) predictions.col(0).swap(predictions.col(1));
  summary.add(title + " rows", job.shards().sum(scores.rows()));
  for (const spinney::Metric& metric : summary_metrics(job, answers)) {
    summary.add(
        title + ' ' + metric.name(),
        spinney::evaluate(metric, metric.reads_raw_scores() ? scores : predictions, answers.labels,
                          answers.weights, answers.group_sizes, job.execution()));
  }
  if (job.has_log_link()) add_totals(job, predictions, answers, title, summary);
}

/// Trains until the rounds are done or a signal comes, and saves what there is.
spinney::Fit fit_and_save(const Job& job, const spinney::Dataset& data, spinney::Monitor monitor,
                          const TrainArguments& arguments) {
  const SignalWatch watch;
  ProgressBar bar;
  monitor.keep_going = [&bar](const spinney::Progress& progress) {
    bar.show(progress.rounds_done, progress.rounds_wanted, progress.history);
    return noted_signal() == 0;
  };
  if (std::filesystem::exists(arguments.checkpoint)) {
    std::cerr << "Resuming from " << arguments.checkpoint << ".\n";
  }
  const auto start = std::chrono::steady_clock::now();
  const std::optional<double> level = arguments.loss.interval;
  spinney::Fit fit =
      level ? spinney::train_interval(data, {*level}, job.options(), monitor, job.execution())
            : spinney::train(data, job.task().loss, job.options(), monitor, job.execution());
  bar.close();
  warn(fit.warnings);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const int threads = arguments.threads > 0 ? arguments.threads : spinney::available_threads();
  const std::string shards =
      job.shards().are_several() ? "ranks: " + std::to_string(job.shards().count()) + ", " : "";
  std::cerr << "Trained in " << std::setprecision(3) << elapsed.count() << " s (" << shards
            << "threads: " << threads << ", kernels: " << name(spinney::best_isa()) << ").\n";

  fit.model = job.with_notes(fit.model);
  job.shards().together([&] {
    if (job.shards().own() == 0) fit.model.save(arguments.out);
  });
  return fit;
}

}  // namespace

void train(const TrainArguments& arguments) {
  if (Shards(arguments.reading.cluster.get()).own() == 0) check_paths(arguments);
  check_test_flags(arguments);
  Job job(arguments);
  const auto for_totals = job.has_log_link() ? job.training() : nullptr;
  const spinney::Dataset data = job.take_dataset();
  const std::vector<LabelledFile> tests = open_tests(job, arguments);
  spinney::Monitor monitor{.checkpoint = {arguments.checkpoint, arguments.checkpoint_every}};
  for (const auto& [file, answers] : tests) {
    const auto& [labels, weights, offsets, sizes] = answers;
    monitor.validation.push_back(
        data.with_rows(job.batches_of(file), labels, {weights, offsets, sizes}, job.execution()));
    monitor.metrics = job.task().metrics;
  }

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
  job.describe(data, summary);
  summary.add("rounds", model.rounds());
  if (const std::optional<spinney::Interval>& interval = model.forest().interval) {
    summary.add("interval level", interval->level);
    summary.add("interval margin", interval->margin);
  }
  if (for_totals) {
    add_totals(job, model.apply_link(scores_of(job, model, *for_totals).raw), for_totals->answers,
               "training", summary);
  }
  for (std::size_t t = 0; t < tests.size(); ++t) {
    add_test(job, model, tests[t], t == 0 ? "test" : "test " + std::to_string(t + 1), summary);
  }
  summary.finish();
}

}  // namespace cli
