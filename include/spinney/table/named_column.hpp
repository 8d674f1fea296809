#pragma once

// One named column of the caller's table, as it is stored. What it means is decided elsewhere.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/base/range.hpp"
#include "spinney/table/dates.hpp"
#include "spinney/table/labels.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/schema.hpp"
#include "spinney/table/spelling.hpp"
#include "spinney/table/text_coder.hpp"

namespace spinney {

/// The cells of a file such as CSV, which a parser has split but not read. A file has no types and
/// no null, so in its columns NA is always missing and 007 is a number.
class TextFile {
 public:
  [[nodiscard]] virtual std::size_t rows() const = 0;
  [[nodiscard]] virtual std::string_view cell(std::size_t row, std::size_t column) const = 0;
  [[nodiscard]] virtual TextRules rules() const = 0;
  /// These two are for messages. Lines count from 1.
  [[nodiscard]] virtual const std::string& path() const = 0;
  [[nodiscard]] virtual std::size_t line_of(std::size_t row) const = 0;

 protected:
  TextFile() = default;
  TextFile(const TextFile&) = default;
  TextFile& operator=(const TextFile&) = default;
  ~TextFile() = default;
};

/// A column of numbers, of coded text, or of a file's cells. It is cheap to copy.
class NamedColumn {
 public:
  /// The name, and what is known beforehand: that the values are categories, that they are the
  /// labels in `categories` in their order, or that numbers are the seconds of dates or times.
  Feature declared;

  /// NaN is missing.
  NamedColumn(std::string name, Numbers values) : declared{std::move(name)} {
    (void)detail::as_vector(values, detail::concat("column ", declared.name));
    own(std::move(values).take());
  }

  /// The numbers are not copied, and so must outlive the column.
  template <class Number>
  requires std::is_arithmetic_v<Number> NamedColumn(std::string name,
                                                    std::span<const Number> values)
      : declared{std::move(name)},
        rows_(values.size()),
        holds_floats_(std::is_same_v<Number, float>) {
    copy_ = [values](detail::Range rows, double* out) { widen(values.data(), rows, out); };
    if constexpr (std::is_integral_v<Number> && sizeof(Number) >= sizeof(double)) {
      exact_text_ = [values](std::size_t row) { return detail::concat(values[row]); };
    }
  }

  /// The file must outlive the column.
  NamedColumn(std::string name, const TextFile& file, std::size_t index)
      : declared{std::move(name)}, rows_(file.rows()), file_(&file), index_(index) {}

  NamedColumn(std::string name, TextCoder coder) : declared{std::move(name)} {
    take(std::move(coder));
  }

  /// Numbers that `write(first row, count, double* out)` gives, on any thread, as they are needed.
  template <class Write>
  static NamedColumn computed(std::string name, std::size_t rows, Write write) {
    NamedColumn column(std::move(name), Numbers{});
    column.rows_ = rows;
    column.copy_ = [write](detail::Range own, double* out) { write(own.begin, own.size(), out); };
    return column;
  }

  /// From any range of strings.
  template <class Texts = std::initializer_list<std::string_view>>
  static NamedColumn text(std::string name, const Texts& texts) {
    TextCoder coder;
    for (const auto& text : texts) coder.codes.push_back(coder.code_of(text));
    return {std::move(name), std::move(coder)};
  }

  /// The column of text in which each of these numbers is a place among the `labels`, as a data
  /// frame stores it. -1 and NaN are missing.
  [[nodiscard]] NamedColumn with_labels(std::vector<std::string> labels) const {
    const auto count = static_cast<double>(labels.size());
    for_each_number([&](double code, std::size_t row) {
      const bool is_place = code >= -1 && code < count && code == static_cast<int>(code);
      if (is_place || math::is_nan(code)) return;
      detail::fail(ErrorCode::invalid_data, "column \"", name(), "\" has ", labels.size(),
                   " labels, but row ", row, " holds the code ", code);
    });
    NamedColumn coded = *this;
    coded.labels_ = std::make_shared<const std::vector<std::string>>(std::move(labels));
    return coded;
  }

  /// A column of numbers as coded text, in which a 64-bit integer keeps every digit. It stops at
  /// `most` labels, and the remaining rows are then missing. Any other column is returned as it is.
  [[nodiscard]] NamedColumn as_text(std::size_t most = ~std::size_t{0}) const {
    if (is_text()) return *this;
    TextCoder coder;
    coder.codes.assign(rows_, TextCoder::null);
    // The code of each value so far. Classes are mostly small whole numbers.
    std::vector<std::int32_t> by_small_value(256, TextCoder::null);
    std::unordered_map<double, std::int32_t> by_value;
    for_each_number([&](double value, std::size_t row) {
      if (math::is_nan(value) || coder.labels().size() >= most) return;
      if (exact_text_ && std::abs(value) >= 0x1p53) {
        coder.codes[row] = coder.code_of(exact_text_(row));
        return;
      }
      const bool is_small = value >= 0 && value < 256 && value == static_cast<int>(value);
      std::int32_t& code = is_small ? by_small_value[static_cast<unsigned>(value)]
                                    : by_value.try_emplace(value, TextCoder::null).first->second;
      if (code == TextCoder::null) code = coder.code_of(label_of(value));
      coder.codes[row] = code;
    });
    NamedColumn coded = *this;
    coded.take(std::move(coder));
    return coded;
  }

  [[nodiscard]] const std::string& name() const { return declared.name; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] bool is_text() const { return labels_ || is_from_file(); }
  [[nodiscard]] bool is_from_file() const { return file_ != nullptr; }

