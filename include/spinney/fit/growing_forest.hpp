#pragma once

// Adding trees to a forest that has no parallel trees, and taking them back.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "spinney/model/forest.hpp"

namespace spinney::detail {

/// A round that is being added. Unless it is kept, the forest goes back to what it was.
class NewRound {
 public:
  explicit NewRound(Forest& forest)
      : forest_(forest),
        number_(forest.rounds()),
        earlier_trees_(forest.trees.size()),
        earlier_places_(forest.places.size()) {}
  NewRound(const NewRound&) = delete;
  NewRound& operator=(const NewRound&) = delete;
  ~NewRound() {
    if (is_kept_) return;
    while (forest_.trees.size() > earlier_trees_) forest_.trees.pop_back();
    while (forest_.places.size() > earlier_places_) forest_.places.pop_back();
  }

  [[nodiscard]] std::size_t number() const { return number_; }

  /// `output` is the first that the tree feeds. Places are listed from the first shared tree on.
  [[gnu::noinline]] void add(Tree&& tree, std::size_t output) {
    const auto place = [&](std::size_t round, std::size_t first) {
      forest_.places.push_back(
          {static_cast<std::uint32_t>(round), static_cast<std::uint32_t>(first)});
    };
    if (!forest_.places.empty() || tree.width() > 1) {
      const Rounds regular{forest_.trees, {}, forest_.outputs(), 1};
      for (std::size_t t = forest_.places.size(); t < forest_.trees.size(); ++t)
        place(regular.round_of(t), regular.outputs_of(t).begin);
      place(number_, output);
    }
    forest_.trees.push_back(std::move(tree));
  }

  void keep() { is_kept_ = true; }

 private:
  Forest& forest_;
  std::size_t number_;
  std::size_t earlier_trees_;
  std::size_t earlier_places_;
  bool is_kept_ = false;
};

}  // namespace spinney::detail
