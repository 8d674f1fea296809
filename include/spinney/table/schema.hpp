#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "spinney/base/error.hpp"

namespace spinney {

/// Category codes are whole numbers from 0 to this. A float holds each exactly, and a format that
/// stores sets of categories as bits stays a sane size.
inline constexpr std::int32_t max_category_code = (1 << 24) - 1;

/// The most features of any dataset or model.
inline constexpr std::size_t max_features = std::size_t{1} << 24;

/// How a numeric feature is written as text. The numbers are those of the file format.
enum class Notation : std::uint8_t {
  number = 0,
  date = 1,  ///< ISO 8601, with or without a time. The value is the seconds since 1970.
  time = 2,  ///< ISO 8601. The value is the seconds since midnight.
};

struct Feature {
  /// Empty if the features have no names.
  std::string name = {};
  bool categorical = false;
  /// The label of each category code; may be empty. If the feature is not categorical, its labels
  /// have an order, and their codes are its numbers.
  std::vector<std::string> categories = {};
  Notation notation = Notation::number;

  bool operator==(const Feature&) const = default;
};

/// What the columns and the classes mean. It travels from the dataset to the saved model.
struct Schema {
  std::vector<Feature> features = {};
  /// The label of each class; may be empty.
  std::vector<std::string> class_labels = {};
  /// The texts and numbers that stood for missing values in the table; empty for the usual ones.
  /// `Columns` and the program turn them into NaN. A matrix is taken as it is.
  std::vector<std::string> missing_marks = {};
  /// If only some columns of a wide, sparse table are features: the column of each, in rising
  /// order.
  std::vector<std::int32_t> sparse_indices = {};

  bool operator==(const Schema&) const = default;

  /// The width of the table.
  [[nodiscard]] std::size_t columns() const {
    return sparse_indices.empty() ? features.size()
                                  : static_cast<std::size_t>(sparse_indices.back()) + 1;
  }
};

namespace detail {

inline std::string describe_column(const Schema& schema, std::size_t column) {
  const std::string& name = schema.features[column].name;
  return name.empty() ? concat("column ", column) : concat("column ", column, " (", name, ")");
}

inline std::size_t checked_column(int column, std::size_t columns, std::string_view option) {
  if (static_cast<std::size_t>(column) < columns) return static_cast<std::size_t>(column);
  fail(ErrorCode::invalid_option, "option ", option, " names column ", column,
       ", but the columns run from 0 to ", columns - 1);
}

inline void check_columns(const Schema& schema, std::size_t count) {
  if (count != schema.features.size()) {
    fail(ErrorCode::invalid_data, "the model has ", schema.features.size(),
         " features, but the input has ", count);
  }
}

}  // namespace detail
}  // namespace spinney
