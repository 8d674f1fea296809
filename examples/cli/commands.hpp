#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/csv.hpp"
#include "spinney/boost/options.hpp"

namespace cli {

struct TrainArguments {
  std::string file;
  std::string label;
  std::string out;
  std::string test;
  std::string weight;
  /// Empty to choose from the labels.
  std::string loss;
  std::vector<std::string> categorical;
  std::vector<std::string> ignore;
  spinney::TrainOptions options;
  int max_bins = 255;
  int threads = 0;
  CsvOptions csv;
};

/// For the commands that apply a model to a file.
struct ScoreArguments {
  std::string model;
  std::string file;
  std::vector<std::string> ignore;
  std::optional<int> rounds;
  bool raw = false;
  int threads = 0;
  CsvOptions csv;
};

struct ReportArguments : ScoreArguments {
  std::string out;
  std::string label;
  std::string weight;
  std::string train;
  std::optional<double> l2;
};

struct ConvertArguments {
  std::string model;
  std::string to;
  std::string out;
  std::optional<int> rounds;
};

void train(const TrainArguments& arguments);
void predict(const ScoreArguments& arguments);
void shap(const ScoreArguments& arguments);
void report(const ReportArguments& arguments);
void convert(const ConvertArguments& arguments);

}  // namespace cli
