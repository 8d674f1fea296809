#pragma once

// The names and labels of a model as C tables, and the functions that look them up.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/io/c/source.hpp"
#include "spinney/table/schema.hpp"

namespace spinney::detail::c {

inline constexpr std::string_view lookup_code = R"(
/* The place of `text` in a list, or -1. It searches the list's places in the order of their texts. */
static long $_find_text(uint32_t list, const char* text) {
  const char* const* texts = $_texts + $_lists_of_texts[list].first;
  const $_place* order = $_text_order + $_lists_of_texts[list].first;
  uint32_t low = 0, high = text ? $_lists_of_texts[list].searched : 0;
  long found = -1;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const unsigned char* a = (const unsigned char*)texts[order[middle]];
    const unsigned char* b = (const unsigned char*)text;
    for (; *a != 0 && *a == *b; ++a) ++b;
    if (*a == *b) found = (long)order[middle];
    if (*a < *b) low = middle + 1; else high = middle;
  }
  return found;
}

static const char* $_text_at(uint32_t list, long place) {
  const struct $_list_of_texts* own = $_lists_of_texts + list;
  return place >= 0 && place < (long)own->count ? $_texts[own->first + (uint32_t)place] : 0;
}

/* The list of a feature's labels. List 3 is empty. */
static uint32_t $_labels_of(long feature) {
  return feature >= 0 && feature < $_FEATURES ? $_label_lists[feature] : 3;
}

const char* $_feature_name(long feature) { return $_text_at(0, feature); }
const char* $_class_label(long index) { return $_text_at(1, index); }
const char* $_output_name(long output) { return $_text_at(2, output); }
const char* $_category_label(long feature, long code) { return $_text_at($_labels_of(feature), code); }
long $_feature_index(const char* name) { return $_find_text(0, name); }

double $_category_code(long feature, const char* label) {
  const long code = $_find_text($_labels_of(feature), label);
  return code < 0 ? $_missing() : (double)code;
}
)";

inline void write_names(const Schema& schema, std::span<const std::string> output_names,
                        Source& out) {
  std::vector<std::string> names;
  for (const Feature& feature : schema.features) names.push_back(feature.name);
  if (std::ranges::all_of(names, &std::string::empty)) names.clear();
  std::vector<std::span<const std::string>> lists{names, schema.class_labels, output_names, {}};
  std::vector<std::size_t> label_lists;
  for (const Feature& feature : schema.features) {
    label_lists.push_back(feature.categories.empty() ? 3 : lists.size());
    if (!feature.categories.empty()) lists.emplace_back(feature.categories);
  }

  std::vector<std::string_view> texts;
  std::vector<std::size_t> order;
  std::size_t longest = 0;
  out.code("\n/* The lists are the names of the features, the classes and the outputs, and then ",
           "labels. */\nstruct $_list_of_texts { uint32_t first, count, searched; };\n");
  out.table("static const struct $_list_of_texts $_lists_of_texts", lists,
            [&](std::span<const std::string> list) {
              // A C string cannot spell a text that holds a zero byte, so none must find it.
              std::vector<std::size_t> places;
              for (std::size_t place = 0; place < list.size(); ++place) {
                if (list[place].find('\0') == std::string::npos) places.push_back(place);
              }
              std::ranges::stable_sort(
                  places, [&](std::size_t a, std::size_t b) { return list[a] < list[b]; });
              const std::size_t first = texts.size();
              texts.insert(texts.end(), list.begin(), list.end());
              order.insert(order.end(), places.begin(), places.end());
              order.resize(texts.size());
              longest = std::max(longest, list.size());
              return record(first, list.size(), places.size());
            });
  out.table("static const char* const $_texts", texts, text_literal);
  out.code("typedef ", unsigned_type(longest), " $_place;\n");
  out.table("static const $_place $_text_order", order);
  out.table(concat("static const ", unsigned_type(lists.size()), " $_label_lists"), label_lists);
  out.code(lookup_code);
}

}  // namespace spinney::detail::c
