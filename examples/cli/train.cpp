#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <spinney/fit/train.hpp>
#include <spinney/metric/evaluate.hpp>
#include <spinney/parallel/cpu.hpp>

#include "cli/job.hpp"
#include "cli/model_files.hpp"
#include "cli/offsets.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scores.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

struct TestFile {
  DataFile file;
  Answers answers;
};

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

bool has_both_classes(const Answers& answers, const Shards& shards) {
  std::array<std::size_t, 2> seen{};
  for (Eigen::Index row = 0; row < answers.labels.rows(); ++row) {
    if (answers.weights.empty() || answers.weights[row] > 0)
      seen.at(answers.labels(row, 0) > 0) = 1;
  }
  return shards.sum(seen[0]) > 0 && shards.sum(seen[1]) > 0;
}

/// Unless the flags name the metrics, a classifier gets the usual ones too.
std::vector<spinney::Metric> summary_metrics(const Job& job, const Answers& answers) {
  const Task& task = job.task();
  std::vector<spinney::Metric> metrics = task.metrics;
  if (!job.arguments().loss.metrics.empty() || task.classes.empty()) return metrics;
  metrics.push_back(*spinney::make_metric("accuracy"));
  if (task.kind == spinney::LossKind::binary_log_loss && has_both_classes(answers, job.shards())) {
    metrics.push_back(*spinney::make_metric("auc"));
  }
  return metrics;
}

void print_summary(const Job& job, const spinney::Model& model, const TestFile& test,
                   const std::string& title) {
  const Answers& answers = test.answers;
  const Eigen::MatrixXd scores = score_file(model, test.file, job.arguments().ignore,
                                            answers.offsets, job.arguments().threads);
  const Eigen::MatrixXd predictions = model.apply_link(scores);
  std::cout << title << " rows: " << job.shards().sum(scores.rows()) << '\n';
  for (const spinney::Metric& metric : summary_metrics(job, answers)) {
    std::cout << title << ' ' << metric.name() << ": "
              << spinney::evaluate(metric, metric.reads_raw_scores() ? scores : predictions,
                                   answers.labels, answers.weights, answers.group_sizes,
                                   job.execution())
              << '\n';
  }
}

/// With the names of the columns that other commands will look for.
spinney::Model with_notes(const spinney::Model& model, const LearnArguments& arguments) {
  spinney::Forest forest = model.forest();
  spinney::Origin origin = model.origin();
  origin.label_column = arguments.labels[0];
  if (!arguments.offsets.empty()) origin.offset_columns = arguments.offsets;
  set_origin(forest, origin);
  return spinney::Model(std::move(forest));
}

}  // namespace

void train(const TrainArguments& arguments) {
  const bool writes = Shards(arguments.reading.cluster.get()).own() == 0;
  if (writes) check_paths(arguments);
  if (arguments.tests.empty()) {
    if (arguments.options.early_stopping.patience > 0) throw Refusal("--patience needs --test");
    if (!arguments.loss.metrics.empty()) throw Refusal("--metric needs --test");
  }
  Job job(arguments);
  const spinney::Dataset data = job.take_dataset();
  ProgressBar bar;
  spinney::Monitor monitor{.keep_going =
                               [&bar](const spinney::Progress& progress) {
                                 bar.show(progress.rounds_done, progress.rounds_wanted,
                                          progress.history);
                                 return true;
                               },
                           .checkpoint = {arguments.checkpoint, arguments.checkpoint_every}};
  std::vector<TestFile> tests;
  for (const std::string& path : arguments.tests) {
    TestFile& test = tests.emplace_back(TestFile{job.open(path), {}});
    const auto& [labels, weights, offsets, sizes] = test.answers = job.answers_in(test.file);
    monitor.validation.push_back(data.with_rows(job.batches_of(test.file), labels,
                                                {weights, offsets, sizes}, job.execution()));
    monitor.metrics = job.task().metrics;
  }

  if (std::filesystem::exists(arguments.checkpoint)) {
    std::cerr << "Resuming from " << arguments.checkpoint << ".\n";
  }
  const auto start = std::chrono::steady_clock::now();
  const spinney::Fit fit =
      spinney::train(data, job.task().loss, job.options(), monitor, job.execution());
  bar.close();
  warn(fit.warnings);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const int threads = arguments.threads > 0 ? arguments.threads : spinney::available_threads();
  const std::string shards =
      job.shards().are_several() ? "ranks: " + std::to_string(job.shards().count()) + ", " : "";
  std::cerr << "Trained in " << std::setprecision(3) << elapsed.count() << " s (" << shards
            << "threads: " << threads << ", kernels: " << name(spinney::best_isa()) << ").\n";

  const spinney::Model model = with_notes(fit.model, job.arguments());
  job.shards().together([&] {
    if (writes) model.save(arguments.out);
  });
  std::cerr << "Saved " << arguments.out << ".\n";
  job.describe(data);
  std::cout << "rounds: " << model.rounds() << '\n';
  for (std::size_t t = 0; t < tests.size(); ++t) {
    print_summary(job, model, tests[t], t == 0 ? "test" : "test " + std::to_string(t + 1));
  }
}

}  // namespace cli
