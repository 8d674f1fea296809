#pragma once

// The trained members, and the forests that can be made of them.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/auto/member.hpp"
#include "spinney/fit/auto/merge.hpp"
#include "spinney/fit/auto/staircase.hpp"

namespace spinney::detail {

/// Wherever it takes `weights`, they are one for each member and then the constant's.
class MemberForests {
 public:
  /// The references must outlive it.
  MemberForests(std::span<const TrainedMember> members, const MemberData& data,
                const Forest& constant)
      : members_(members), data_(data), constant_(constant) {}

  /// The members' final runs, and as many of their folds' as keep a row quick to predict. A fold's
  /// trees only average out noise, which is worth a part in a thousand, and the more of a blend a
  /// member is the more its noise matters. `most_folds` limits them further.
  [[nodiscard]] Forest blend(std::span<const double> weights,
                             std::size_t most_folds = most_forests) const {
    std::vector<Runs> kept(members_.size());
    std::size_t forests = 0;
    std::size_t cost = 0;
    std::vector<std::pair<double, std::pair<std::size_t, std::size_t>>> spare;
    for (std::size_t m = 0; m < members_.size(); ++m) {
      if (weights[m] == 0) continue;
      const std::vector<MemberFold>& runs = members_[m].folds;
      kept[m].push_back(&runs.back());
      ++forests;
      cost += cost_of(runs.back().forest);
      // Each member takes its folds in another order, so that they miss different rows.
      for (std::size_t f = 0; f + 1 < runs.size(); ++f) {
        const double claim = math::quotient(weights[m], static_cast<double>(f + 2));
        spare.push_back({-claim, {m, (f + 2 * m) % (runs.size() - 1)}});
      }
    }
    std::ranges::sort(spare);
    for (const auto& [claim, place] : spare) {
      const MemberFold& run = members_[place.first].folds[place.second];
      if (run.weight == 0 || most_folds == 0 || forests >= most_forests ||
          cost + cost_of(run.forest) > most_cost)
        continue;
      kept[place.first].push_back(&run);
      --most_folds;
      ++forests;
      cost += cost_of(run.forest);
    }
    return merged(kept, weights, {});
  }

  /// The blend as one fold has it. None of that fold's held-out labels reaches it.
  [[nodiscard]] Forest of_fold(std::span<const double> weights, std::size_t fold) const {
    std::vector<Runs> kept(members_.size());
    for (std::size_t m = 0; m < members_.size(); ++m) {
      if (weights[m] > 0) kept[m].push_back(&members_[m].folds[fold]);
    }
    return merged(kept, weights, fold);
  }

 private:
  using Runs = std::vector<const MemberFold*>;

  static constexpr std::size_t most_cost = 25'000;

  /// About the nanoseconds that a single row takes.
  static std::size_t cost_of(const Forest& forest) {
    std::size_t cost = 0;
    for (const Tree& tree : forest.trees) cost += 2 + 2 * tree.width() + tree.nodes.size() / 12;
    return cost;
  }

  [[nodiscard]] Forest merged(std::span<const Runs> kept, std::span<const double> weights,
                              std::optional<std::size_t> fold) const {
    Forest forest = constant_;
    int rounds = 0;
    for (std::size_t m = 0; m < members_.size(); ++m) {
      if (weights[m] > 0) rounds = std::max(rounds, members_[m].rounds);
    }
    if (rounds == 0) return forest;
    if (const auto& deriver = data_.deriver()) forest.derived = deriver->derived(fold);

    ForestSum sum(forest.outputs(), to_size(rounds));
    double linear_weight = 0;
    for (std::size_t m = 0; m < members_.size(); ++m) {
      const Recipe& recipe = members_[m].recipe;
      // A step of this rate takes rate (2 - rate) of its gain, which makes members comparable.
      const double rate = recipe.options.learning_rate;
      double total = 0;
      for (const MemberFold* run : kept[m]) total += run->weight;
      for (const MemberFold* run : kept[m]) {
        std::vector<std::uint32_t> columns = data_.columns_of(recipe);
        const SearchedColumns& searched = run->searched;
        const std::vector<std::uint32_t> places =
            join_columns(forest.derived, forest.schema.features.size(),
                         fold ? searched.derived_in_training : searched.derived);
        for (const std::uint32_t j : searched.shown) columns.push_back(places[j]);
        Forest own = run->forest;
        renumber_columns(own, columns);
        sum.add(std::move(own), fold ? weights[m] : math::quotient(weights[m] * run->weight, total),
                math::product(rate, 2 - rate));
      }
      if (!data_.starts_of(recipe).empty()) linear_weight += weights[m];
    }
    if (weights.back() > 0) sum.add(constant_, weights.back(), 1);
    if (linear_weight > 0) add_linear_scores(linear_weight, sum);
    std::move(sum).move_into(forest);
    drop_unused_columns(forest);
    return forest;
  }

  void add_linear_scores(double weight, ForestSum& sum) const {
    const auto& deriver = data_.deriver();
    if (!deriver) return;
    const LabelColumns& fit = deriver->final_fit();
    for (std::uint32_t c = 0, k = 0; c < fit.columns.size(); ++c) {
      if (fit.roles[c] != Role::linear_score) continue;
      const auto column = static_cast<std::uint32_t>(deriver->first_label_column() + c);
      std::vector<Tree> trees = staircases(column, fit.values[c], fit.mean_hessians[k]);
      const double each = math::quotient(weight, static_cast<double>(trees.size()));
      for (Tree& tree : trees) sum.add_to_first_round(std::move(tree), k, each);
      ++k;
    }
  }

  std::span<const TrainedMember> members_;
  const MemberData& data_;
  const Forest& constant_;
};

}  // namespace spinney::detail
