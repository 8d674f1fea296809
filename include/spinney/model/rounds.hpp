#pragma once

// Which outputs a tree feeds, and which trees make a round. Nothing else divides a tree's number.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "spinney/model/tree.hpp"

namespace spinney {

struct TreePlace {
  std::uint32_t round = 0;
  /// The first of the `Tree::width` consecutive outputs that it feeds.
  std::uint32_t output = 0;

  bool operator==(const TreePlace&) const = default;
};

namespace detail {

/// A view of a forest's arrangement. With no `places` it is regular: in every round, each output in
/// turn gains `parallel` trees.
struct Rounds {
  std::span<const Tree> trees;
  std::span<const TreePlace> places;
  std::size_t outputs;
  std::size_t parallel;

  [[nodiscard]] std::size_t count() const {
    return places.empty() ? trees.size() / (outputs * parallel)
                          : places.back().round + std::size_t{1};
  }

  [[nodiscard]] std::size_t trees_before(std::size_t round) const {
    if (places.empty()) return round * outputs * parallel;
    const TreePlace* const first = places.data();
    const auto is_before = [round](const TreePlace& place) { return place.round < round; };
    return to_size(std::partition_point(first, first + places.size(), is_before) - first);
  }

  [[nodiscard]] Range trees_of(std::size_t round) const {
    return {trees_before(round), trees_before(round + 1)};
  }

  [[nodiscard]] std::size_t round_of(std::size_t tree) const {
    return places.empty() ? tree / (outputs * parallel) : places[tree].round;
  }

  [[nodiscard]] Range outputs_of(std::size_t tree) const {
    if (!places.empty()) return {places[tree].output, places[tree].output + trees[tree].width()};
    const std::size_t output = tree / parallel % outputs;
    return {output, output + 1};
  }

  /// If the places are regular after all, it returns that arrangement's `parallel`.
  [[nodiscard]] std::optional<std::size_t> regular_parallel() const {
    const Rounds regular{trees, {}, outputs, trees_before(1) / outputs};
    if (regular.parallel == 0 || regular.trees_before(count()) != trees.size()) return {};
    for (std::size_t t = 0; t < trees.size(); ++t) {
      if (trees[t].width() > 1 || round_of(t) != regular.round_of(t) ||
          outputs_of(t).begin != regular.outputs_of(t).begin)
        return {};
    }
    return regular.parallel;
  }
};

}  // namespace detail

}  // namespace spinney
