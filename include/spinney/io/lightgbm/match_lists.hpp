#pragma once

// Which features the lists of pandas_categorical belong to. They come in column order but name no
// columns. An ordered category has a list and is a numeric feature, and a column of integers may be
// a categorical feature with no list. So the evidence is whether a feature's values can be codes.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/io/lightgbm/label_types.hpp"

namespace spinney::detail::lightgbm {

/// How long each feature's list must be, if it has one.
class LabelsNeeded {
 public:
  /// From the splits.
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
  void meet(std::size_t feature, double value) {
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
  std::vector<std::size_t> first;
  std::vector<std::size_t> last;
};

/// Nothing if there is no way to match them all.
template <class Fits>
std::optional<Owners> possible_owners(std::size_t lists, std::size_t features, const Fits& fits) {
  Owners owners{{}, std::vector<std::size_t>(lists)};
  for (std::size_t j = 0; j < features && owners.first.size() < lists; ++j) {
    if (fits(owners.first.size(), j)) owners.first.push_back(j);
  }
  if (owners.first.size() < lists) return {};
  for (std::size_t j = features; lists > 0 && j-- > 0;) {
    if (fits(lists - 1, j)) owners.last[--lists] = j;
  }
  return owners;
}

/// With the labels 0, 1, 2... a column reads the same whether it has the list or not.
inline bool are_own_codes(const LabelList& list) {
  for (std::size_t code = 0; code < list.labels.size(); ++code) {
    if (list.is_text || parsed<double>(list.labels[code]) != static_cast<double>(code))
      return false;
  }
  return true;
}

inline void give_labels(const LabelList& list, std::size_t feature, Forest& forest) {
  forest.schema.features[feature].categories = list.labels;
  if (list.is_text) note_text_labels(forest, feature);
}

/// One list for each categorical feature is what LightGBM makes of a frame by default.
inline bool match_categorical(std::span<const LabelList> lists, const LabelsNeeded& needed,
                              Forest& forest) {
  const std::vector<Feature>& features = forest.schema.features;
  if (std::ranges::count(features, true, &Feature::categorical) != std::ssize(lists)) return false;
  const auto fits = [&](std::size_t i, std::size_t j) {
    return features[j].categorical && needed[j] <= lists[i].labels.size();
  };
  const auto usual = possible_owners(lists.size(), features.size(), fits);
  if (!usual) return false;

  // Text in the wrong column is refused by whatever reads it, but numbers would be misread.
  std::vector<bool> is_misreadable;
  for (const LabelList& list : lists) {
    is_misreadable.push_back(are_numbers(list.labels) && !are_own_codes(list));
  }
  const Owners rivals = *possible_owners(lists.size(), features.size(), [&](auto i, auto j) {
    return fits(i, j) || (is_misreadable[i] && needed[j] == lists[i].labels.size());
  });
  for (std::size_t i = 0; i < lists.size(); ++i) {
    give_labels(lists[i], usual->first[i], forest);
    for (const std::size_t j : {rivals.first[i], rivals.last[i]}) {
      if (!features[j].categorical) rival_labels.add(forest, j);
    }
  }
  return true;
}

/// Gives out no list at all, unless the owner is certain of each that matters.
inline void match_lists(std::span<const LabelList> lists, std::span<const std::string_view> infos,
                        Forest& forest) {
  if (lists.empty()) return;
  LabelsNeeded needed(forest);
  for (std::size_t j = 0; j < infos.size(); ++j) needed.add_info(j, infos[j]);
  if (match_categorical(lists, needed, forest)) return;
  const auto owners = possible_owners(lists.size(), infos.size(), [&](auto i, auto j) {
    return needed[j] <= lists[i].labels.size();
  });
  if (!owners) return;
  const auto is_certain = [&](std::size_t i) { return owners->first[i] == owners->last[i]; };
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (!is_certain(i) && !are_own_codes(lists[i])) return;
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    if (is_certain(i)) give_labels(lists[i], owners->first[i], forest);
  }
}

}  // namespace spinney::detail::lightgbm
