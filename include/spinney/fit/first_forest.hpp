#pragma once

#include <map>
#include <string>

#include "spinney/core/round/start_scores.hpp"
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

/// The forest before a booster's first round: one with no trees, or the model that it continues.
[[gnu::cold]] inline Forest first_forest(const Dataset& data, const Objective& objective,
                                         const TrainOptions& options) {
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
  if (binning.derived) check_constraints_hold(options.constraints, *binning.derived);

  Origin origin = origin_of(forest);
  origin.own_loss = objective.loss().name;
  origin.l2 = options.tree.l2;
  origin.has_offsets |= objective.has_offsets();
  const bool keeps_rate = forest.trees.empty() || origin.learning_rate == options.learning_rate;
  origin.learning_rate = options.learning_rate;
  if (options.schedule || !keeps_rate) origin.learning_rate.reset();
  set_origin(forest, origin);
  return forest;
}

}  // namespace spinney::detail
