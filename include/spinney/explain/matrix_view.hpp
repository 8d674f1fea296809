#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "spinney/core/error.hpp"
#include "spinney/core/table.hpp"

namespace spinney {

/// Any Eigen matrix of floats or doubles, dense or sparse, behind one type. The matrix must outlive
/// the view; only an expression with no storage is evaluated and kept.
class MatrixView {
 public:
  template <class Derived>
  MatrixView(const Eigen::EigenBase<Derived>& X)
      : rows_(static_cast<std::size_t>(X.rows())), columns_(static_cast<std::size_t>(X.cols())) {
    if (rows_ > std::numeric_limits<detail::Row>::max()) {
      detail::fail(ErrorCode::invalid_data, rows_, " rows are over the limit of 4294967295");
    }
    const auto bind = [this](const auto& table) {
      read_ = [table](const Request& request) { read_from(table, request); };
    };
    if constexpr ((Derived::Flags & (Eigen::CompressedAccessBit | Eigen::DirectAccessBit)) != 0) {
      detail::with_table(X, bind);
    } else {
      const auto evaluated = std::make_shared<const typename Derived::PlainObject>(X.derived());
      detail::with_table(*evaluated, bind);
      evaluated_ = evaluated;
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// Writes `columns` of the rising `rows` to `out`, a column every `stride` places.
  /// `absent` stands for the entries that a sparse matrix leaves out.
  void read(std::span<const detail::Row> rows, detail::Range columns, double absent, double* out,
            std::size_t stride) const {
    read_({rows, columns, absent, out, stride});
  }

 private:
  struct Request {
    std::span<const detail::Row> rows;
    detail::Range columns;
    double absent;
    double* out;
    std::size_t stride;
  };

  template <class Table>
  static void read_from(const Table& table, const Request& request) {
    const auto column_at = [&](std::size_t j) {
      return request.out + (j - request.columns.begin) * request.stride;
    };
    for (std::size_t j = request.columns.begin; j < request.columns.end; ++j) {
      if constexpr (Table::is_sparse) {
        std::fill_n(column_at(j), request.rows.size(), request.absent);
      } else {
        table.read_column(j, request.rows, column_at(j));
      }
    }
    if constexpr (Table::is_sparse) {
      table.for_each_entry(request.rows, [&](std::size_t i, std::size_t j, double x) {
        if (j >= request.columns.begin && j < request.columns.end) column_at(j)[i] = x;
      });
    }
  }

  std::size_t rows_;
  std::size_t columns_;
  std::shared_ptr<const void> evaluated_;
  std::function<void(const Request&)> read_;
};

namespace detail {

inline std::vector<double> column_of(const MatrixView& X, std::size_t index, double absent) {
  std::vector<double> values(X.rows());
  X.read(rows_in({0, X.rows()}), {index, index + 1}, absent, values.data(), X.rows());
  return values;
}

}  // namespace detail
}  // namespace spinney
