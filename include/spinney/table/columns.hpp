#pragma once

// From named columns to a schema, and to the matrix of its features. The program, Python and the C
// interface only put their input into `NamedColumn`s, and so all read a table alike.

#include <Eigen/Core>
#include <bit>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "spinney/base/linkage.hpp"
#include "spinney/base/parallel/execution.hpp"
#include "spinney/table/model_inputs.hpp"
#include "spinney/table/named_column.hpp"

namespace spinney {

/// A model's input, and what in it may not be as the caller meant.
struct InputMatrix {
  /// Rows x features.
  Eigen::MatrixXd X = {};
  std::vector<Warning> warnings = {};
};

/// A table of named columns, of numbers or of text. NaN and blank text are missing, and so are
/// the schema's marks. Names are matched by `FeatureNames`, and values read by `FeatureReader`.
///
///     Columns table;
///     table.add("age", ages).add_text("city", cities);
///     auto fit = train(Dataset(table, y), SquaredError{});
///     fit.model.predict(other_table.read(fit.model.inputs()).X);
class Columns {
 public:
  Columns& add(NamedColumn column) {
    constexpr auto code = ErrorCode::invalid_data;
    if (column.name().empty()) detail::fail(code, "column ", columns_.size(), " has no name");
    if (names_.contains(column.name())) {
      detail::fail(code, "two columns are named \"", column.name(), "\"");
    }
    if (!columns_.empty() && column.rows() != rows()) {
      detail::fail(code, "column \"", column.name(), "\" has ", column.rows(),
                   " rows, but the others have ", rows());
    }
    columns_.reserve(std::bit_ceil(columns_.size() + 1));  // so that the last step cannot fail
    names_.insert(column.name());
    columns_.push_back(std::move(column));
    return *this;
  }

  Columns& add(std::string name, Numbers values) {
    return add(NamedColumn(std::move(name), std::move(values)));
  }

  /// The numbers are not copied, and so must outlive the table.
  template <class Number>
  requires std::is_arithmetic_v<Number> Columns& add_view(std::string name,
                                                          std::span<const Number> values) {
    return add(NamedColumn(std::move(name), values));
  }

  /// From any range of strings. `infer_schema` says what they become.
  template <class Texts = std::initializer_list<std::string_view>>
  Columns& add_text(std::string name, const Texts& texts) {
    return add(NamedColumn::text(std::move(name), texts));
  }

  /// Text as a data frame stores it: each row's place among the `labels`, or -1 or NaN if it is
  /// missing. The column is the one that `add_text` makes of those texts.
  Columns& add_coded(std::string name, Numbers places, std::span<const std::string> labels) {
    return add(NamedColumn(std::move(name), std::move(places))
                   .with_labels({labels.begin(), labels.end()}));
  }

  [[nodiscard]] std::size_t rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }
  [[nodiscard]] std::span<const NamedColumn> all() const { return columns_; }

  /// What `infer_schema` makes of this table with no options.
  [[nodiscard]] Schema schema() const;

  /// Rows x features. Columns are found by name, and others are ignored. A category that the
  /// schema lacks becomes NaN.
  [[nodiscard]] Eigen::MatrixXd matrix(const Schema& schema,
                                       const Execution& execution = {.threads = 1}) const {
    InputTally unwanted;
    return matrix(schema, false, unwanted, execution);
  }

  /// The same, and the cells that gave no value are added to `tally`. If the schema is `imported`,
  /// another library may have respelt its names and labels.
  [[nodiscard]] Eigen::MatrixXd matrix(const Schema& schema, bool imported, InputTally& tally,
                                       const Execution& execution) const;

  /// The same for a model, with its warnings.
  [[nodiscard]] InputMatrix read(const ModelInputs& inputs,
                                 const Execution& execution = {.threads = 1}) const {
    inputs.check_labels();
    InputTally tally;
    Eigen::MatrixXd X = matrix(*inputs.schema, inputs.imported, tally, execution);
    return {std::move(X), inputs.warnings(tally)};
  }

 private:
  std::vector<NamedColumn> columns_;
  std::set<std::string> names_;
};

/// Shows a table to a function, in one or more parts that have the same columns. It is called up to
/// twice.
using TableParts = detail::Callback<void(detail::Callback<void(const Columns&)>)>;

struct SchemaOptions {
  /// One for each row, or none. A row of weight 0 gives no category.
  std::span<const double> weights = {};
  std::vector<std::string> missing_marks = {};
  /// The schema of a model that is to be continued. Its features are kept, and get the table's new
  /// categories after their own.
  const Schema* earlier = nullptr;
  bool imported = false;
};

struct InferredSchema {
  Schema schema = {};
  std::vector<Warning> warnings = {};
};

/// A feature for each column. Unless it is declared to be otherwise, a column of text is
///
///     numbers, if it holds only those, truth values and the marks for missing values;
///     dates or times, if it holds only those, in ISO 8601;
///     refused, if it is nearly one of these, since categories would lose its order;
///     categories, in byte order, if it is none of these. A mark such as NA among them is missing,
///     unless the column also has nulls or other marks; in a file it is missing even then.
///
/// In a cluster, each rank gives its own rows and gets the answer for all of them.
InferredSchema infer_schema(TableParts parts, const SchemaOptions& options = {},
                            const Execution& execution = {});

inline InferredSchema infer_schema(const Columns& table, const SchemaOptions& options = {},
                                   const Execution& execution = {}) {
  const auto whole = [&table](detail::Callback<void(const Columns&)> use) { use(table); };
  return infer_schema(TableParts(whole), options, execution);
}

inline Schema Columns::schema() const { return infer_schema(*this, {}, {.threads = 1}).schema; }

}  // namespace spinney

#ifndef SPINNEY_COMPILED
#include "spinney/table/columns.ipp"
#endif
