#pragma once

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

struct PredictArguments {
  std::string model;
  std::string file;
  bool raw = false;
  int threads = 0;
  CsvOptions csv;
};

void train(const TrainArguments& arguments);
void predict(const PredictArguments& arguments);

}  // namespace cli
