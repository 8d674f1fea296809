#include "cli/test_files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <spinney/metric/evaluate.hpp>

#include "cli/scores.hpp"
#include "cli/totals.hpp"

namespace cli {
namespace {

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
  const spinney::Task& task = job.task();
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
    summary.add(title + ' ' + metric.name(),
                spinney::evaluate(metric.fitted_to(model.origin()),
                                  metric.reads_raw_scores() ? scores : predictions, answers.labels,
                                  answers.weights, answers.group_sizes, job.execution()));
  }
  if (job.has_log_link()) add_totals(job, predictions, answers, title, summary);
}

}  // namespace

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

void add_scores(const Job& job, const spinney::Model& model, const LabelledFile* training,
                const std::vector<LabelledFile>& tests, Summary& summary,
                const std::string& first_title) {
  if (const std::optional<spinney::Interval>& interval = model.forest().interval) {
    summary.add("interval level", interval->level);
    summary.add("interval margin", interval->margin);
  }
  if (training != nullptr) {
    add_totals(job, model.apply_link(scores_of(job, model, *training).raw), training->answers,
               "training", summary);
  }
  for (std::size_t t = 0; t < tests.size(); ++t) {
    const std::string title = t > 0 ? "test " + std::to_string(t + 1) : first_title;
    add_test(job, model, tests[t], title, summary);
  }
}

}  // namespace cli
