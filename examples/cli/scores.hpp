#pragma once

// Applying a model to a file.

#include <Eigen/Core>
#include <spinney/model.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/data_file.hpp"

namespace cli {

/// A `DataFile` that is read as the model's own table was: with its marks for missing values.
DataFile open_for(const spinney::Model& model, const std::string& path, ReadingOptions reading,
                  std::vector<std::string> noted, bool labelled);

/// The command's file, with no labels, and with the columns that it keeps among those noted.
DataFile open_to_score(const spinney::Model& model, const ScoreArguments& arguments,
                       std::vector<std::string> noted);

/// A LibSVM row that starts with label:weight looks like one with no label. Unless a flag has said
/// which it is, this warns, or refuses if the model was trained on such rows.
void check_first_words(const spinney::Model& model, const DataFile& file);

/// Prints `spinney::ModelInputs::warnings`.
void warn_of_surprises(const Tally& tally, const spinney::Model& model, const std::string& path);

struct Scores {
  /// Rows x outputs, before the link.
  Eigen::MatrixXd raw;
  Tally tally;
};

/// The scores have the `offsets` added, if there are any.
Scores score_file(const spinney::Model& model, const DataFile& file,
                  const std::vector<std::string>& ignored, const Eigen::MatrixXd& offsets,
                  int threads);

}  // namespace cli
