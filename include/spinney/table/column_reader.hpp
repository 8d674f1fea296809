#pragma once

// From one column to one feature's values.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/table/feature_reader.hpp"
#include "spinney/table/named_column.hpp"

namespace spinney::detail {

class ColumnReader {
 public:
  /// The cells that gave no value.
  struct Counts {
    std::size_t missing = 0;
    std::size_t unknown = 0;
    std::size_t first_unknown_row = ~std::size_t{0};

    void add(const Counts& other) {
      *this = {missing + other.missing, unknown + other.unknown,
               std::min(first_unknown_row, other.first_unknown_row)};
    }
  };

  /// The feature and the rules' marks must outlive it.
  ColumnReader(const NamedColumn& column, const Feature& feature, const TextRules& rules)
      : column_(feature.categories.empty() ? column : column.as_text()),
        feature_(&feature),
        rules_(rules),
        reader_(feature, rules) {
    if (!column.is_text() && !column_.labels().empty() && !takes_numbers(feature))
      fail(ErrorCode::invalid_data, "column \"", column.name(), "\" must hold text, not numbers");
    if (column_.is_from_file() || !column_.is_text()) return;
    readings_.emplace_back();
    for (const std::string& label : column_.labels()) {
      Reading& reading = readings_.emplace_back(reader_.read(label));
      // A frame's categories that were all null in training left the feature with no labels.
      const bool may_be_new =
          feature.categorical && feature.categories.empty() && !rules.pads_numbers;
      if (may_be_new && reading.kind == Reading::Kind::unreadable)
        reading.kind = Reading::Kind::unknown;
    }
  }

  void read(Range rows, double* out, Counts& all) const {
    Counts counts;
    const auto read_each = [&](const auto& reading_of) {
      for (std::size_t row = rows.begin; row < rows.end; ++row, ++out) {
        const auto [kind, value] = reading_of(row);
        *out = value;
        if (kind != Reading::Kind::value) note(kind, row, counts);
      }
    };
    if (!column_.is_from_file()) column_.copy(rows, out);
    if (column_.is_from_file()) {
      read_each([&](std::size_t row) { return reader_.read(column_.cell(row)); });
    } else if (column_.is_text()) {
      read_each(
          [&](std::size_t) { return readings_[*out >= 0 ? static_cast<unsigned>(*out) + 1 : 0]; });
    } else if (!rules_.missing_marks.empty()) {
      read_each([&](std::size_t) { return reader_.read(*out); });
    } else {
      for (std::size_t i = 0; i < rows.size(); ++i) counts.missing += math::is_nan(out[i]) ? 1 : 0;
    }
    all.add(counts);
  }

 private:
  void note(Reading::Kind kind, std::size_t row, Counts& counts) const {
    if (kind == Reading::Kind::unreadable)
      column_.refuse(row, why_unreadable(*feature_, column_.text_at(row), column_.is_from_file()));
    if (kind == Reading::Kind::missing) {
      ++counts.missing;
    } else if (counts.unknown++ == 0) {
      counts.first_unknown_row = row;
    }
  }

  NamedColumn column_;
  const Feature* feature_;
  TextRules rules_;
  FeatureReader reader_;
  std::vector<Reading> readings_;  // by code, from -1
};

}  // namespace spinney::detail
