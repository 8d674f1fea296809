#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/range.hpp"
#include "spinney/table/feature_names.hpp"
#include "spinney/table/feature_reader.hpp"
#include "spinney/table/model_inputs.hpp"

namespace spinney {

enum class OnUnknown {
  count,   ///< An unknown name is ignored, and an unknown category is missing.
  refuse,  ///< It is an error.
  /// An unknown name is ignored only if every feature is set, since it may be a misspelling of one
  /// that is not. For categories this is `count`.
  refuse_if_incomplete,
};

struct NamedRowOptions {
  OnUnknown names = OnUnknown::refuse_if_incomplete;
  OnUnknown categories = OnUnknown::count;
};

/// One request's fields, as a row for the model. Names are matched by `FeatureNames`, and values
/// are read by `FeatureReader`. A field that is not set is missing.
///
///     NamedRow row(model.inputs());  // once for each thread and model
///     row.clear().set("age", 41).set("city", "Oslo");
///     model.predict_row(row.values(), out);
///
/// Only making one, `warnings` and errors allocate. A `set` that throws changes nothing.
class NamedRow {
 public:
  /// A name that has been looked up. It serves all the rows of one model.
  class Handle {
   public:
    /// Whether the model has such a feature.
    explicit operator bool() const { return match_.has_value(); }

   private:
    friend NamedRow;

    std::shared_ptr<const Schema> schema_;
    std::optional<FeatureNames::Match> match_;
    std::string name_;
  };

  explicit NamedRow(ModelInputs inputs, const NamedRowOptions& options = {})
      : inputs_(std::move(inputs)),
        options_(options),
        names_(features(), inputs_.imported),
        values_(features().size(), math::nan),
        fields_(features().size()) {
    inputs_.check_labels();
    readers_.reserve(features().size());
    for (const Feature& feature : features()) {
      if (const auto match = names_.find(feature.name); match && match->feature < readers_.size()) {
        detail::fail(ErrorCode::invalid_model, "two of the model's features are named ",
                     detail::excerpt(feature.name));
      }
      readers_.emplace_back(feature, inputs_.rules());
    }
  }

  /// If unknown names are refused, that happens here. Otherwise each `set` counts one.
  [[nodiscard]] Handle handle(std::string_view name) const {
    Handle handle;
    handle.schema_ = inputs_.schema;
    handle.match_ = names_.find(name);
    handle.name_ = name;
    if (!handle) check_may_ignore(name);
    return handle;
  }

  /// For a feature with labels, the number is a label and not a code. NaN is missing.
  NamedRow& set(std::string_view name, double value) { return put(names_.find(name), name, value); }
  NamedRow& set(const Handle& field, double value) {
    return put(match_of(field), field.name_, value);
  }

  /// A label, a number, a date, a time, or a mark for a missing value.
  NamedRow& set(std::string_view name, std::string_view text) {
    return put(names_.find(name), name, text);
  }
  NamedRow& set(const Handle& field, std::string_view text) {
    return put(match_of(field), field.name_, text);
  }

  /// A null is missing. As a template, this leaves a literal 0 to be a number.
  template <class Name>
  NamedRow& set(const Name& field, std::same_as<std::nullptr_t> auto /*null*/) {
    return set(field, math::nan);
  }

  /// Starts the next request: all is missing, and the counts are 0.
  NamedRow& clear() {
    for (double& value : values_) value = math::nan;
    for (Field& field : fields_) field = {};
    unknown_names_ = 0;
    unknown_categories_ = 0;
    return *this;
  }

  /// A value for each feature. It throws if a name was unknown and a feature is not set, unless the
  /// options allow that.
  [[nodiscard]] std::span<const double> values() const {
    if (unknown_names_ > 0 && options_.names == OnUnknown::refuse_if_incomplete)
      check_is_complete();
    return values_;
  }

  [[nodiscard]] std::size_t unknown_names() const { return unknown_names_; }
  [[nodiscard]] std::size_t unknown_categories() const { return unknown_categories_; }

