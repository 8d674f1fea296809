#pragma once

// A model's parts in words, for every kind of picture.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spinney/base/text.hpp"
#include "spinney/model/origin.hpp"
#include "spinney/table/dates.hpp"

namespace spinney::detail {

/// The text is put on one line, in valid UTF-8, and cut to `most` characters.
inline std::string printable(std::string_view text, std::size_t most = 80) {
  std::string shown;
  for (std::size_t count = 0; !text.empty(); ++count) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::string_view one = text.substr(0, lead < 0xc0   ? 1
                                                : lead < 0xe0 ? 2
                                                : lead < 0xf0 ? 3
                                                              : 4);
    const bool valid = is_utf8(one);
    if (count + 1 == most && one.size() < text.size()) return shown + "…";
    const bool control = lead < ' ' || lead == 0x7f || (one >= "\u0080" && one < "\u00a0");
    shown += !valid ? "\ufffd" : control ? " " : one;
    text.remove_prefix(valid ? one.size() : 1);
  }
  return shown;
}

inline std::string significant_text(double x, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), x == 0 ? 0 : x,
                                     std::chars_format::general, digits)
                           .ptr};
}

/// The number has `digits` significant digits, but keeps all of those before the point, up to 15.
inline std::string number_text(double x, int digits = 4) {
  int whole = 0;
  for (double rest = std::abs(x) + 0.5; rest >= 1 && whole < 16; rest /= 10) ++whole;
  return significant_text(x, whole < 16 ? std::max(digits, whole) : digits);
}

/// The text of a gain or a loss. In squared units those grow too long to compare by eye.
inline std::string amount_text(double x, int digits = 4) {
  return std::abs(x) < 1e7 ? number_text(x, digits) : significant_text(x, digits);
}

/// A date, a time, or else a number.
inline std::string value_text(double x, Notation notation, int digits = 4) {
  return spelling::iso_text(x, notation).value_or(number_text(x, digits));
}

/// The name of an input or of a derived column.
inline std::string feature_text(const Forest& forest, std::size_t column) {
  const std::vector<Feature>& inputs = forest.schema.features;
  const std::string& name =
      column < inputs.size() ? inputs[column].name : forest.derived[column - inputs.size()].name;
  return name.empty() ? concat("f", column) : printable(name);
}

inline std::string category_text(const Feature& feature, double code) {
  const bool labelled = code >= 0 && code < static_cast<double>(feature.categories.size());
  return labelled ? printable(feature.categories[static_cast<std::size_t>(code)]) : concat(code);
}

inline std::string class_text(const Schema& schema, std::size_t k) {
  return k < schema.class_labels.size() ? printable(schema.class_labels[k]) : concat("class ", k);
}

/// The name of a raw score. A binary model's one output scores its second class, and an interval's
/// median comes first.
inline std::string output_text(const Forest& forest, std::size_t output) {
  if (forest.classes() > 0) return class_text(forest.schema, forest.outputs() == 1 ? 1 : output);
  const NamedLoss loss = origin_of(forest).loss();
  if (loss.kind == LossKind::cox) return "relative hazard";
  if (loss.kind == LossKind::aft) return "time to the event";
  if (forest.outputs() == 1) return "prediction";
  std::vector<double> levels = loss.numbers();
  if (forest.interval && levels.size() == 3) std::swap(levels[0], levels[1]);
  return loss.kind == LossKind::quantile && levels.size() == forest.outputs()
             ? concat("quantile ", number_text(levels[output], 6))
             : concat("output ", output);
}

/// The last of a feature's ordered labels that is at most the threshold, or else the threshold in
/// the feature's notation.
inline std::string threshold_text(const Feature& feature, double threshold) {
  if (threshold >= 0 && threshold < static_cast<double>(feature.categories.size())) {
    return category_text(feature, threshold);
  }
  // One digit after the point keeps a threshold between large whole numbers apart from them.
  const int digits = std::max(7, static_cast<int>(number_text(std::abs(threshold), 1).size()) + 1);
  return value_text(threshold, feature.notation, std::min(digits, 17));
}

/// What a node asks of its feature, such as "<= 6.5 or missing". It lists at most `most`
/// categories, and does not speak of missing values in a feature that is known to have had none.
inline std::string condition_text(const Forest& forest, const Tree& tree, const Node& node,
                                  std::size_t most = 32) {
  const Schema& schema = forest.schema;
  const Feature derived;
  const Feature& feature =
      node.feature < schema.features.size() ? schema.features[node.feature] : derived;
  const bool missing_left = node.missing_left && !is_complete(forest, node.feature) &&
                            (node.categorical || node.missing != Missing::none);
  if (node.categorical) {
    const auto codes = tree.left_categories(node);
    std::string list;
    for (std::size_t i = 0; i < std::min(codes.size(), most); ++i) {
      list += concat(i > 0 ? ", " : "", category_text(feature, codes[i]));
    }
    if (codes.size() > most) list += concat(" and ", codes.size() - most, " more");
    return concat(codes.size() == 1 ? concat("is ", list) : concat("in {", list, "}"),
                  missing_left ? " or missing" : "");
  }
  const bool zeros = node.missing == Missing::zero;
  if (node.threshold >= 1e300 && node.missing != Missing::none && !missing_left) {
    return zeros ? "is not 0 or missing" : "is not missing";
  }
  return concat("<= ", threshold_text(feature, node.threshold),
                missing_left                   ? (zeros ? " or 0 or missing" : " or missing")
                : zeros && node.threshold >= 0 ? " but not 0"
                                               : "");
}

inline std::string node_text(const Forest& forest, const Tree& tree, const Node& node) {
  return concat(feature_text(forest, node.feature), " ", condition_text(forest, tree, node));
}

/// The text gives its rows, or its H in a model that has no counts.
inline std::string cover_text(const Leaf& leaf) {
  if (leaf.rows == 0) return concat("H ", number_text(leaf.hessian));
  return concat(leaf.rows, leaf.rows == 1 ? " row" : " rows");
}

/// What a node or a leaf adds to its tree's outputs, or to the first few.
inline std::string values_text(const Tree& tree, std::int32_t at) {
  constexpr std::size_t most = 12;
  const std::span<const double> values = tree.values_at(at);
  if (values.size() == 1) return concat("value ", number_text(values[0], 6));
  std::string text = "values ";
  for (std::size_t j = 0; j < std::min(values.size(), most); ++j)
    text += concat(j > 0 ? ", " : "", number_text(values[j]));
  return values.size() > most ? concat(text, " and ", values.size() - most, " more") : text;
}

inline std::string tree_title(const Forest& forest, std::size_t tree) {
  if (forest.outputs() == 1) return concat("tree ", tree);
  const Range outputs = forest.arrangement().outputs_of(tree);
  if (outputs.size() == forest.outputs()) return concat("tree ", tree, ": all outputs");
  return concat("tree ", tree, ": ", output_text(forest, outputs.begin),
                outputs.size() > 1 ? concat(" to ", output_text(forest, outputs.end - 1)) : "");
}

}  // namespace spinney::detail
