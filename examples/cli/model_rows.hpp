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

/// The columns that hold the labels, as `train` would be given them. There may be none. `label` and
/// `event` are the flags, which may be empty.
LearnArguments find_answers(const DataFile& file, const spinney::Model& model,
                            const RowSources& sources, const ScoreArguments& arguments,
                            const std::string& label, const std::string& event);

/// An imported classifier has no names for its classes. Text labels stand for them in sorted order.
spinney::Model with_class_labels(const spinney::Model& model, const CsvFile& file,
                                 const std::string& label);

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
