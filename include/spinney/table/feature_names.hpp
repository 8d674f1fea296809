#pragma once

// From a name to a feature. `Columns`, `NamedRow` and the program all match by these rules.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "spinney/table/schema.hpp"
#include "spinney/table/spelling.hpp"

namespace spinney {

/// A name matches a feature's in the same letter case. Failing that, a space may stand for the
/// underscore that LightGBM makes of it, and blanks around either name do not count. Features that
/// have no names go by f0, f1... or Column_0, Column_1...
class FeatureNames {
 public:
  struct Match {
    std::size_t feature = 0;
    /// 0 for the feature's very name. Of several names for one feature, the nearest counts.
    std::uint8_t distance = 0;
  };

  /// The features must outlive it. If they are `imported`, underscores at the start of a name may
  /// have been blanks too.
  explicit FeatureNames(std::span<const Feature> features, bool imported = false)
      : features_(features) {
    if (std::ranges::all_of(features, &std::string::empty, &Feature::name)) return;
    for (std::size_t j = 0; j < features.size(); ++j) {
      const std::string_view name = features[j].name;
      const std::string_view trimmed = spelling::trimmed(name);
      const std::string_view bare =
          trimmed.substr(std::min(trimmed.find_first_not_of('_'), trimmed.size()));
      spellings_.emplace(name, Match{j, 0});
      if (trimmed != name && !trimmed.empty()) spellings_.emplace(trimmed, Match{j, 2});
      if (imported && bare != trimmed && !bare.empty()) spellings_.emplace(bare, Match{j, 4});
    }
  }

  /// It does not allocate.
  [[nodiscard]] std::optional<Match> find(std::string_view name) const {
    std::optional<Match> nearest;
    for_each_match(name, [&](Match match) {
      if (!nearest || match.distance < nearest->distance ||
          (match.distance == nearest->distance && match.feature < nearest->feature)) {
        nearest = match;
      }
    });
    return nearest;
  }

  /// Whether neither the features nor these columns have names to go by, so that only their order
  /// is left.
  [[nodiscard]] bool go_by_order(std::span<const std::string> header) const {
    return are_unnamed() && std::ranges::count(header, name_in(header, 0)) == 0;
  }

  /// For each feature, its place in `header`, if it has one.
  [[nodiscard]] std::vector<std::optional<std::size_t>> columns_in(
      std::span<const std::string> header) const {
    std::vector<std::optional<std::size_t>> columns(features_.size());
    std::vector<std::uint8_t> distances(features_.size());
    const std::string_view prefix = are_unnamed() ? prefix_in(header) : "";
    for (std::size_t c = 0; c < header.size(); ++c) {
      const std::optional<Match> nearest = find(header[c]);
      if (!nearest || !spelling::trimmed(header[c]).starts_with(prefix)) continue;
      for_each_match(header[c], [&](Match match) {
        const auto [j, distance] = match;
        if (distance > nearest->distance || (columns[j] && distances[j] <= distance)) return;
        columns[j] = c;
        distances[j] = distance;
      });
    }
    return columns;
  }

  /// What a feature's column should be called in this header.
  [[nodiscard]] std::string name_in(std::span<const std::string> header,
                                    std::size_t feature) const {
    return are_unnamed() ? detail::concat(prefix_in(header), feature) : features_[feature].name;
  }

 private:
  /// The hash (FNV-1a) and the equality of names whose spaces are underscores.
  struct Underscored {
    static char of(char c) { return c == ' ' ? '_' : c; }

    std::size_t operator()(std::string_view name) const {
      std::uint64_t hash = 0xcbf29ce484222325;
      for (const char c : name) hash = (hash ^ static_cast<std::uint8_t>(of(c))) * 0x100000001b3;
      return hash;
    }
    bool operator()(std::string_view a, std::string_view b) const {
      return a == b || std::ranges::equal(a, b, {}, of, of);
    }
  };

  [[nodiscard]] bool are_unnamed() const { return spellings_.empty(); }

  static std::string_view prefix_in(std::span<const std::string> header) {
    return std::ranges::count(header, "f0") > 0 ? "f" : "Column_";
  }

  template <class Use>
  void for_each_match(std::string_view name, const Use& use) const {
    const std::string_view trimmed = spelling::trimmed(name);
    if (are_unnamed()) {
      if (const auto feature = number_in(trimmed)) use(Match{*feature, 0});
      return;
    }
    const auto try_as = [&](std::string_view given, int further) {
      const auto [first, last] = spellings_.equal_range(given);
      for (auto found = first; found != last; ++found) {
        const auto& [own, match] = *found;
        const bool exact = own == given;
        if (!exact && own.find(' ') != std::string_view::npos) continue;
        use(Match{match.feature,
                  static_cast<std::uint8_t>(match.distance + further + (exact ? 0 : 1))});
      }
    };
    try_as(name, 0);
    if (trimmed.size() < name.size()) try_as(trimmed, 6);
  }

  /// The 3 of f3 or Column_3, if there is such a feature.
  [[nodiscard]] std::optional<std::size_t> number_in(std::string_view name) const {
    for (const std::string_view prefix : {"f", "Column_"}) {
      if (!name.starts_with(prefix) || spelling::is_padded(name.substr(prefix.size()))) continue;
      const auto number = detail::parsed<std::size_t>(name.substr(prefix.size()));
      if (number && *number < features_.size()) return number;
    }
    return {};
  }

  std::span<const Feature> features_;
  std::unordered_multimap<std::string_view, Match, Underscored, Underscored> spellings_;
};

}  // namespace spinney
