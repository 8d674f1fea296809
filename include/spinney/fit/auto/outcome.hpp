#pragma once

// Turns a forest that `auto_train` has chosen into its model and its result.

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/auto/auto_fit.hpp"
#include "spinney/fit/auto/blend.hpp"
#include "spinney/fit/auto/merge.hpp"
#include "spinney/fit/intervals.hpp"
#include "spinney/model/compact.hpp"

namespace spinney::detail {

/// A forest that might be returned.
struct ModelDraft {
  Forest forest;
  std::vector<AutoMember> members;
  /// The held-out rows' raw scores, from its like on each fold. Each output's are `output_stride`
  /// apart.
  std::vector<double> scores;
};

/// The references must outlive it.
struct Outcome {
  const Dataset& all;
  const Dataset& held_out;
  const AutoOptions& options;
  std::size_t folds;
  /// How far rounding the leaves may move a raw score.
  double rounding = 0;

  [[nodiscard]] Model model_of(const ModelDraft& draft) const {
    Forest forest = draft.forest;
    compact(forest, rounding);
    drop_unused_columns(forest);
    // Other formats keep start scores only within trees, so the constant gets a leaf for each.
    if (forest.trees.empty()) {
      for (const double start : forest.start_scores)
        forest.trees.push_back({.leaves = {{start, all.targets().total_weight(), all.rows()}}});
    }
    std::string& names = forest.attributes["members"];
    for (const AutoMember& member : draft.members) {
      if (member.weight == 0) continue;
      names += concat(names.empty() ? "" : "; ", member.name, ", weight ", member.weight, ", ",
                      member.rounds, " rounds");
    }
    forest.attributes["folds"] = concat(folds);
    forest.attributes["effort"] = concat(options.effort);
    if (options.interval == 0) return Model(std::move(forest));
    const std::size_t rows = held_out.rows();
    return with_interval(std::move(forest), {draft.scores.data(), rows, 3, output_stride(rows)},
                         held_out, options.interval);
  }

  [[nodiscard]] std::size_t bytes_of(const ModelDraft& draft) const {
    return model_of(draft).to_bytes().size();
  }

  /// It fills all but the metric, the loss, the stop and the warnings.
  [[nodiscard]] AutoFit fit_of(ModelDraft draft, Isa isa) const {
    Model model = model_of(draft);
    const Forest& forest = model.forest();
    const std::size_t rows = held_out.rows();
    const std::size_t stride = output_stride(rows);
    finish_rows(forest, forest.rounds(), isa, draft.scores.data(), stride, rows);
    const std::size_t given = contents_of(all).row_data.kept.input_size();
    std::vector<double> predictions(given * forest.outputs(), math::nan);
    for (std::size_t k = 0; k < forest.outputs(); ++k) {
      for (std::size_t i = 0; i < rows; ++i)
        predictions[k * given + held_out.input_row(i)] = draft.scores[k * stride + i];
    }
    return {.model = std::move(model),
            .members = std::move(draft.members),
            .folds = static_cast<int>(folds),
            .out_of_fold_values = std::move(predictions)};
  }
};

/// A hundredth of a logit or a logarithm, or of the median held-out error, costs about a part in
/// 10,000 of the loss. `scores` are as a draft's.
inline double rounding_for(Link link, const Targets& held_out, std::span<const double> scores) {
  if (link == Link::exp || classes_of(link, 1) > 0) return 0.01;
  const std::size_t stride = output_stride(held_out.rows());
  const std::size_t middle = scores.size() / stride / 2 * stride;
  std::vector<double> errors(held_out.rows());
  for (std::size_t i = 0; i < errors.size(); ++i)
    errors[i] = std::abs(scores[middle + i] - held_out.labels[i]);
  return math::product(0.01, Targets{errors}.quantile(0.5));
}

}  // namespace spinney::detail