  /// Warns of what is unknown, and of missing values in features that had none in training.
  [[nodiscard]] std::vector<Warning> warnings() const {
    InputTally tally;
    for (std::size_t j = 0; j < fields_.size(); ++j) {
      if (names_.is_dropped(j)) continue;
      if (fields_[j].kind == Reading::Kind::missing) tally[j].missing = 1;
      if (fields_[j].kind != Reading::Kind::unknown) continue;
      tally[j] = {0, 1, j == last_unknown_feature_ ? last_category_.quoted() : ""};
    }
    std::vector<Warning> found = inputs_.warnings(tally);
    if (unknown_names_ > 0) {
      detail::warn(found, WarningCode::unused_input, "the model has no feature for ",
                   unknown_names_, " of the fields, such as ", last_name_.quoted());
    }
    return found;
  }

 private:
  static constexpr std::uint8_t unset = 255;

  struct Field {
    Reading::Kind kind = Reading::Kind::missing;
    /// The `Match::distance` of the name that it was set by.
    std::uint8_t distance = unset;
  };

  /// The start of a text, kept for a message without allocating.
  class Example {
   public:
    void keep(std::string_view text) { size_ = text.copy(text_.data(), text_.size()); }
    void keep(double value) {
      size_ = detail::to_size(std::to_chars(text_.data(), text_.data() + text_.size(), value).ptr -
                              text_.data());
    }
    [[nodiscard]] std::string quoted() const { return detail::excerpt({text_.data(), size_}); }

   private:
    std::array<char, 64> text_{};
    std::size_t size_ = 0;
  };

  [[nodiscard]] const std::vector<Feature>& features() const { return inputs_.schema->features; }

  [[nodiscard]] std::optional<FeatureNames::Match> match_of(const Handle& field) const {
    if (field.schema_ == inputs_.schema) return field.match_;
    detail::fail(ErrorCode::invalid_option, "the handle for ", detail::excerpt(field.name_),
                 " was not made for this row's model");
  }

  void check_may_ignore(std::string_view name) const {
    if (options_.names != OnUnknown::refuse) return;
    detail::fail(ErrorCode::invalid_data, "the model has no feature ", detail::excerpt(name));
  }

  void check_is_complete() const {
    for (std::size_t j = 0; j < fields_.size(); ++j) {
      if (fields_[j].distance != unset || names_.is_dropped(j)) continue;
      detail::fail(ErrorCode::invalid_data, "the model has no feature ", last_name_.quoted(),
                   ", and ", detail::column_text(*inputs_.schema, j),
                   " is not set; mend the name, or set a missing field to nullptr");
    }
  }

  template <class Value>
  NamedRow& put(std::optional<FeatureNames::Match> match, std::string_view name, Value value) {
    if (!match) {
      check_may_ignore(name);
      last_name_.keep(name);
      ++unknown_names_;
    } else if (match->distance <= fields_[match->feature].distance) {
      read_into(*match, value);
    }
    return *this;
  }

  template <class Value>
  void read_into(FeatureNames::Match match, Value value) {
    constexpr auto unknown = Reading::Kind::unknown;
    const std::size_t j = match.feature;
    const Reading reading = readers_[j].read(value);
    if (reading.kind == Reading::Kind::unreadable) {
      detail::fail(ErrorCode::invalid_data, detail::column_text(*inputs_.schema, j), ": ",
                   detail::why_unreadable(features()[j], detail::concat(value), false));
    }
    if (reading.kind == unknown && options_.categories == OnUnknown::refuse) {
      detail::fail(ErrorCode::invalid_data, detail::column_text(*inputs_.schema, j),
                   " has no category ", detail::excerpt(detail::concat(value)));
    }
    if (reading.kind == unknown) {
      inputs_.check_may_be_unknown(j);
      last_category_.keep(value);
      last_unknown_feature_ = j;
      ++unknown_categories_;
    }
    if (fields_[j].kind == unknown) --unknown_categories_;
    fields_[j] = {reading.kind, match.distance};
    values_[j] = reading.value;
  }

  ModelInputs inputs_;
  NamedRowOptions options_;
  FeatureNames names_;
  std::vector<FeatureReader> readers_;

  std::vector<double> values_;
  std::vector<Field> fields_;
  std::size_t unknown_names_ = 0;
  std::size_t unknown_categories_ = 0;
  Example last_name_;
  Example last_category_;
  std::size_t last_unknown_feature_ = 0;
};

}  // namespace spinney
