#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/data/contents.hpp"
#include "spinney/model/derived.hpp"

namespace spinney::detail {

/// What a column is to the trees.
enum class Role : std::uint8_t {
  input,
  statistic,
  projection,
  linear_score,
  replaced,  ///< An input whose statistics stand in for it.
  hidden,    ///< A step towards other columns.
};

/// `values` are stored column by column, and may be empty.
inline Numbers matrix_of(std::span<const double> values, std::size_t rows) {
  if (values.empty()) return {};
  return Eigen::MatrixXd::Map(values.data(), static_cast<Eigen::Index>(rows),
                              static_cast<Eigen::Index>(values.size() / rows));
}

/// A dataset's raw rows, with the derived columns that need no labels.
class WideTable {
 public:
  /// `data` was made from `X`, and must outlive this.
  WideTable(const MatrixView& X, const DatasetContents& data)
      : schema_(data.binning->schema),
        rows_(data.row_data.kept.size()),
        values_(rows_ * X.columns()),
        roles_(X.columns(), Role::input) {
    std::vector<Row> kept(rows_);
    for (std::size_t row = 0; row < rows_; ++row) kept[row] = data.row_data.kept.input_row(row);
    X.read(kept, {0, X.columns()}, data.binning->absent, values_.data(), rows_);
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return roles_.size(); }
  [[nodiscard]] const double* data() const { return values_.data(); }
  [[nodiscard]] std::span<const double> column(std::size_t j) const {
    return std::span(values_).subspan(j * rows_, rows_);
  }
  [[nodiscard]] Role role(std::size_t j) const { return roles_[j]; }
  [[nodiscard]] const std::vector<DerivedColumn>& derived() const { return derived_; }

  /// The column must not be an input.
  [[nodiscard]] const DerivedColumn& derivation_of(std::size_t j) const {
    return derived_[j - schema_.features.size()];
  }

  [[nodiscard]] std::string name_of(std::size_t j) const {
    if (j >= schema_.features.size()) return derivation_of(j).name;
    const std::string& name = schema_.features[j].name;
    return name.empty() ? concat("f", j) : name;
  }

  /// Returns the new column's number.
  std::uint32_t add(DerivedColumn column, Role role) {
    values_.resize(values_.size() + rows_);
    derive(column, values_.data(), rows_, rows_, &values_[columns() * rows_]);
    derived_.push_back(std::move(column));
    roles_.push_back(role);
    return static_cast<std::uint32_t>(columns() - 1);
  }

  void set_missing(std::size_t j, std::size_t row) { values_[j * rows_ + row] = math::nan; }
  void mark_replaced(std::size_t j) { roles_[j] = Role::replaced; }

  /// At most `most` of a column's values, evenly spaced.
  [[nodiscard]] std::vector<double> sample(std::size_t j, std::size_t most = 8192) const {
    std::vector<double> values(std::min(most, rows_));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = column(j)[i * rows_ / values.size()];
    return values;
  }

 private:
  const Schema& schema_;
  std::size_t rows_;
  std::vector<double> values_;
  std::vector<Role> roles_;
  std::vector<DerivedColumn> derived_;
};

}  // namespace spinney::detail
