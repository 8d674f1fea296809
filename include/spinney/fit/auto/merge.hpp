#pragma once

// Many forests into one, whose raw scores are a weighted sum of theirs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "spinney/fit/derive/column_lists.hpp"
#include "spinney/model/forest.hpp"
#include "spinney/model/tree_values.hpp"

namespace spinney::detail {

/// Each forest's rounds are spread evenly over the longest's, so the first rounds of the sum are a
/// rough form of the whole.
class ForestSum {
 public:
  ForestSum(std::size_t outputs, std::size_t rounds) : starts_(outputs), rounds_(rounds) {}

  /// The forest's gains are scaled by `gain_scale` as well as by the weight.
  void add(Forest forest, double weight, double gain_scale) {
    const std::size_t rounds = forest.rounds();
    std::vector<double> undone(starts_.size());
    for (std::size_t k = 0; k < starts_.size(); ++k) {
      starts_[k] += math::product(weight, forest.start_scores[k]);
      undone[k] = -forest.start_scores[k];
    }
    std::vector<TreePlace> places;
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const std::size_t round = forest.arrangement().round_of(t);
      const Range fed = forest.arrangement().outputs_of(t);
      if (round == 0)
        add_to_values(forest.trees[t], std::span(undone).subspan(fed.begin, fed.size()));
      places.push_back({static_cast<std::uint32_t>(round * rounds_.size() / rounds),
                        static_cast<std::uint32_t>(fed.begin)});
    }
    for (std::size_t t = 0; t < places.size(); ++t)
      add(std::move(forest.trees[t]), places[t], weight, gain_scale);
  }

  /// The value of the tree's root joins the start score.
  void add_to_first_round(Tree tree, std::uint32_t output, double weight) {
    const double mean = tree.as_leaf(tree.root()).value;
    starts_[output] += math::product(weight, mean);
    change_values(tree, [=](double value) { return value - mean; });
    add(std::move(tree), {0, output}, weight, 1);
  }

  /// Fills the trees, places and start scores. The first thing added must have been a forest.
  void move_into(Forest& forest) && {
    forest.start_scores = starts_;
    for (auto& round : rounds_) {
      for (auto& [place, tree] : round) {
        forest.places.push_back(place);
        forest.trees.push_back(std::move(tree));
      }
    }
    for (std::size_t t = 0, k = 0; k < starts_.size(); k += forest.trees[t++].width())
      add_to_values(forest.trees[t], std::span(starts_).subspan(k, forest.trees[t].width()));
    simplify_places(forest);
  }

 private:
  void add(Tree tree, TreePlace place, double weight, double gain_scale) {
    change_values(tree, [=](double value) { return math::product(weight, value); });
    for (Node& node : tree.nodes)
      node.gain = math::product(node.gain, math::product(weight, gain_scale));
    rounds_[place.round].emplace_back(place, std::move(tree));
  }

  std::vector<double> starts_;
  std::vector<std::vector<std::pair<TreePlace, Tree>>> rounds_;
};

/// Makes each split on column j one on `numbers[j]`.
inline void renumber_columns(Forest& forest, std::span<const std::uint32_t> numbers) {
  for (Tree& tree : forest.trees) {
    for (Node& node : tree.nodes) node.feature = numbers[node.feature];
  }
}

/// Drops the derived columns that no split needs, and numbers the rest again.
inline void drop_unused_columns(Forest& forest) {
  std::vector<bool> is_used(forest.columns());
  for (const Tree& tree : forest.trees) {
    for (const Node& node : tree.nodes) is_used[node.feature] = true;
  }
  std::vector<std::uint32_t> used = rows_in({0, forest.columns()});
  std::erase_if(used, [&](std::uint32_t j) { return !is_used[j]; });
  renumber_columns(forest, keep_columns(forest.derived, forest.schema.features.size(), used));
}

}  // namespace spinney::detail
