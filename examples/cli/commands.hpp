#pragma once

#include <optional>
#include <spinney/loss/catalogue.hpp>
#include <string>
#include <vector>

#include "cli/model_options.hpp"
#include "cli/reading_options.hpp"
#include "spinney/fit/data/dataset_options.hpp"
#include "spinney/policy/options.hpp"

namespace cli {

struct LossArguments {
  /// If it is empty, the labels choose the loss.
  std::string name;
  spinney::LossParameters parameters;
  std::vector<std::string> metrics;
  std::optional<double> interval;
};

/// The columns that hold what a row has beside its features and labels.
struct RowArguments {
  std::string weight;
  bool no_weight = false;
  std::vector<std::string> offsets;
  std::string exposure;
  bool no_offset = false;
  std::string group;
};

/// The arguments of the commands that train. Columns and classes are given by name.
struct LearnArguments {
  std::string file;
  ReadingOptions reading;
  std::vector<std::string> labels;
  std::string event;
  RowArguments rows;
  std::vector<std::string> categorical;
  std::vector<std::string> orders;
  std::vector<std::string> ignore;
  LossArguments loss;
  spinney::TrainOptions options;
  std::optional<double> decay;
  std::vector<std::string> increasing;
  std::vector<std::string> decreasing;
  std::vector<std::string> interactions;
  std::vector<std::string> class_weights;
  spinney::Defaulted<int> max_bins = spinney::DatasetOptions{}.max_bins;
  spinney::Defaulted<int> min_rows_per_bin = spinney::DatasetOptions{}.min_rows_per_bin;
  bool absent_is_missing = false;
  std::string start_from;
  ModelOptions model_options;
  int threads = 0;
  bool json = false;
};

/// The arguments of `train --auto`.
struct AutoArguments {
  bool wanted = false;
  int effort = 2;
  std::size_t max_bytes = 0;
  std::string fold_group;
  std::string fold_time;
  bool no_derived_columns = false;
  std::string out_of_fold;
};

struct TrainArguments : LearnArguments {
  std::string out;
  std::vector<std::string> tests;
  /// The reading flags of each, or of all.
  std::vector<std::string> test_readings;
  std::string checkpoint;
  int checkpoint_every = 10;
  std::optional<double> holdout;
  bool derived_columns = false;
  AutoArguments automatic;
};

struct CvArguments : LearnArguments {
  int folds = 5;
  bool stratify = false;
  bool no_stratify = false;
  std::string fold_group;
  std::string fold_column;
  std::string out;
  std::string out_of_fold;
};

/// The arguments of the commands that apply a model to a file.
struct ScoreArguments {
  std::string model;
  ModelOptions model_options;
  std::string file;
  ReadingOptions reading;
  RowArguments rows;
  std::vector<std::string> ignore;
  std::optional<int> rounds;
  int threads = 0;
  /// These two are for the commands that print a row for each of the file's.
  std::vector<std::string> keep;
  bool json = false;
};

struct PredictArguments : ScoreArguments {
  bool raw = false;
};

/// The arguments of the commands that also read the file's labels, and save what they make.
struct LabelledArguments : ScoreArguments {
  std::string out;
  std::string label;
  std::string event;
  std::optional<double> l2;
};

struct ReportArguments : LabelledArguments {
  std::string train;
  std::string train_reading;
  std::string metric;
};

struct RefitArguments : LabelledArguments {
  std::optional<double> learning_rate;
};

struct ConvertArguments {
  std::string model;
  ModelOptions model_options;
  std::string to;
  std::string out;
  std::optional<int> rounds;
  std::string prefix;
};

/// Returns the main file's options as these reading flags change them, for a command's other file.
ReadingOptions other_reading(ReadingOptions main, const Opening& opening, const std::string& flags);

void train(const TrainArguments& arguments);
/// `train` calls this once it has checked the flags.
void train_automatically(const TrainArguments& arguments);
void cross_validate(const CvArguments& arguments);
void predict(const PredictArguments& arguments);
void shap(const ScoreArguments& arguments);
void report(const ReportArguments& arguments);
void refit(const RefitArguments& arguments);
void convert(const ConvertArguments& arguments);

}  // namespace cli
