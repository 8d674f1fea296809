#pragma once

// The best model within `AutoOptions::max_bytes`.
//
// The blend first gives up its folds' trees, which costs next to nothing. If that is not enough,
// these compete on the held-out rows: each set of its members that fits, a student of the blend,
// and the constant. A student is measured as the members were, by one that each fold's own blend
// taught on that fold's rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/fit/auto/member_forests.hpp"
#include "spinney/fit/auto/outcome.hpp"
#include "spinney/fit/auto/student.hpp"
#include "spinney/io/native.hpp"

namespace spinney::detail {

/// The references must outlive it.
struct Budget {
  const MatrixView& X;
  const DatasetOptions& given;
  const Forest& constant;
  const FoldPlan& folds;
  const MemberForests& forests;
  const OutOfFold& held_out;
  const Outcome& outcome;
  const Execution& execution;
  /// The members, as a draft of these weights lists them.
  Callback<std::vector<AutoMember>(std::span<const double>)> members_for;
  /// What the drafts' scores are judged by. Lower is better.
  Callback<double(std::vector<double>)> judge;
  /// It is told the share done. Once it has returned false, it must always do so.
  Callback<bool(double)> keep_going;

  /// `fallback` is the constant, and it fits.
  [[nodiscard]] ModelDraft best_within(std::span<const double> weights, ModelDraft fallback) const {
    for (const std::size_t most_folds : {most_forests, std::size_t{3}, std::size_t{0}}) {
      if (ModelDraft blend = blend_of(weights, most_folds); fits(blend)) return blend;
    }
    ModelDraft best = std::move(fallback);
    try_fewer_members(weights, best);
    // A student takes long, and seldom comes within half a percent of its teacher.
    const double whole = judge(held_out.blended(weights));
    if (!best.forest.trees.empty() &&
        judge(best.scores) - whole < math::product(0.005, std::abs(whole)))
      return best;
    try {
      try_smaller_copy(weights, Student::can_learn(constant.schema), best);
    } catch (const Cancelled&) {
      try_smaller_copy(weights, false, best);
    }
    return best;
  }

  [[nodiscard]] ModelDraft blend_of(std::span<const double> weights, std::size_t most_folds) const {
    return {forests.blend(weights, most_folds), members_for(weights), held_out.blended(weights)};
  }

 private:
  [[nodiscard]] std::size_t most_bytes() const { return outcome.options.max_bytes; }
  [[nodiscard]] bool fits(const ModelDraft& draft) const {
    return outcome.bytes_of(draft) <= most_bytes();
  }

  /// Bit i of a set stands for the i-th member that has any weight.
  void try_fewer_members(std::span<const double> weights, ModelDraft& best) const {
    std::vector<std::uint32_t> chosen = rows_in({0, weights.size() - 1});
    std::erase_if(chosen, [&](std::size_t m) { return weights[m] == 0; });
    std::vector<std::size_t> too_large;
    for (std::size_t set = 1; set + 1 < std::size_t{1} << chosen.size(); ++set) {
      if (std::ranges::any_of(too_large, [=](std::size_t part) { return (part & ~set) == 0; }))
        continue;
      std::vector<double> own(weights.size());
      double total = 0;
      for (std::size_t i = 0; i < chosen.size(); ++i)
        total += own[chosen[i]] = (set >> i & 1) != 0 ? weights[chosen[i]] : 0;
      for (double& weight : own)
        weight = math::product(math::quotient(weight, total), 1 - weights.back());
      own.back() = weights.back();
      if (judge(held_out.blended(own)) >= judge(best.scores)) continue;
      ModelDraft draft = blend_of(own, 0);
      fits(draft) ? void(best = std::move(draft)) : too_large.push_back(set);
    }
  }

  /// The copy is a student or, if there can be none, the blend's first rounds.
  void try_smaller_copy(std::span<const double> weights, bool distils, ModelDraft& best) const {
    const std::size_t count = folds.folds.size();
    ModelDraft copy{constant, members_for(std::vector<double>(weights.size())),
                    held_out.blended(weights)};
    copy.members.push_back({distils ? "distilled" : "first rounds", 1});
    std::vector<double> scores(copy.scores.size());
    for (std::size_t f = 0; f < count; ++f) {
      const std::vector<Row> rows =
          contents_of(outcome.all).row_data.kept.find(folds.folds[f].training);
      shrink(forests.of_fold(weights, f), distils ? rows : std::vector<Row>{}, f, copy);
      held_out.enter(Model(copy.forest), X, folds.folds[f], execution, scores);
    }
    if (judge(scores) >= judge(best.scores)) return;
    copy.scores = std::move(scores);
    copy.members.back().loss = held_out.own_loss(copy.scores);
    shrink(forests.blend(weights), rows_in({0, distils ? outcome.all.rows() : 0}), count, copy);
    if (!copy.forest.trees.empty()) best = std::move(copy);
  }

  /// Gives `copy` a forest that fits, or the constant. With `rows` it is a student. `turn` counts
  /// the calls, for the progress.
  void shrink(Forest teacher, std::span<const Row> rows, std::size_t turn, ModelDraft& copy) const {
    const auto bytes_of = [&](const Forest& forest) {
      Forest saved = forest;
      compact(saved, 0);
      return native::write(saved).size();
    };
    const auto at_share = [&](double share) {
      return keep_going((static_cast<double>(turn) + share) /
                        static_cast<double>(folds.folds.size() + 1));
    };
    const Student::School school{X,         given,    outcome.all, outcome.options,
                                 execution, bytes_of, at_share};
    copy.forest = rows.empty() ? std::move(teacher)
                               : Student(school, Model(std::move(teacher)), constant, rows).train();
    // The bytes grow ever more slowly with the rounds, so a cut in proportion is never too deep.
    const std::size_t least = bytes_of(constant);
    for (std::size_t rounds = copy.forest.rounds(); rounds > 0;) {
      keep_first_rounds(copy.forest, rounds);
      simplify_places(copy.forest);
      copy.members.back().rounds = static_cast<int>(rounds);
      const std::size_t bytes = outcome.bytes_of(copy);
      if (bytes <= most_bytes()) return;
      rounds =
          std::min(rounds * (most_bytes() - least) / (bytes - least) * 99 / 100 + 1, rounds - 1);
    }
    copy.forest = constant;
  }
};

}  // namespace spinney::detail
