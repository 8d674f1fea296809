#pragma once

#include <concepts>
#include <cstddef>
#include <span>
#include <utility>

#include "spinney/base/math/math.hpp"
#include "spinney/table/numbers.hpp"

namespace spinney {

/// What prediction adds to the raw scores, before the link.
class Offsets {
 public:
  Offsets() = default;
  /// The same for every row and output. 0 says that the rows have none.
  Offsets(double all) : is_constant_(true), constant_(all) {}
  /// One for each output, for `predict_row`. They are borrowed, so that nothing is allocated.
  Offsets(std::span<const double> by_output) : by_output_(by_output) {}
  /// A vector with one for each row, or a matrix of rows x outputs. They are copied.
  Offsets(Numbers by_row) : by_row_(std::move(by_row)) {}
  template <std::convertible_to<Numbers> Values>
  Offsets(const Values& by_row) : by_row_(by_row) {}

  [[nodiscard]] bool empty() const { return !is_constant_ && values().empty(); }

  /// Throws unless they are finite and fit scores of this shape.
  void check(std::size_t rows, std::size_t outputs) const {
    constexpr auto code = ErrorCode::invalid_data;
    const std::size_t count = values().size();
    const std::size_t columns = by_output_.empty() ? detail::columns_for(by_row_, rows) : count;
    if (count != 0 && count != rows * columns)
      detail::fail(code, "there are ", rows, " rows but ", count / columns, " offsets");
    if (columns != 1 && columns != outputs) {
      detail::fail(code, "the rows have ", columns, " offsets each, but the model has ", outputs,
                   " outputs");
    }
    if (!math::is_finite(constant_)) detail::fail(code, "the offset is not finite");
    for (std::size_t i = 0; i < count; ++i) {
      if (!math::is_finite(values()[i]))
        detail::fail(code, "row ", i % rows, " has the offset ", values()[i],
                     ", which is not finite");
    }
  }

  /// `check` must have passed for so many `rows`.
  [[nodiscard]] double at(std::size_t row, std::size_t output, std::size_t rows) const {
    if (is_constant_) return constant_;
    return values()[values().size() == rows ? row : output * rows + row];
  }

 private:
  /// Column by column.
  [[nodiscard]] std::span<const double> values() const {
    return by_output_.empty() ? by_row_.span() : by_output_;
  }

  bool is_constant_ = false;
  double constant_ = 0;
  std::span<const double> by_output_;
  Numbers by_row_;
};

}  // namespace spinney
