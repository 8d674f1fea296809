#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <span>
#include <spinney/base/parallel/shards.hpp>
#include <spinney/model/forest.hpp>
#include <spinney/table/matrix_view.hpp>
#include <spinney/table/model_inputs.hpp>
#include <string>
#include <variant>
#include <vector>

#include "cli/libsvm.hpp"
#include "cli/reading_options.hpp"

namespace cli {

using spinney::Shards;
using Tally = spinney::InputTally;
using Matrix = std::variant<Eigen::MatrixXd, SparseRows>;

inline spinney::MatrixView view_of(const Matrix& X) {
  return std::visit([](const auto& own) { return spinney::MatrixView(own); }, X);
}

/// A CSV or LibSVM file. It is held whole or, with `batch_rows`, read again for each pass. In a
/// cluster it stands for this rank's share of the rows.
class DataFile {
 public:
  /// `noted` names the columns that are no features, such as the label. A file that is `labelled`
  /// must have rows, and loses any that are empty.
  DataFile(std::string path, const ReadingOptions& options, std::vector<std::string> noted,
           bool labelled);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_libsvm() const { return is_libsvm_; }

  [[nodiscard]] const ReadingOptions& options() const { return options_; }
  [[nodiscard]] Shards shards() const { return Shards(options_.cluster.get()); }

  [[nodiscard]] spinney::Execution execution() const {
    return {.threads = options_.threads, .cluster = options_.cluster};
  }

  /// Splits a flag's lists of columns. A name that the header has may hold commas.
  [[nodiscard]] std::vector<std::string> names_in(std::span<const std::string> lists) const;

  /// See `file_beside`.
  [[nodiscard]] std::optional<std::string> beside(const std::string& ending) const;

  /// Finds a LibSVM row that starts with what may be label:weight.
  [[nodiscard]] std::optional<std::size_t> first_line_with_no_label() const;

  /// The cells of all the rows, in at least those of the `noted` columns that the file has.
  [[nodiscard]] const CsvFile& notes() const { return libsvm_ ? libsvm_->notes : *table_; }

  /// See `spinney::infer_schema`. A LibSVM file's features have no names, unless it is so wide that
  /// only the columns in use become features.
  [[nodiscard]] spinney::Schema infer(std::span<const std::string> ignored,
                                      std::span<const spinney::Feature> declared = {},
                                      std::span<const double> weights = {}) const;
  /// A model, with the categories or the sparse columns that only this file has.
  [[nodiscard]] spinney::Forest extend(spinney::Forest forest, std::span<const std::string> ignored,
                                       std::span<const double> weights) const;

  /// Calls `use` with the rows' features, part by part.
  Tally read(const spinney::Schema& schema, std::span<const std::string> ignored,
             const std::function<void(Matrix)>& use) const;

  /// The feature that a flag names: by its name, or else by its index.
  [[nodiscard]] int find_feature(const spinney::Schema& schema, const std::string& name) const;

  /// Takes the groups from `column`, or else from any qids or file of sizes. A share of the rows
  /// then moves to hold whole groups.
  void find_groups(const std::string& column);
  [[nodiscard]] bool has_groups() const { return has_groups_; }
  [[nodiscard]] const std::vector<std::size_t>& group_sizes() const { return group_sizes_; }

 private:
  void take_share();
  /// Returns the number of rows whose cells are all empty.
  std::size_t load();
  /// The notes of all ranks' rows.
  [[nodiscard]] CsvParts all_notes() const;
  void gather_notes(const CsvFile& part);
  void for_each_csv_part(const std::function<void(const CsvFile&)>& use) const;
  void for_each_libsvm_part(const std::function<void(const LibsvmRows&)>& use) const;
  /// `known` and the LibSVM columns that any rank has an entry in, in rising order.
  [[nodiscard]] std::vector<std::int32_t> columns_in_use(std::vector<std::int32_t> known) const;
  [[nodiscard]] std::vector<std::string> skipped(std::span<const std::string> ignored) const;

  std::string path_;
  ReadingOptions options_;
  std::vector<std::string> noted_;
  std::vector<std::string> header_;  // of the whole CSV file
  bool labelled_;
  bool is_libsvm_;
  int width_ = 0;
  bool has_groups_ = false;
  std::vector<std::size_t> group_sizes_;
  std::optional<CsvFile> table_;  // the whole CSV file, or else the notes
  std::optional<LibsvmRows> libsvm_;
};

/// Makes the counts those of all ranks.
void add_up(Tally& tally, const Shards& shards);

/// Whether the options, or else the file's name, say so.
bool is_libsvm(const std::string& path, const ReadingOptions& options);

}  // namespace cli
