#pragma once

// From a name to a feature. `Columns` and `NamedRow` both match by these rules.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/table/hash_index.hpp"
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
    /// How far the name is respelt: 0 if not at all. Of several names, the nearest counts.
    std::uint8_t distance = 0;
  };

  /// The features must outlive it. If they are `imported`, underscores at the start of a name may
  /// have been blanks too.
  explicit FeatureNames(std::span<const Feature> features, bool imported = false)
      : features_(features), index_(0) {
    for (std::size_t j = 0; j < features.size(); ++j) {
      const std::string_view name = features[j].name;
      if (name.empty()) continue;
      const std::string_view trimmed = spelling::trimmed(name);
      const std::string_view bare =
          trimmed.substr(std::min(trimmed.find_first_not_of('_'), trimmed.size()));
      spellings_.push_back({name, {j, 0}});
      if (trimmed != name && !trimmed.empty()) spellings_.push_back({trimmed, {j, 2}});
      if (imported && bare != trimmed && !bare.empty()) spellings_.push_back({bare, {j, 4}});
    }
    index_ = detail::HashIndex(spellings_.size());
    for (std::size_t s = 0; s < spellings_.size(); ++s) index_.add(hash_of(spellings_[s].text), s);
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
    return are_unnamed() && !holds(header, name_in(header, 0));
  }

  /// A feature with no name among named ones is one that its model has dropped, and needs no
  /// column.
  [[nodiscard]] bool is_dropped(std::size_t feature) const {
    return !are_unnamed() && features_[feature].name.empty();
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
  struct Spelling {
    std::string_view text;
    Match match;
  };

  static char underscored(char c) { return c == ' ' ? '_' : c; }

  static std::uint64_t hash_of(std::string_view name) {
    std::uint64_t hash = 0;
    for (const char c : name)
      hash = detail::hash_step(hash, static_cast<std::uint8_t>(underscored(c)));
    return hash;
  }

  static bool holds(std::span<const std::string> header, std::string_view name) {
    return std::find(header.begin(), header.end(), name) != header.end();
  }

  [[nodiscard]] bool are_unnamed() const { return spellings_.empty(); }

  static std::string_view prefix_in(std::span<const std::string> header) {
    return holds(header, "f0") ? "f" : "Column_";
  }

  template <class Use>
  void for_each_match(std::string_view name, const Use& use) const {
    const std::string_view trimmed = spelling::trimmed(name);
    if (are_unnamed()) {
      if (const auto feature = number_in(trimmed)) use(Match{*feature, 0});
      return;
    }
    const auto try_as = [&](std::string_view given, int further) {
      index_.find(hash_of(given), [&](std::size_t s) {
        const auto& [own, match] = spellings_[s];
        const bool exact = own == given;
        const auto is_alike = [](char a, char b) { return a == underscored(b); };
        if (exact || std::equal(own.begin(), own.end(), given.begin(), given.end(), is_alike))
          use(Match{match.feature,
                    static_cast<std::uint8_t>(match.distance + further + (exact ? 0 : 1))});
        return false;  // one name may fit several features
      });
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
  std::vector<Spelling> spellings_;
  detail::HashIndex index_;
};

}  // namespace spinney
