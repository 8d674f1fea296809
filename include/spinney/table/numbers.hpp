#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "spinney/base/error.hpp"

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

  /// The values lie column by column.
  [[nodiscard]] std::span<const double> span() const { return values_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::vector<double> take() && { return std::move(values_); }

 private:
  std::vector<double> values_;
  std::size_t columns_ = 1;
};

namespace detail {

/// The numbers that each of `rows` has. A row vector gives each one, unless there is only one row.
inline std::size_t columns_for(const Numbers& numbers, std::size_t rows) {
  return numbers.span().size() == numbers.columns() && rows != 1 ? 1 : numbers.columns();
}

/// A row vector counts as a column.
inline std::size_t count_rows(const Numbers& numbers) {
  return numbers.span().size() / columns_for(numbers, 0);
}

/// Throws if it is a matrix. `what` names it.
inline std::span<const double> as_vector(const Numbers& numbers, std::string_view what) {
  if (columns_for(numbers, 0) != 1) {
    fail(ErrorCode::invalid_data, "the ", what, " must be a vector, not ", count_rows(numbers),
         " x ", numbers.columns());
  }
  return numbers.span();
}

}  // namespace detail
}  // namespace spinney
