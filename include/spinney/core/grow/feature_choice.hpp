#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/core/bins/layout.hpp"
#include "spinney/core/settings.hpp"

namespace spinney::detail {

/// Which features a leaf may be split on: those drawn for its tree, that may interact with the ones
/// on its path, and that are then drawn for the leaf. Only features that can be split are drawn.
/// Sets of features are a 1 or 0 for each slot, or are empty to stand for all.
class FeatureChoice {
 public:
  /// What a leaf keeps.
  struct Path {
    /// The sets of interacting features that hold every feature on the path.
    std::vector<std::uint32_t> groups;
    std::vector<std::uint8_t> allowed;
  };

  [[gnu::cold]] FeatureChoice(const Layout& layout, const Settings& settings)
      : layout_(&layout), sampling_(settings.sampling) {
    if (settings.interactions.empty()) return;
    std::vector<bool> listed(layout.slot_of_feature.size());
    for (const std::vector<std::size_t>& columns : settings.interactions) {
      std::vector<std::uint32_t>& group = groups_.emplace_back();
      for (const std::size_t column : columns) {
        listed[column] = true;
        const std::uint32_t slot = layout.slot_of_feature[column];
        if (slot != Layout::no_slot) group.push_back(slot);
      }
      std::sort(group.begin(), group.end());
    }
    std::vector<std::uint32_t>& rest = groups_.emplace_back();
    for (std::uint32_t slot = 0; slot < layout.slots.size(); ++slot) {
      if (!listed[layout.slots[slot].feature]) rest.push_back(slot);
    }
  }

  /// Returns the tree's features, which are drawn from the `candidates`: a 1 or 0 for each feature,
  /// or empty for all.
  std::span<const std::uint8_t> start_tree(std::uint64_t tree,
                                           std::span<const std::uint8_t> candidates = {}) {
    tree_ = tree;
    of_tree_.clear();
    if (sampling_.per_tree == 1 && candidates.empty()) return {};
    for (const Slot& slot : layout_->slots)
      of_tree_.push_back(candidates.empty() ? 1 : candidates[slot.feature]);
    thin(of_tree_, sampling_.per_tree, {sampling_.seed, Purpose::tree_features, tree});
    return of_tree_;
  }

  void start_path(Path& path) const {
    path.groups.resize(groups_.size());
    std::iota(path.groups.begin(), path.groups.end(), 0U);
  }

  void extend_path(Path& path, std::size_t feature) const {
    std::erase_if(path.groups, [&](std::uint32_t group) {
      return !std::ranges::binary_search(groups_[group], layout_->slot_of_feature[feature]);
    });
  }

  /// `number` differs for each node of a tree.
  std::span<const std::uint8_t> allowed(Path& path, std::uint64_t number) {
    if (groups_.empty() && sampling_.per_node == 1) return of_tree_;
    path.allowed.assign(layout_->slots.size(), groups_.empty() ? 1 : 0);
    for (const std::uint32_t group : path.groups) {
      for (const std::uint32_t slot : groups_[group]) path.allowed[slot] = 1;
    }
    for (std::size_t slot = 0; slot < of_tree_.size(); ++slot) path.allowed[slot] &= of_tree_[slot];
    if (sampling_.per_node < 1) {
      const std::uint64_t key = RandomStream(sampling_.seed, Purpose::node_features, tree_)[number];
      thin(path.allowed, sampling_.per_node, {key, Purpose::node_features});
    }
    return path.allowed;
  }

  /// The key to a node's random thresholds.
  [[nodiscard]] std::uint64_t cut_key(std::uint64_t number) const {
    return RandomStream(sampling_.seed, Purpose::random_cuts, tree_)[number];
  }

 private:
  /// Keeps `share` of the set, rounded and at least one: those with the lowest random numbers.
  void thin(std::vector<std::uint8_t>& set, double share, const RandomStream& random) {
    if (share == 1) return;
    keys_.clear();
    for (std::uint32_t slot = 0; slot < set.size(); ++slot) {
      if (set[slot] != 0) keys_.emplace_back(random[layout_->slots[slot].feature], slot);
    }
    if (keys_.empty()) return;
    const double wanted = math::product(share, static_cast<double>(keys_.size())) + 0.5;
    const auto kept = std::max<std::ptrdiff_t>(1, static_cast<std::ptrdiff_t>(wanted));
    // Counting the lower numbers has no branch to mispredict. No two numbers are equal.
    if (keys_.size() <= 32) {
      for (const auto& [own, slot] : keys_) {
        std::ptrdiff_t lower = 0;
        for (const auto& other : keys_) lower += other.first < own ? 1 : 0;
        set[slot] = lower < kept ? 1 : 0;
      }
      return;
    }
    const auto dropped = keys_.begin() + kept;
    std::nth_element(keys_.begin(), dropped, keys_.end());
    for (auto key = dropped; key != keys_.end(); ++key) set[key->second] = 0;
  }

  const Layout* layout_;
  FeatureSampling sampling_;
  std::vector<std::vector<std::uint32_t>> groups_;  // of slots, in rising order
  std::uint64_t tree_ = 0;
  std::vector<std::uint8_t> of_tree_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keys_;
};

}  // namespace spinney::detail
