#pragma once

// The files that tests/peers/make_models.py and make_catboost.py write.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/columns.hpp"
#include "support/models.hpp"

namespace test {

inline std::vector<std::string> stored_models(const std::string& extension,
                                              const std::string& folder = peer_models) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    if (name.ends_with(extension) && !name.starts_with("refused")) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

inline Eigen::MatrixXd columns_of(const cli::CsvFile& file, const std::string& prefix) {
  std::vector<Feature> columns;
  for (const std::string& name : file.header()) {
    if (name.starts_with(prefix)) columns.push_back({name});
  }
  return cli::read_features(file, columns);
}

/// The first columns of a file that make_catboost.py wrote, which hold labels and not codes.
inline Eigen::MatrixXd catboost_rows(const Model& model, const cli::CsvFile& file) {
  std::vector<Feature> features = model.schema().features;
  for (std::size_t j = 0; j < features.size(); ++j) features[j].name = file.header()[j];
  return cli::read_features(file, features);
}

/// Relative to the size of the value, or to 1 if that is greater.
inline double worst_error(const Eigen::MatrixXd& ours, const Eigen::MatrixXd& theirs) {
  REQUIRE(ours.cols() == theirs.cols());
  return ((ours - theirs).array().abs() / theirs.array().abs().max(1))
      .maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace test
