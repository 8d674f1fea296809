#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <optional>
#include <spinney/spinney.hpp>

#include "cli/commands.hpp"
#include "cli/labelled.hpp"
#include "cli/model_files.hpp"
#include "cli/progress_bar.hpp"

namespace cli {
namespace {

/// More distinct labels than this are a number or an identifier, not classes.
constexpr std::size_t max_classes = 10'000;

struct Task {
  std::string loss;
  std::vector<std::string> classes;
};

Task choose_task(const CsvFile& file, const TrainArguments& arguments) {
  if (arguments.loss == "l2") return {"l2", {}};
  const std::size_t column = file.column_named(arguments.label);
  Task task{arguments.loss, infer_classes(file, column)};
  const std::size_t count = task.classes.size();
  if (task.loss.empty()) {
    const bool numbers =
        holds_numbers(file, column, "; if the labels are classes, use --loss softmax");
    if (numbers && count != 2) {
      std::cerr << "The labels are numbers, so this is a regression; --loss softmax would make "
                   "them classes.\n";
      return {"l2", {}};
    }
    task.loss = count == 2 ? "binary" : "softmax";
  }
  const std::size_t most = task.loss == "binary" ? 2 : max_classes;
  if (count < 2 || count > most) {
    throw Refusal("column " + in_quotes(arguments.label) + " has " + std::to_string(count) +
                  " distinct labels, but the " + task.loss + " loss takes 2" +
                  (most > 2 ? " to " + std::to_string(most) : ""));
  }
  return task;
}

spinney::Schema infer_schema(const CsvFile& file, const Task& task,
                             const TrainArguments& arguments) {
  if (arguments.weight == arguments.label)
    throw Refusal("--weight and --label name the same column");
  std::vector<std::string> skipped = arguments.ignore;
  skipped.push_back(arguments.label);
  if (!arguments.weight.empty()) skipped.push_back(arguments.weight);
  if (std::ranges::count(file.header(), "") > 0)
    std::cerr << "Columns with no name are left out.\n";
  return {infer_features(file, skipped, arguments.categorical), task.classes};
}

/// The test file needs no weights; if it has the column, they count.
Rows read_test_rows(const spinney::Schema& schema, const TrainArguments& arguments) {
  const CsvFile file = open_labelled(arguments.test, arguments.csv);
  const bool weighted = std::ranges::count(file.header(), arguments.weight) > 0;
  return read_rows(file, schema, arguments.label, weighted ? arguments.weight : "");
}

void print_test_summary(const spinney::Model& model, const Rows& test,
                        const spinney::Execution& execution) {
  std::vector<spinney::Metric> metrics{spinney::Rmse{}};
  if (model.link() != spinney::Link::identity) metrics = {spinney::LogLoss{}, spinney::Accuracy{}};
  const auto has_class = [&](double label) {
    for (std::size_t row = 0; row < test.labels.size(); ++row) {
      if (test.labels[row] == label && (test.weights.empty() || test.weights[row] > 0)) return true;
    }
    return false;
  };
  if (model.link() == spinney::Link::sigmoid && has_class(0) && has_class(1)) {
    metrics.emplace_back(spinney::Auc{});
  }
  const Eigen::MatrixXd predictions = model.predict(test.X, {}, execution);
  std::cout << "test rows: " << test.labels.size() << '\n';
  for (const spinney::Metric& metric : metrics) {
    std::cout << "test " << metric.name() << ": "
              << spinney::evaluate(metric, predictions, test.labels, test.weights) << '\n';
  }
}

spinney::Fit fit_task(const Task& task, const spinney::Dataset& data,
                      const spinney::TrainOptions& options, const spinney::Monitor& monitor,
                      const spinney::Execution& execution) {
  const auto fit_with = [&](const auto& loss) {
    return spinney::train(data, loss, options, monitor, execution);
  };
  if (task.loss == "l2") return fit_with(spinney::SquaredError{});
  if (task.loss == "binary") return fit_with(spinney::BinaryLogLoss{});
  return fit_with(spinney::Softmax{static_cast<int>(task.classes.size())});
}

}  // namespace

void train(const TrainArguments& arguments) {
  check_destination(arguments.out, {arguments.file, arguments.test});
  if (arguments.options.early_stopping.patience > 0 && arguments.test.empty()) {
    throw Refusal("--patience needs --test");
  }
  std::optional<CsvFile> file = open_labelled(arguments.file, arguments.csv);
  const Task task = choose_task(*file, arguments);
  const spinney::Schema schema = infer_schema(*file, task, arguments);
  const Rows rows = read_rows(*file, schema, arguments.label, arguments.weight);
  file.reset();
  const Rows test = arguments.test.empty() ? Rows{} : read_test_rows(schema, arguments);

  const auto start = std::chrono::steady_clock::now();
  const spinney::Execution execution{.threads = arguments.threads};
  spinney::DatasetOptions options = dataset_options(schema);
  options.weights = rows.weights;
  options.max_bins = arguments.max_bins;
  const spinney::Dataset data(rows.X, rows.labels, options, execution);

  ProgressBar bar;
  spinney::Monitor monitor{.keep_going = [&bar](const spinney::Progress& progress) {
    bar.show(progress);
    return true;
  }};
  if (!test.labels.empty())
    monitor.validation = data.with_rows(test.X, test.labels, test.weights, execution);
  spinney::Forest forest =
      fit_task(task, data, arguments.options, monitor, execution).model.forest();
  bar.close();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const int threads = arguments.threads > 0 ? arguments.threads : spinney::available_threads();
  std::cerr << "Trained in " << std::setprecision(3) << elapsed.count()
            << " s (threads: " << threads << ", kernels: " << name(spinney::best_isa()) << ").\n";

  forest.attributes["label"] = arguments.label;
  const spinney::Model model(std::move(forest));
  model.save(arguments.out);
  std::cerr << "Saved " << arguments.out << ".\n";
  std::cout << "loss: " << task.loss << "\ntraining rows: " << data.rows()
            << "\nfeatures: " << model.features() << '\n';
  if (!task.classes.empty()) std::cout << "classes: " << task.classes.size() << '\n';
  std::cout << "rounds: " << model.rounds() << '\n';
  if (!test.labels.empty()) print_test_summary(model, test, execution);
}

}  // namespace cli
