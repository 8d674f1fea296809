#pragma once

// From a command's flags and files to the library's datasets and options.

#include <Eigen/Core>
#include <cstddef>
#include <optional>
#include <spinney/data/dataset.hpp>
#include <string>
#include <vector>

#include "cli/data_file.hpp"
#include "cli/task.hpp"

namespace cli {

/// What a file gives for each row, beside its features.
struct Answers {
  Eigen::MatrixXd labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;
};

class Job {
 public:
  /// Reads the training file. `more_noted` names further columns that are no features.
  Job(LearnArguments arguments, const std::vector<std::string>& more_noted = {});

  [[nodiscard]] const LearnArguments& arguments() const { return arguments_; }
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const CsvFile& notes() const { return file_->notes(); }
  [[nodiscard]] spinney::Execution execution() const {
    return {.threads = arguments_.threads, .cluster = arguments_.reading.cluster};
  }
  [[nodiscard]] Shards shards() const { return Shards(arguments_.reading.cluster.get()); }
  [[nodiscard]] const spinney::TrainOptions& options() const { return arguments_.options; }

  /// Ends the job's hold on the training file, and so on `notes`.
  spinney::Dataset take_dataset();

  /// A file with the training file's columns. It needs no weights; if it has them, they count.
  [[nodiscard]] DataFile open(const std::string& path) const;
  [[nodiscard]] Answers answers_in(const DataFile& file) const;
  /// `file` must outlive them.
  [[nodiscard]] spinney::Batches batches_of(const DataFile& file) const;

  /// Prints the loss and the data's size.
  void describe(const spinney::Dataset& data) const;

 private:
  [[nodiscard]] const spinney::Forest* start() const;
  void resolve_names();

  LearnArguments arguments_;
  std::vector<std::string> noted_;
  std::optional<spinney::Model> start_;
  std::optional<DataFile> file_;
  Task task_;
  spinney::Schema schema_;
};

}  // namespace cli
