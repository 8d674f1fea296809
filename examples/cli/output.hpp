#pragma once

// Results, as text or as JSON.

#include <Eigen/Core>
#include <cstddef>
#include <spinney/model.hpp>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cli/csv.hpp"

namespace cli {

/// The output's own name, or the class that it scores, or else its number.
std::string output_label(const spinney::Model& model, int output);

std::vector<std::string> prediction_header(const spinney::Model& model, bool raw);

/// Saves them as the CSV that `predict` prints.
void save_predictions(const std::string& path, const spinney::Model& model,
                      const Eigen::MatrixXd& predictions);

/// Named results: a line of "name: value" for each, or one JSON object.
class Summary {
 public:
  /// Nothing is printed as "none" or null.
  using Value = std::variant<std::monostate, std::string, std::size_t, int, double>;

  explicit Summary(bool as_json) : as_json_(as_json) {}

  void add(std::string name, Value value);
  void finish() const;

 private:
  bool as_json_;
  std::vector<std::pair<std::string, Value>> held_;
};

/// Numbers for each row of a file: CSV with a header, or a JSON array of objects.
class RowPrinter {
 public:
  /// The `kept` columns of `input`, which must outlive this, come before those in `names`. Start
  /// each name with a word of your own, so that a user's "=1+1" is no formula in a spreadsheet.
  RowPrinter(const std::vector<std::string>& names, const CsvFile& input,
             const std::vector<std::string>& kept, bool as_json);

  /// Prints the values of the input's next rows.
  void print(const Eigen::MatrixXd& values);
  void finish();

 private:
  void begin();
  void print_csv(const Eigen::MatrixXd& values, Eigen::Index row) const;
  void print_json(const Eigen::MatrixXd& values, Eigen::Index row) const;

  const CsvFile& input_;
  std::vector<std::size_t> kept_;
  std::vector<std::string> header_;
  bool as_json_;
  bool has_begun_ = false;
  std::size_t next_row_ = 0;
};

}  // namespace cli
