#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spinney/math/math.hpp"
#include "spinney/table/feature_reader.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// A table of named columns, of numbers or of text. NaN and blank text are missing, and so are
/// the schema's marks. Text is read by `FeatureReader`.
///
///     Columns table;
///     table.add("age", ages).add_text("city", cities);
///     auto fit = train(Dataset(table, y), SquaredError{});
///     fit.model.predict(other_table.matrix(fit.model.schema()));
class Columns {
 public:
  Columns& add(std::string name, Numbers values) {
    (void)detail::as_vector(values, detail::concat("column ", name));
    return append({std::move(name), std::move(values).take()});
  }

  /// Categories, or ISO 8601 dates or times, from any range of strings.
  template <class Texts = std::initializer_list<std::string_view>>
  Columns& add_text(std::string name, const Texts& texts) {
    Column column{std::move(name), {}, true};
    for (const auto& text : texts) {
      std::string label(text);
      const auto next = static_cast<double>(column.codes.size());
      column.values.push_back(label.empty()
                                  ? math::nan
                                  : column.codes.try_emplace(std::move(label), next).first->second);
    }
    return append(std::move(column));
  }

  [[nodiscard]] std::size_t rows() const {
    return columns_.empty() ? 0 : columns_[0].values.size();
  }

  /// A feature for each column. Its categories are in byte order, and are those of the rows whose
  /// weight is not 0.
  [[nodiscard]] Schema schema(std::span<const double> weights = {}) const {
    Schema schema = spellings(weights);
    for (Feature& feature : schema.features) {
      if (feature.categorical) feature = text_feature(feature.name, feature.categories);
    }
    return schema;
  }

  /// The same, but every column of text is categorical, with a label for each distinct text.
  [[nodiscard]] Schema spellings(std::span<const double> weights = {}) const {
    Schema schema;
    for (const Column& column : columns_) {
      Feature& feature = schema.features.emplace_back(Feature{column.name, column.is_text});
      std::vector<bool> used(column.codes.size());
      for (std::size_t row = 0; column.is_text && row < rows(); ++row) {
        if (math::is_nan(column.values[row]) || (row < weights.size() && weights[row] == 0))
          continue;
        used[static_cast<std::size_t>(column.values[row])] = true;
      }
      for (const auto& [label, code] : column.codes) {
        if (used[static_cast<std::size_t>(code)] && !spelling::trimmed(label).empty())
          feature.categories.push_back(label);
      }
      std::sort(feature.categories.begin(), feature.categories.end());
    }
    return schema;
  }

  /// Rows x features. Columns are found by name, and others are ignored. A category that the
  /// schema lacks becomes NaN.
  [[nodiscard]] Eigen::MatrixXd matrix(const Schema& schema) const {
    const TextRules rules{schema.missing_marks};
    Eigen::MatrixXd X(static_cast<Eigen::Index>(rows()), std::ssize(schema.features));
    double* out = X.data();
    for (const Feature& feature : schema.features) {
      const Column& column = column_for(feature);
      const std::vector<double> recoded = read_texts(column, feature, rules);
      for (const double x : column.values) {
        if (column.is_text) {
          *out++ = math::is_nan(x) ? x : recoded[static_cast<std::size_t>(x)];
        } else {
          *out++ = spelling::is_listed_mark(x, rules) ? math::nan : x;
        }
      }
    }
    return X;
  }

 private:
  struct Column {
    std::string name;
    /// For text, codes in order of first appearance.
    std::vector<double> values;
    bool is_text = false;
    std::unordered_map<std::string, double> codes = {};
  };

  Columns& append(Column column) {
    constexpr auto code = ErrorCode::invalid_data;
    if (column.name.empty()) detail::fail(code, "column ", columns_.size(), " has no name");
    if (places_.contains(column.name)) {
      detail::fail(code, "two columns are named \"", column.name, "\"");
    }
    if (!columns_.empty() && column.values.size() != rows()) {
      detail::fail(code, "column \"", column.name, "\" has ", column.values.size(),
                   " rows, but the others have ", rows());
    }
    columns_.reserve(std::bit_ceil(columns_.size() + 1));  // so that the last step cannot fail
    places_.emplace(column.name, columns_.size());
    columns_.push_back(std::move(column));
    return *this;
  }

  [[nodiscard]] const Column& column_for(const Feature& feature) const {
    constexpr auto code = ErrorCode::invalid_data;
    if (feature.name.empty()) detail::fail(code, "the features have no names to find columns by");
    const auto place = places_.find(feature.name);
    if (place == places_.end()) detail::fail(code, "there is no column \"", feature.name, "\"");
    const Column& column = columns_[place->second];
    if (!column.is_text && !feature.categories.empty()) {
      detail::fail(code, "column \"", feature.name, "\" must hold text, not numbers");
    }
    return column;
  }

  /// The feature's value for each of the column's own codes.
  static std::vector<double> read_texts(const Column& column, const Feature& feature,
                                        const TextRules& rules) {
    const FeatureReader reader(feature, rules);
    std::vector<double> values(column.codes.size());
    for (const auto& [text, code] : column.codes) {
      const Reading reading = reader.read(text);
      if (reading.kind == Reading::Kind::unreadable && !feature.categorical) {
        detail::fail(ErrorCode::invalid_data, "column \"", feature.name, "\" must hold ",
                     feature.notation == Notation::number ? "numbers" : "ISO 8601 dates or times",
                     ", not text such as ", detail::excerpt(text));
      }
      values[static_cast<std::size_t>(code)] = reading.value;
    }
    return values;
  }

  std::vector<Column> columns_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace spinney