  /// A file has its own rules, and any other column follows these.
  [[nodiscard]] TextRules rules(const TextRules& others = {}) const {
    return is_from_file() ? file_->rules() : others;
  }

  /// Writes the numbers of these rows or, for coded text, their places among the `labels`.
  void copy(detail::Range rows, double* out) const { copy_(rows, out); }
  [[nodiscard]] std::span<const std::string> labels() const {
    return labels_ ? *labels_ : std::span<const std::string>();
  }
  /// For a column from a file.
  [[nodiscard]] std::string_view cell(std::size_t row) const { return file_->cell(row, index_); }

  /// One row of any column, for a message. A null is empty.
  [[nodiscard]] std::string text_at(std::size_t row) const {
    if (is_from_file()) return std::string(cell(row));
    double value = 0;
    copy({row, row + 1}, &value);
    if (labels_) return value >= 0 ? labels()[static_cast<std::size_t>(value)] : "";
    return math::is_nan(value) ? "" : label_of(value);
  }

  /// Calls `use(text, how many rows, the first of them)` until all the rows of a column of text are
  /// covered, but for nulls and those of weight 0.
  void for_each_text(detail::Callback<void(std::string_view, std::size_t, std::size_t)> use,
                     std::span<const double> weights = {}) const {
    const auto counts = [&](std::size_t row) { return row >= weights.size() || weights[row] != 0; };
    std::vector<TextCount> found;  // in order of first appearance
    std::size_t row = 0;
    if (is_from_file()) {
      // Most columns repeat a few texts. Past this many, each cell is handed over by itself.
      const std::size_t most = std::min<std::size_t>(rows_, 2048);
      detail::HashIndex index(most);
      for (; row < rows_ && found.size() < most; ++row) {
        if (!counts(row)) continue;
        const std::string_view text = cell(row);
        const std::uint64_t hash = detail::key_of_bytes(text);
        const std::size_t known =
            index.find(hash, [&](std::size_t i) { return found[i].text == text; });
        if (known != detail::HashIndex::none) {
          ++found[known].rows;
        } else {
          index.add(hash, found.size());
          found.push_back({text, 1, row});
        }
      }
    } else {
      std::vector<std::size_t> place_of(labels().size(), detail::HashIndex::none);
      for_each_number([&](double code, std::size_t own_row) {
        if (!(code >= 0) || !counts(own_row)) return;
        const auto label = static_cast<std::size_t>(code);
        if (place_of[label] == detail::HashIndex::none) {
          place_of[label] = found.size();
          found.push_back({labels()[label], 0, own_row});
        }
        ++found[place_of[label]].rows;
      });
    }
    for (const TextCount& each : found) use(each.text, each.rows, each.first_row);
    for (; is_from_file() && row < rows_; ++row) {
      if (counts(row)) use(cell(row), 1, row);
    }
  }

  /// Such as "in row 5" or "on line 7".
  [[nodiscard]] std::string where(std::size_t row) const {
    return is_from_file() ? detail::concat("on line ", file_->line_of(row))
                          : detail::concat("in row ", row);
  }

  /// A message that names the cell.
  [[nodiscard]] std::string about(std::size_t row, std::string_view problem) const {
    const std::string place = is_from_file()
                                  ? detail::concat(file_->path(), ", line ", file_->line_of(row))
                                  : detail::concat("row ", row);
    return detail::concat(place, ", column ", detail::excerpt(name()), ": ", problem);
  }

  [[noreturn]] void refuse(std::size_t row, std::string_view problem) const {
    detail::fail(ErrorCode::invalid_data, about(row, problem));
  }

 private:
  struct TextCount {
    std::string_view text;
    std::size_t rows;
    std::size_t first_row;
  };

  template <class Number>
  static void widen(const Number* values, detail::Range rows, double* out) {
    if constexpr (std::is_same_v<Number, double>) {
      std::copy_n(values + rows.begin, rows.size(), out);
    } else {
#pragma GCC unroll 4
      for (std::size_t row = rows.begin; row < rows.end; ++row)
        *out++ = static_cast<double>(values[row]);
    }
  }

  template <class Number>
  void own(std::vector<Number> values) {
    rows_ = values.size();
    copy_ = [kept = std::make_shared<const std::vector<Number>>(std::move(values))](
                detail::Range rows, double* out) { widen(kept->data(), rows, out); };
  }

  void take(TextCoder coder) {
    own(std::move(coder.codes));
    labels_ = std::make_shared<const std::vector<std::string>>(std::move(coder.labels_));
  }

  /// A date or a time is spelt in ISO 8601, unless that would lose some of its digits.
  [[nodiscard]] std::string label_of(double value) const {
    const std::optional<std::string> iso = spelling::iso_text(value, declared.notation);
    if (iso && spelling::seconds(*iso, declared.notation) == value) return *iso;
    if (holds_floats_ && value != std::floor(value))
      return detail::concat(static_cast<float>(value));
    return std::string(spelling::NumberText(value).view());
  }

  template <class Use>
  void for_each_number(const Use& use) const {
    std::array<double, 1024> block;
    for (std::size_t first = 0; first < rows_; first += block.size()) {
      const std::size_t count = std::min(block.size(), rows_ - first);
      copy({first, first + count}, block.data());
      for (std::size_t i = 0; i < count; ++i) use(block[i], first + i);
    }
  }

  std::size_t rows_ = 0;
  bool holds_floats_ = false;
  detail::Closure<void(detail::Range, double*)> copy_;
  detail::Closure<std::string(std::size_t)> exact_text_;  // only for integers that a double rounds
  std::shared_ptr<const std::vector<std::string>> labels_;
  const TextFile* file_ = nullptr;
  std::size_t index_ = 0;
};

}  // namespace spinney
