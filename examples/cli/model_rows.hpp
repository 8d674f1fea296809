#pragma once

// A file's rows and labels, read as a model takes them. `report` and `refit` both need that.

#include <Eigen/Core>
#include <spinney/model.hpp>
#include <spinney/table/labelled_rows.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/data_file.hpp"
#include "cli/row_sources.hpp"

namespace cli {

/// Opens a file with all its rows at once.
DataFile open_whole(const spinney::Model& model, const std::string& path, ReadingOptions reading,
                    const RowSources& sources);

/// The columns that hold the labels, as `train` would be given them. There may be none. A
/// classifier with no names for its classes, as an imported one, is given the text labels in sorted
/// order.
LearnArguments find_answers(const DataFile& file, spinney::Model& model, const RowSources& sources,
                            const LabelledArguments& arguments);

struct ModelRows {
  Matrix X;
  spinney::Numbers labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;

  ModelRows(DataFile file, const spinney::Model& model, const LearnArguments& answers,
            const RowSources& sources, std::vector<std::string> ignored);

  [[nodiscard]] spinney::LabelledRows view() const {
    return {view_of(X), labels, weights, offsets, group_sizes};
  }
};

}  // namespace cli
