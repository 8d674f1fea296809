#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spinney/base/buffer.hpp"
#include "spinney/base/math/math.hpp"
#include "spinney/table/feature_names.hpp"
#include "spinney/table/feature_reader.hpp"
#include "spinney/table/model_inputs.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/schema.hpp"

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
  Columns& add(std::string name, Numbers values) {
    (void)detail::as_vector(values, detail::concat("column ", name));
    return append({std::move(name), std::move(values).take()});
  }

  /// Numbers that are not copied, and so must outlive the table.
  template <class Number>
  requires std::is_arithmetic_v<Number> Columns& add_view(std::string name,
                                                          std::span<const Number> values) {
    const auto copy_to = [values](double* out) {
      for (const Number value : values) *out++ = static_cast<double>(value);
    };
    Column column{std::move(name)};
    column.view = {values.size(), copy_to};
    return append(std::move(column));
  }

  /// Categories, or ISO 8601 dates or times, from any range of strings.
  template <class Texts = std::initializer_list<std::string_view>>
  Columns& add_text(std::string name, const Texts& texts) {
    Column column{std::move(name), {}, true};
    for (const auto& text : texts) column.values.push_back(column.code_of(std::string(text)));
    return append(std::move(column));
  }

  /// Text as a data frame stores it: each row's place among the `labels`, or -1 or NaN if it is
  /// missing. The column is the one that `add_text` makes of those texts.
  Columns& add_coded(std::string name, Numbers places, std::span<const std::string> labels) {
    (void)detail::as_vector(places, detail::concat("column ", name));
    Column column{std::move(name), std::move(places).take(), true};
    std::vector<double> codes{math::nan};  // by place, from -1
    for (const std::string& label : labels) codes.push_back(column.code_of(label));
    const auto count = static_cast<double>(labels.size());
    for (std::size_t row = 0; row < column.values.size(); ++row) {
      double& value = column.values[row];
      if (math::is_nan(value)) continue;
      if (value < -1 || value >= count || value != static_cast<double>(static_cast<long>(value))) {
        detail::fail(ErrorCode::invalid_data, "column \"", column.name, "\" has ", labels.size(),
                     " labels, but row ", row, " holds the code ", value);
      }
      value = codes[static_cast<std::size_t>(value + 1)];
    }
    return append(std::move(column));
  }

  [[nodiscard]] std::size_t rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }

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
    InputTally unwanted;
    return matrix(schema, {schema.missing_marks}, false, unwanted);
  }

  /// The same for a model, just as the program reads a file, and with the program's warnings.
  [[nodiscard]] InputMatrix read(const ModelInputs& inputs) const {
    inputs.check_labels();
    InputTally tally;
    Eigen::MatrixXd X = matrix(*inputs.schema, inputs.rules(), inputs.imported, tally);
    return {std::move(X), inputs.warnings(tally)};
  }

  /// The features to which every row gives a value, for `Origin::complete_features`.
  [[nodiscard]] std::vector<std::size_t> complete_features(const Schema& schema) const {
    const std::vector<std::size_t> places = places_of(schema.features, false);
    std::vector<double> values(rows());
    std::vector<std::size_t> complete;
    for (std::size_t j = 0; j < places.size(); ++j) {
      const InputTally::Counts counts =
          read_column(columns_[places[j]], schema, j, {schema.missing_marks}, values.data());
      if (counts.missing + counts.unknown == 0) complete.push_back(j);
    }
    return complete;
  }

 private:
  struct View {
    std::size_t rows;
    std::function<void(double*)> copy_to;
  };

  struct Column {
    std::string name;
    /// For text, codes in order of first appearance.
    std::vector<double> values = {};
    bool is_text = false;
    std::unordered_map<std::string, double> codes = {};
    /// In the place of `values`.
    View view = {};

    [[nodiscard]] std::size_t rows() const { return view.copy_to ? view.rows : values.size(); }

    void copy_to(double* out) const {
      view.copy_to ? view.copy_to(out) : (void)std::ranges::copy(values, out);
    }

    /// A new label gets the next one.
    double code_of(std::string label) {
      const auto next = static_cast<double>(codes.size());
      return label.empty() ? math::nan : codes.try_emplace(std::move(label), next).first->second;
    }
  };

  Columns& append(Column column) {
    constexpr auto code = ErrorCode::invalid_data;
    if (column.name.empty()) detail::fail(code, "column ", columns_.size(), " has no name");
    if (names_.contains(column.name)) {
      detail::fail(code, "two columns are named \"", column.name, "\"");
    }
    if (!columns_.empty() && column.rows() != rows()) {
      detail::fail(code, "column \"", column.name, "\" has ", column.rows(),
                   " rows, but the others have ", rows());
    }
    columns_.reserve(std::bit_ceil(columns_.size() + 1));  // so that the last step cannot fail
    names_.insert(column.name);
    columns_.push_back(std::move(column));
    return *this;
  }

  Eigen::MatrixXd matrix(const Schema& schema, const TextRules& rules, bool imported,
                         InputTally& tally) const {
    const std::vector<std::size_t> places = places_of(schema.features, imported);
    Eigen::MatrixXd X(static_cast<Eigen::Index>(rows()), std::ssize(schema.features));
    detail::ask_for_huge_pages(X.data(), detail::to_size(X.size()) * sizeof(double));
    for (std::size_t j = 0; j < places.size(); ++j) {
      InputTally::Counts counts =
          read_column(columns_[places[j]], schema, j, rules, X.data() + j * rows());
      if (counts.missing + counts.unknown > 0) tally.features[j] = std::move(counts);
    }
    return X;
  }

  /// Each feature's column.
  [[nodiscard]] std::vector<std::size_t> places_of(std::span<const Feature> features,
                                                   bool imported) const {
    constexpr auto code = ErrorCode::invalid_data;
    std::vector<std::string> header;
    header.reserve(columns_.size());
    for (const Column& column : columns_) header.push_back(column.name);
    const FeatureNames names(features, imported);
    const bool by_order = names.go_by_order(header);
    if (by_order && header.size() != features.size()) {
      detail::fail(code, "the ", features.size(), " features have no names, so columns are taken ",
                   "in order, but there are ", header.size());
    }
    std::vector<std::size_t> places;
    for (const std::optional<std::size_t> place : names.columns_in(header)) {
      const std::size_t j = places.size();
      if (!place && !by_order) {
        detail::fail(code, "there is no column \"", names.name_in(header, j), "\"");
      }
      places.push_back(by_order ? j : place.value_or(j));
      check_takes_numbers(columns_[places[j]], features[j]);
    }
    return places;
  }

  static InputTally::Counts read_column(const Column& column, const Schema& schema,
                                        std::size_t feature, const TextRules& rules, double* out) {
    const FeatureReader reader(schema.features[feature], rules);
    column.copy_to(out);
    if (!column.is_text && schema.features[feature].categories.empty() &&
        rules.missing_marks.empty()) {  // the reader would change nothing
      const auto is_missing = [](double x) { return math::is_nan(x); };
      return {.missing = detail::to_size(std::count_if(out, out + column.rows(), is_missing))};
    }
    std::vector<std::string_view> texts(column.codes.size());
    std::vector<Reading> readings(texts.size());
    for (const auto& [text, code] : column.codes) {
      texts[static_cast<std::size_t>(code)] = text;
      readings[static_cast<std::size_t>(code)] = reader.read(text);
    }
    InputTally::Counts counts;
    for (std::size_t row = 0, rows = column.rows(); row < rows; ++row) {
      const double x = out[row];
      const bool is_text = column.is_text && !math::is_nan(x);
      const auto [kind, value] = is_text ? readings[static_cast<std::size_t>(x)] : reader.read(x);
      out[row] = value;
      if (kind == Reading::Kind::missing) ++counts.missing;
      if (kind == Reading::Kind::missing || kind == Reading::Kind::value) continue;
      const auto text = [&] {
        return is_text ? std::string(texts[static_cast<std::size_t>(x)]) : detail::concat(x);
      };
      if (kind == Reading::Kind::unreadable && !schema.features[feature].categorical) {
        detail::refuse_text(schema, feature, text());
      }
      if (counts.unknown++ == 0) {
        counts.example = detail::concat(detail::excerpt(text()), " in row ", row);
      }
    }
    return counts;
  }

  /// Where no label is a number, numbers are most likely codes, given by mistake.
  static void check_takes_numbers(const Column& column, const Feature& feature) {
    const auto is_number = [](const std::string& label) {
      return !math::is_nan(spelling::quantity(label).value_or(math::nan));
    };
    if (column.is_text || feature.categories.empty() ||
        std::ranges::any_of(feature.categories, is_number)) {
      return;
    }
    std::vector<double> values(column.rows());
    column.copy_to(values.data());
    if (std::ranges::all_of(values, math::is_nan)) return;
    detail::fail(ErrorCode::invalid_data, "column \"", column.name,
                 "\" must hold text, not numbers");
  }

  std::vector<Column> columns_;
  std::set<std::string> names_;
};

}  // namespace spinney
