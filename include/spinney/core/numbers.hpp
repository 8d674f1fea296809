#pragma once

#include <Eigen/Core>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <vector>

#include "spinney/core/error.hpp"

namespace spinney {

/// One number a row, such as labels or weights, copied from any Eigen or standard vector.
class Numbers {
 public:
  Numbers() = default;
  Numbers(std::initializer_list<double> values) : values_(values) {}

  template <class Number>
  requires std::is_arithmetic_v<Number> Numbers(const std::vector<Number>& values)
      : values_(values.begin(), values.end()) {}

  template <class Derived>
  Numbers(const Eigen::DenseBase<Derived>& values) {
    if (values.rows() != 1 && values.cols() != 1 && values.size() != 0) {
      detail::fail(ErrorCode::invalid_data, "labels and weights must be vectors, not ",
                   values.rows(), " x ", values.cols());
    }
    values_.resize(static_cast<std::size_t>(values.size()));
    Eigen::Map<Eigen::MatrixXd>(values_.data(), values.rows(), values.cols()) =
        values.derived().matrix().template cast<double>();
  }

  [[nodiscard]] std::span<const double> span() const { return values_; }
  [[nodiscard]] std::vector<double> take() && { return std::move(values_); }

 private:
  std::vector<double> values_;
};

}  // namespace spinney
