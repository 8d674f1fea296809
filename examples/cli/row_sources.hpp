#pragma once

// Where the rows' weights, offsets and groups come from. Every command finds them in this one way.

#include <Eigen/Core>
#include <spinney/model/origin.hpp>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/data_file.hpp"

namespace cli {

class RowSources {
 public:
  /// What the flags leave unsaid is as in the model's training.
  explicit RowSources(const RowArguments& flags, spinney::Origin model);

  /// The columns that are no features.
  [[nodiscard]] std::vector<std::string> columns() const;
  [[nodiscard]] std::vector<std::string> offset_columns() const;

  /// Refuses a file that lacks a column that a flag names.
  void check_flags(const DataFile& file) const;

  /// Refuses exposures, unless their logarithm belongs in the scores.
  void check_link(spinney::Link link) const;

  /// Settles on what the training file has.
  void adopt(const DataFile& file);

  /// The weights in a column or a .weight file, if there are any.
  [[nodiscard]] std::vector<double> weights_in(const DataFile& file) const;
  /// The offsets in columns or an .init file: rows x 1, rows x outputs, or rows x 0 for none.
  [[nodiscard]] Eigen::MatrixXd offsets_in(const DataFile& file) const;
  /// The name of the column of groups, which is empty if there is none.
  [[nodiscard]] std::string group_in(const DataFile& file) const;

  [[nodiscard]] bool has_exposure() const { return !used_.exposure_column.empty(); }
  [[nodiscard]] bool has_same_offsets(const spinney::Origin& model) const;

  /// The model, with notes that make later commands use these sources.
  [[nodiscard]] spinney::Forest noted_in(spinney::Forest forest) const;

 private:
  [[nodiscard]] std::string weight_in(const DataFile& file) const;
  void warn_of_lacking_weights(const DataFile& file) const;
  [[nodiscard]] Eigen::MatrixXd offsets_from_columns(const DataFile& file) const;

  RowArguments flags_;
  spinney::Origin used_;  // only its notes on the rows
};

/// One column of offsets serves all outputs.
void add_offsets(Eigen::MatrixXd& scores, const Eigen::MatrixXd& offsets);

}  // namespace cli
