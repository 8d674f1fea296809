#pragma once

// Which features the lists of pandas_categorical belong to. They come in column order but name no
// columns. An ordered category has a list and is a numeric feature, and a column of integers may be
// a categorical feature with no list. So the evidence is whether a feature's values can be codes.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/io/lightgbm/label_types.hpp"

namespace spinney::detail::lightgbm {

/// How long each feature's list must be, if it has one.
class LabelsNeeded {
 public:
  /// Starts from what the splits need.
  explicit LabelsNeeded(const Forest& forest) : counts_(forest.schema.features.size()) {
    for (const Tree& tree : forest.trees) {
      for (const Node& node : tree.nodes) {
        if (node.feature >= counts_.size()) continue;
        if (node.category_count > 0) meet(node.feature, tree.left_categories(node).back());
        // A higher threshold parts missing values from all others.
        if (!node.categorical && node.threshold < 1e300) meet(node.feature, node.threshold);
      }
    }
  }

  /// An item of feature_infos: "[lowest:highest]", "none", or codes between colons.
  void add_info(std::size_t feature, std::string_view info) {
    const bool is_range = info.starts_with('[') && info.ends_with(']');
    if (is_range) info = info.substr(1, info.size() - 2);
    for (const std::string_view word : words_of(info, ':')) {
      const std::optional<double> value = parsed<double>(word);
      if (value && (is_range || *value >= 0)) meet(feature, *value);
    }
  }

  std::size_t operator[](std::size_t feature) const { return counts_[feature]; }

 private:
  /// A code is whole, and a threshold lies halfway between two.
  [[gnu::noinline]] void meet(std::size_t feature, double value) {
    const double halves = std::round(2 * value);
    const bool fits = math::is_finite(value) && halves >= 0 && halves < 0x1p32 &&
                      std::abs(2 * value - halves) < 1e-5;
    const std::size_t count =
        fits ? (static_cast<std::size_t>(halves) + 3) / 2 : std::numeric_limits<std::size_t>::max();
    counts_[feature] = std::max(counts_[feature], count);
  }

  std::vector<std::size_t> counts_;
};

/// The first and the last feature that each list can have, of all ways to match them in order.
struct Owners {
  /// `fits(list, feature)` says whether that feature can own that list.
  [[gnu::cold, gnu::noinline]] Owners(std::size_t lists, std::size_t features,
                                      Callback<bool(std::size_t, std::size_t)> fits)
      : first(lists), last(lists) {
    std::size_t matched = 0;
    for (std::size_t j = 0; j < features && matched < lists; ++j) {
      if (fits(matched, j)) first[matched++] = j;
    }
    exist = matched == lists;
    for (std::size_t j = features; exist && matched > 0 && j-- > 0;) {
      if (fits(matched - 1, j)) last[--matched] = j;
    }
  }

  /// False if there is no way to match all the lists.
  bool exist = false;
  std::vector<std::size_t> first;
  std::vector<std::size_t> last;
};

/// With the labels 0, 1, 2... a column reads the same whether it has the list or not.
[[gnu::cold]] inline bool are_own_codes(const LabelList& list) {
  for (std::size_t code = 0; code < list.labels.size(); ++code) {
    if (list.is_text || parsed<double>(list.labels[code]) != static_cast<double>(code))
      return false;
  }
  return true;
}

[[gnu::cold]] inline void give_labels(const LabelList& list, std::size_t feature, Forest& forest) {
  std::vector<std::string>(list.labels).swap(forest.schema.features[feature].categories);
  if (list.is_text) text_labels.add(forest, feature);
}

/// One list for each categorical feature is what LightGBM makes of a frame by default.
[[gnu::cold]] inline bool match_categorical(const std::vector<LabelList>& lists,
                                            const LabelsNeeded& needed, Forest& forest) {
  const std::vector<Feature>& features = forest.schema.features;
  std::size_t categorical = 0;
  for (const Feature& feature : features) categorical += feature.categorical ? 1 : 0;
  if (categorical != lists.size()) return false;
  std::vector<std::uint8_t> is_misreadable(lists.size());
  const auto fits = [&](std::size_t i, std::size_t j) {
    const std::size_t labels = lists[i].labels.size();
    return (features[j].categorical && needed[j] <= labels) ||
           (is_misreadable[i] != 0 && needed[j] == labels);
  };
  const Owners usual(lists.size(), features.size(), fits);
  if (!usual.exist) return false;

  // Text in the wrong column is refused by whatever reads it, but numbers would be misread. So a
  // list of numbers has a rival in any numeric feature that it fits exactly.
  for (std::size_t i = 0; i < lists.size(); ++i)
    is_misreadable[i] = are_numbers(lists[i].labels) && !are_own_codes(lists[i]) ? 1 : 0;
  const Owners rivals(lists.size(), features.size(), fits);
  for (std::size_t i = 0; i < lists.size(); ++i) {
    give_labels(lists[i], usual.first[i], forest);
    for (const std::size_t j : {rivals.first[i], rivals.last[i]}) {
      if (!features[j].categorical) rival_labels.add(forest, j);
    }
  }
  return true;
}

/// Gives out no list at all, unless the owner is certain of each that matters.
[[gnu::cold]] inline void match_lists(const std::vector<LabelList>& lists,
                                      const std::vector<std::string_view>& infos, Forest& forest) {
  if (lists.empty()) return;
  LabelsNeeded needed(forest);
  for (std::size_t j = 0; j < infos.size(); ++j) needed.add_info(j, infos[j]);
  if (match_categorical(lists, needed, forest)) return;
  const Owners owners(lists.size(), infos.size(), [&](std::size_t i, std::size_t j) {
    return needed[j] <= lists[i].labels.size();
  });
  if (!owners.exist) return;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (owners.first[i] != owners.last[i] && !are_own_codes(lists[i])) return;
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (owners.first[i] == owners.last[i]) give_labels(lists[i], owners.first[i], forest);
  }
}

}  // namespace spinney::detail::lightgbm
