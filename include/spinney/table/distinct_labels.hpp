#pragma once

// From a column's distinct texts to a feature's labels or notation.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "spinney/table/labels.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// One label for each value among `texts`: its shortest spelling. They are in byte order.
inline std::vector<std::string> distinct_labels(std::vector<std::string> texts,
                                                const TextRules& rules = {}) {
  std::sort(texts.begin(), texts.end());
  const auto meaning_of = [&](std::size_t i) {
    return spelling::meaning(texts[i], {.decimal_comma = rules.decimal_comma});
  };
  detail::HashIndex index(texts.size());
  std::vector<spelling::Meaning> meanings;
  std::vector<std::size_t> shortest;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const spelling::Meaning meaning = meaning_of(i);
    const std::uint64_t hash = detail::hash_of(meaning);
    const std::size_t known =
        index.find(hash, [&](std::size_t k) { return meanings[k] == meaning; });
    if (known == detail::HashIndex::none) {
      index.add(hash, meanings.size());
      meanings.push_back(meaning);
      shortest.push_back(i);
    } else if (texts[i].size() < texts[shortest[known]].size()) {
      shortest[known] = i;
    }
  }
  std::vector<std::string> labels;
  labels.reserve(shortest.size());
  for (const std::size_t i : shortest) labels.push_back(std::move(texts[i]));
  std::sort(labels.begin(), labels.end());
  return labels;
}

namespace detail {

/// `date` or `time` if all the texts but the usual marks are one; otherwise `number`.
inline Notation notation_of(std::span<const std::string> texts) {
  for (const Notation notation : {Notation::date, Notation::time}) {
    bool has_one = false;
    const auto fits = [&](const std::string& text) {
      return spelling::is_usual_mark(text) ||
             (has_one = spelling::seconds(text, notation).has_value());
    };
    if (std::all_of(texts.begin(), texts.end(), fits) && has_one) return notation;
  }
  return Notation::number;
}

/// Adds the texts that are new to a feature's labels, after its own.
inline void add_categories(Feature& feature, std::span<const std::string> texts,
                           const TextRules& rules) {
  const LabelIndex known(feature.categories, rules);
  std::vector<std::string> fresh;
  for (const std::string& text : texts) {
    if (!known.find(text) && !known.is_ambiguous(text)) fresh.push_back(text);
  }
  for (std::string& label : distinct_labels(std::move(fresh), rules))
    feature.categories.push_back(std::move(label));
}

}  // namespace detail
}  // namespace spinney
