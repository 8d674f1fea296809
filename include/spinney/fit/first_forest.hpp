#pragma once

#include <map>
#include <string>

#include "spinney/core/round/start_scores.hpp"
#include "spinney/fit/objective.hpp"
#include "spinney/model/origin.hpp"

namespace spinney::detail {

[[gnu::cold]] inline void check_continues(const Forest& earlier, const ErasedLoss& loss) {
  if (earlier.interval) {
    fail(ErrorCode::invalid_option,
         "the model in start_from has a calibrated interval, which would not hold after more "
         "rounds");
  }
  if (earlier.link == loss.link && std::cmp_equal(earlier.outputs(), loss.outputs)) return;
  fail(ErrorCode::invalid_option, "the model in start_from has the ", name(earlier.link),
       " link and ", earlier.outputs(), " outputs, but the loss has the ", name(loss.link),
       " link and ", loss.outputs);
}

/// A derived column would carry a feature past its constraint.
[[gnu::cold]] inline void check_constraints_hold(const Constraints& constraints,
                                                 const DerivedInputs& derived) {
  if (!constraints.interactions.empty())
    fail(ErrorCode::invalid_option,
         "option constraints.interactions cannot hold with derived columns");
  const std::vector<Trend> trends = trends_of(constraints, derived.inputs);
  for (const DerivedColumn& column : derived.columns) {
    for (const std::size_t j : column.sources) {
      if (j >= trends.size() || trends[j] == Trend::any) continue;
      fail(ErrorCode::invalid_option, "the constraint on ", describe_column(derived.inputs, j),
           " cannot hold, since columns are derived from it; list it in option left_alone");
    }
  }
}

/// A quantile of labels that are never negative is not negative either, though a sum of trees can
/// be. Other libraries' formats have no floor, so a note tells them where it should not matter: for
/// a median, and where the lowest label is over a quarter of its distance from the median.
[[gnu::cold]] inline void set_floor(Forest& forest, const Objective& objective, bool continues) {
  const ErasedLoss& loss = objective.loss();
  const Targets targets = objective.targets();
  const bool may_have =
      loss.refits_leaves() && !objective.has_offsets() && (forest.floor || !continues);
  forest.floor.reset();
  forest.attributes.erase("floor_is_far");
  if (!may_have) return;
  double lowest = math::infinity;
  for (const double label : targets.labels) lowest = std::min(lowest, label);
  lowest = targets.shards.best_of_each(std::vector{lowest}, std::less<>{})[0];
  if (lowest < 0) return;
  forest.floor = 0;
  const bool is_median = loss.leaf_quantiles.front() == 0.5 && loss.leaf_quantiles.back() == 0.5;
  if (is_median || 5 * lowest > targets.column(0).quantile(0.5))
    set_note(forest.attributes, "floor_is_far", "1");
}

/// Notes the features in which all the trees are monotone, so that `refit` can keep them so.
[[gnu::cold]] inline void note_trends(Forest& forest, std::span<const Trend> trends) {
  for (const Trend trend : {Trend::increasing, Trend::decreasing}) {
    const char* key = trend == Trend::increasing ? "increasing" : "decreasing";
    const std::string earlier = concat(" ", note_in(forest.attributes, key), " ");
    std::string features;
    for (std::size_t j = 0; j < trends.size(); ++j) {
      const bool held = forest.trees.empty() || earlier.find(concat(" ", j, " ")) != earlier.npos;
      if (trends[j] == trend && held) features += concat(features.empty() ? "" : " ", j);
    }
    forest.attributes.erase(key);
    if (!features.empty()) set_note(forest.attributes, key, features);
  }
}

/// The forest before a booster's first round: one with no trees, or the model that it continues.
[[gnu::cold]] inline Forest first_forest(const Dataset& data, const Objective& objective,
                                         const TrainOptions& options, const Settings& settings) {
  const Binning& binning = *contents_of(data).binning;
  Forest forest;
  if (binning.start) {
    forest = binning.start->forest();
    check_continues(forest, objective.loss());
  } else {
    forest.link = objective.loss().link;
    forest.start_scores = guess_start_scores(objective);
  }
  auto& notes = forest.attributes;
  if (forest.schema.features != data.schema().features) notes.erase("pandas_categorical");
  std::erase_if(notes, [](const auto& note) {
    return note.first.starts_with("best_") || note.first.starts_with("checkpoint_");
  });
  describe_inputs(binning, forest);
  set_floor(forest, objective, binning.start.has_value());
  note_trends(forest, settings.trends);
  if (binning.derived) check_constraints_hold(options.constraints, *binning.derived);

  Origin origin = origin_of(forest);
  origin.own_loss = objective.loss().name;
  origin.l2 = settings.tree.solver.l2;
  origin.has_offsets |= objective.has_offsets();
  const bool keeps_rate = forest.trees.empty() || origin.learning_rate == options.learning_rate;
  origin.learning_rate = options.learning_rate;
  if (options.schedule || !keeps_rate) origin.learning_rate.reset();
  set_origin(forest, origin);
  return forest;
}

}  // namespace spinney::detail
