#pragma once

// The labels of categories or classes, each of which stands for all its spellings.

#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/table/dates.hpp"
#include "spinney/table/hash_index.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney {

namespace detail {

inline std::uint64_t hash_of(const spelling::Meaning& meaning) {
  auto hash = std::bit_cast<std::uint64_t>(meaning.number);
  DecomposedText text(meaning.text);
  for (char32_t c = text.next(); c != DecomposedText::end; c = text.next())
    hash = hash_step(hash, c);
  return hash;
}

}  // namespace detail

/// Finds a text among labels, which must outlive it.
class LabelIndex {
 public:
  explicit LabelIndex(std::span<const std::string> labels, const TextRules& rules = {})
      : labels_(labels),
        rules_{.decimal_comma = rules.decimal_comma, .pads_numbers = rules.pads_numbers},
        by_text_(labels.size()),
        by_meaning_(2 * labels.size()) {
    for (std::size_t place = 0; place < labels.size(); ++place) {
      const std::string& label = labels[place];
      if (exact_place(label) != none) continue;
      by_text_.add(detail::key_of_bytes(label), place);
      if (spelling::trimmed(label).empty()) continue;
      // A label may come from a table with the other decimal mark.
      for (const bool comma : {false, rules.decimal_comma}) {
        std::size_t& known = add(spelling::meaning(label, {.decimal_comma = comma}), place);
        if (known != place) known = several;
      }
    }
    for (std::size_t place = 0; place < labels.size() && !rules.decimal_comma; ++place) {
      if (const auto value = other_value(labels[place])) add({true, *value}, place);
    }
  }

  /// The very text comes first, since a model may have both 1 and 1.0. It does not allocate.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view text) const {
    const std::size_t place = look_up(text);
    if (place == none || place == several) return {};
    return place;
  }

  /// Whether the text is no label, but another spelling of two or more.
  [[nodiscard]] bool is_ambiguous(std::string_view text) const { return look_up(text) == several; }

 private:
  static constexpr std::size_t none = detail::HashIndex::none;
  static constexpr std::size_t several = none - 1;

  struct Entry {
    spelling::Meaning meaning;
    std::size_t place;
  };

  /// What else a label is known by: the seconds of a date or a time, or 0.1 for the
  /// 0.10000000149011612 that a float becomes as a double.
  static std::optional<double> other_value(std::string_view text) {
    const std::optional<double> number = spelling::quantity(text);
    if (!number) return spelling::value_of(text);
    if (!(std::abs(*number) < 0x1p24) || *number == std::floor(*number)) return {};
    const auto narrow = static_cast<float>(*number);
    if (narrow != *number) return {};
    std::array<char, 32> digits{};
    return detail::parsed<double>(
        {digits.data(), std::to_chars(digits.data(), &digits.back(), narrow).ptr});
  }

  [[nodiscard]] std::size_t exact_place(std::string_view text) const {
    return by_text_.find(detail::key_of_bytes(text),
                         [&](std::size_t place) { return labels_[place] == text; });
  }

  [[nodiscard]] std::size_t entry_of(const spelling::Meaning& meaning) const {
    return by_meaning_.find(detail::hash_of(meaning),
                            [&](std::size_t e) { return entries_[e].meaning == meaning; });
  }

  /// Returns the place that the meaning has, which is an earlier one if it is not new.
  std::size_t& add(const spelling::Meaning& meaning, std::size_t place) {
    if (const std::size_t known = entry_of(meaning); known != none) return entries_[known].place;
    by_meaning_.add(detail::hash_of(meaning), entries_.size());
    entries_.push_back({meaning, place});
    return entries_.back().place;
  }

  [[nodiscard]] std::size_t look_up(std::string_view text) const {
    if (const std::size_t exact = exact_place(text); exact != none) return exact;
    std::size_t entry = entry_of(spelling::meaning(text, {.decimal_comma = rules_.decimal_comma}));
    if (entry == none && rules_.pads_numbers) entry = entry_of(spelling::meaning(text, rules_));
    // Where the comma is the decimal mark, a point may set thousands apart.
    if (entry == none && !rules_.decimal_comma) {
      if (const std::optional<double> value = other_value(text)) entry = entry_of({true, *value});
    }
    return entry == none ? none : entries_[entry].place;
  }

  std::span<const std::string> labels_;
  TextRules rules_;
  detail::HashIndex by_text_;
  detail::HashIndex by_meaning_;
  std::vector<Entry> entries_;
};

}  // namespace spinney
