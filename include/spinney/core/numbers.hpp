#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/core/error.hpp"

namespace spinney {

/// Numbers for each row, such as labels or weights, copied from any Eigen or standard vector.
/// Where a row may have several, they are a matrix with a row for each.
class Numbers {
 public:
  Numbers() = default;
  Numbers(std::initializer_list<double> values) : values_(values) {}

  template <class Number>
  requires std::is_arithmetic_v<Number> Numbers(const std::vector<Number>& values)
      : values_(values.begin(), values.end()) {}

  template <class Derived>
  Numbers(const Eigen::DenseBase<Derived>& values)
      : values_(static_cast<std::size_t>(values.size())),
        columns_(values.size() == 0 ? 1 : static_cast<std::size_t>(values.cols())) {
    Eigen::Map<Eigen::MatrixXd>(values_.data(), values.rows(), values.cols()) =
        values.derived().matrix().template cast<double>();
  }

  /// Column by column.
  [[nodiscard]] std::span<const double> span() const { return values_; }
  [[nodiscard]] std::vector<double> take() && { return std::move(values_); }

  /// A vector stands upright.
  [[nodiscard]] std::size_t rows() const { return values_.size() / columns_for(0); }

  /// How many each of `rows` has. A row vector is one for each, unless there is only one row.
  [[nodiscard]] std::size_t columns_for(std::size_t rows) const {
    return values_.size() == columns_ && rows != 1 ? 1 : columns_;
  }

  /// Throws if it is a matrix. `what` names it.
  [[nodiscard]] std::span<const double> as_vector(std::string_view what) const {
    if (columns_ != 1 && columns_ != values_.size()) {
      detail::fail(ErrorCode::invalid_data, "the ", what, " must be a vector, not ",
                   values_.size() / columns_, " x ", columns_);
    }
    return values_;
  }

 private:
  std::vector<double> values_;
  std::size_t columns_ = 1;
};

}  // namespace spinney
