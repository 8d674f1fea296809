#pragma once

// The one place that knows the forms of input. Training, serving and explaining all read this.

#include <Eigen/Core>
#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/table/dense_table.hpp"
#include "spinney/table/sparse_table.hpp"

namespace spinney {

/// Any Eigen matrix of floats or doubles, dense or sparse, behind one type. The matrix must outlive
/// the view; only an expression with no storage is evaluated and kept.
class MatrixView {
 public:
  template <class Derived>
  MatrixView(const Eigen::EigenBase<Derived>& X)
      : rows_(detail::to_size(X.rows())), columns_(detail::to_size(X.cols())) {
    using Scalar = std::remove_const_t<typename Derived::Scalar>;
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "features must be float or double: use X.cast<double>()");
    const Derived& matrix = X.derived();

    if constexpr ((Derived::Flags & Eigen::CompressedAccessBit) != 0) {
      check_rows_have_numbers();
      sparse_.emplace(matrix);
    } else if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
      holds_floats_ = std::is_same_v<Scalar, float>;
      data_ = matrix.data();
      row_stride_ = matrix.rowStride();
      column_stride_ = matrix.colStride();
    } else {
      const auto evaluated = std::make_shared<const typename Derived::PlainObject>(matrix);
      *this = MatrixView(*evaluated);
      evaluated_ = evaluated;
    }
  }

  /// Column j starts at `values[j * stride]`.
  static MatrixView of_columns(const double* values, std::size_t rows, std::size_t columns,
                               std::size_t stride) {
    using Map = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>;
    const auto index = [](std::size_t size) { return static_cast<Eigen::Index>(size); };
    return Map(values, index(rows), index(columns), index(stride));
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// Writes `columns` of the rising `rows` to `out`, a column every `stride` places.
  /// `absent` stands for the entries that a sparse matrix leaves out.
  void read(std::span<const detail::Row> rows, detail::Range columns, double absent, double* out,
            std::size_t stride) const {
    check_rows_have_numbers();
    const auto column_at = [&](std::size_t j) { return out + (j - columns.begin) * stride; };
    if (!sparse_)
      return with_dense([&](const auto& table) { table.read(rows, columns, out, stride); });
    for (std::size_t j = columns.begin; j < columns.end; ++j)
      std::fill_n(column_at(j), rows.size(), absent);
    sparse_->for_each_entry(rows, [&](std::size_t i, std::size_t j, double x) {
      if (j >= columns.begin && j < columns.end) column_at(j)[i] = x;
    });
  }

  // For the library's fast paths, which read the matrix in its own form.

  /// Returns null if the matrix is dense.
  [[nodiscard]] const detail::SparseTable* sparse() const { return sparse_ ? &*sparse_ : nullptr; }

  /// Calls `use` with a `DenseTable` of floats or of doubles.
  template <class Use>
  void with_dense(const Use& use) const {
    holds_floats_ ? use(dense<float>()) : use(dense<double>());
  }

 private:
  template <class Scalar>
  [[nodiscard]] detail::DenseTable<Scalar> dense() const {
    return {static_cast<const Scalar*>(data_), rows_, columns_, row_stride_, column_stride_};
  }

  void check_rows_have_numbers() const {
    if (rows_ <= std::numeric_limits<detail::Row>::max()) return;
    detail::fail(ErrorCode::invalid_data, rows_, " rows are over the limit of 4294967295");
  }

  std::size_t rows_;
  std::size_t columns_;
  bool holds_floats_ = false;
  const void* data_ = nullptr;
  std::ptrdiff_t row_stride_ = 0;
  std::ptrdiff_t column_stride_ = 0;
  std::optional<detail::SparseTable> sparse_;
  std::shared_ptr<const void> evaluated_;
};

namespace detail {

inline std::vector<double> column_of(const MatrixView& X, std::size_t index, double absent) {
  std::vector<double> values(X.rows());
  X.read(rows_in({0, X.rows()}), {index, index + 1}, absent, values.data(), X.rows());
  return values;
}

}  // namespace detail

}  // namespace spinney
