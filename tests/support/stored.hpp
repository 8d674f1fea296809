#pragma once

// The files that tests/peers/make_models.py writes.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/columns.hpp"
#include "support/models.hpp"

namespace test {

inline std::vector<std::string> stored_models(const std::string& extension) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(peer_models)) {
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

/// Relative to the size of the value, or to 1 if that is greater.
inline double worst_error(const Eigen::MatrixXd& ours, const Eigen::MatrixXd& theirs) {
  REQUIRE(ours.cols() == theirs.cols());
  return ((ours - theirs).array().abs() / theirs.array().abs().max(1))
      .maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace test
