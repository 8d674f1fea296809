#pragma once

// From a command's flags and files to the library's datasets and options.

#include <Eigen/Core>
#include <cstddef>
#include <memory>
#include <optional>
#include <spinney/fit/data/dataset.hpp>
#include <spinney/fit/task.hpp>
#include <string>
#include <vector>

#include "cli/data_file.hpp"
#include "cli/output.hpp"
#include "cli/row_sources.hpp"

namespace cli {

/// What a file gives for each row, beside its features.
struct Answers {
  Eigen::MatrixXd labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;
};

struct LabelledFile {
  DataFile file;
  Answers answers = {};
};

/// All the training rows at once, as they were read.
struct RawTable {
  Matrix X;
  Answers answers;

  [[nodiscard]] spinney::MatrixView view() const { return view_of(X); }
};

/// The columns that --label and --event name.
spinney::LabelTable labels_in(const CsvFile& notes, const LearnArguments& arguments);

class Job {
 public:
  /// Reads the training file. `more_noted` names further columns that are no features.
  Job(LearnArguments arguments, const std::vector<std::string>& more_noted = {});

  [[nodiscard]] const LearnArguments& arguments() const { return arguments_; }
  [[nodiscard]] const spinney::Task& task() const { return task_; }
  /// Whether it predicts means of the labels, through a log link.
  [[nodiscard]] bool has_log_link() const {
    return task_.loss.link() == spinney::Link::exp && !is_survival(task_.kind);
  }
  [[nodiscard]] std::shared_ptr<const LabelledFile> training() const { return training_; }
  [[nodiscard]] const CsvFile& notes() const { return training_->file.notes(); }
  [[nodiscard]] spinney::Execution execution() const {
    return {.threads = arguments_.threads, .cluster = arguments_.reading.cluster};
  }
  [[nodiscard]] Shards shards() const { return Shards(arguments_.reading.cluster.get()); }
  [[nodiscard]] const spinney::TrainOptions& options() const { return arguments_.options; }

  /// Ends the job's hold on the training file, and so on `training` and `notes`.
  spinney::Dataset take_dataset();
  /// The same, for what must see the rows before they are binned.
  RawTable take_table();
  [[nodiscard]] spinney::DatasetOptions options_for(const Answers& answers) const;

  /// A file with the training file's columns. `flags` change how it is read.
  [[nodiscard]] LabelledFile open_test(const std::string& path, const std::string& flags) const;
  /// Refuses now what scoring the file would refuse after training.
  void check_features(const DataFile& file) const {
    file.read(schema_, arguments_.ignore, [](const Matrix&) {});
  }
  /// `file` must outlive them, and so must `tally`, which they fill.
  [[nodiscard]] spinney::Batches batches_of(const DataFile& file, Tally* tally = nullptr) const;

  /// Says how long training took, and on what.
  void tell_time(double seconds) const;

  /// Adds notes on the columns, for the commands that will use the model.
  [[nodiscard]] spinney::Forest noted_in(spinney::Forest forest) const;
  /// Returns the model as it was saved, with those notes.
  spinney::Model save(const spinney::Model& model, const std::string& path) const;

  /// Adds the loss and the data's size, from this rank's rows and groups.
  void describe(std::size_t rows, std::size_t groups, Summary& summary) const;

 private:
  [[nodiscard]] DataFile open(const std::string& path, const ReadingOptions& reading) const;
  /// Also splits the flags' lists of columns, by the file's header.
  std::shared_ptr<LabelledFile> open_training(const std::vector<std::string>& more_noted);
  [[nodiscard]] spinney::Task choose_task() const;
  [[nodiscard]] Answers answers_in(const DataFile& file) const;
  void infer_schema();
  void continue_model();
  void take_stock(Tally tally);

  LearnArguments arguments_;
  std::optional<spinney::Model> start_;
  RowSources sources_;
  std::vector<std::string> noted_;
  std::shared_ptr<LabelledFile> training_;
  Opening opening_;
  spinney::Task task_;
  spinney::Schema schema_;
  std::vector<std::size_t> complete_features_;
};

}  // namespace cli
