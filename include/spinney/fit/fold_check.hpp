#pragma once

// Finds the folds on which a metric has no value, before any of them is trained.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/base/math/digest.hpp"
#include "spinney/base/warning.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/fold_runs.hpp"
#include "spinney/fit/folds.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney::detail {

/// The rarer class and its rows, if there are labels of 0 and 1 alone.
struct RareClass {
  std::size_t label;
  std::size_t rows;
};

inline std::optional<RareClass> rare_class_in(const Targets& targets) {
  const auto count = [&](double label) {
    return targets.shards.sum(to_size(std::ranges::count(targets.labels, label)));
  };
  const std::array counts{count(0), count(1)};
  if (counts[0] + counts[1] != targets.shards.sum(targets.rows()) || targets.columns > 1) return {};
  const std::size_t rarer = counts[0] < counts[1] ? 0 : 1;
  return RareClass{rarer, counts[rarer]};
}

/// What to change so that a metric has a value on every fold.
inline std::string advice_on_folds(const Targets& targets, std::size_t folds) {
  const std::optional<RareClass> rare = rare_class_in(targets);
  if (!rare) return "use fewer or other folds, or another metric";
  const std::string remedy = rare->rows < 2 ? "another metric"
                             : rare->rows < folds
                                 ? concat("at most ", rare->rows, " stratified folds")
                                 : "folds that each hold out both classes, as stratified ones do";
  return concat("class ", rare->label, " has ", rare->rows, rare->rows == 1 ? " row" : " rows",
                " for ", folds, folds == 1 ? " fold" : " folds", ", so use ", remedy);
}

inline std::string folds_text(const std::vector<int>& folds) {
  constexpr std::size_t most_named = 10;
  std::string text = concat(folds.size() == 1 ? "fold " : "folds ", folds[0]);
  for (std::size_t i = 1; i < std::min(folds.size(), most_named); ++i)
    text += concat(i + 1 == folds.size() ? " and " : ", ", folds[i]);
  if (folds.size() > most_named) text += concat(" and ", folds.size() - most_named, " more");
  return text;
}

/// For each metric, the folds on which it has no value, with a warning. Throws if that is all of
/// them, or if a fold has no rows or a label that a metric refuses.
inline std::vector<std::vector<int>> check_folds(const Dataset& data,
                                                 const std::vector<Fold>& folds,
                                                 const std::vector<Metric>& metrics,
                                                 std::size_t outputs,
                                                 std::vector<Warning>& warnings) {
  const RowData& all = contents_of(data).row_data;
  Digest names;
  for (const Metric& metric : metrics) names.add(metric.name());
  all.shards.require_same(names.value, "the metrics");
  std::vector<std::vector<int>> left_out(metrics.size());
  std::vector<std::string> reasons(metrics.size());
  for (std::size_t f = 0; f < folds.size(); ++f) {
    within_fold(f, all.shards, [&] {
      (void)all.subset(all.kept.find(folds[f].training));  // throws if it has no rows
      const RowData held_out = all.subset(all.kept.find(folds[f].held_out));
      for (std::size_t m = 0; m < metrics.size(); ++m) {
        const ErasedMetric& metric = erased(metrics[m]);
        metric.check(held_out.targets(), outputs,
                     [&](std::size_t row) { return held_out.kept.input_row(row); });
        std::string why = metric.why_no_value(held_out.targets(), outputs);
        if (why.empty()) continue;
        left_out[m].push_back(static_cast<int>(f));
        reasons[m] = std::move(why);
      }
    });
  }
  for (std::size_t m = 0; m < metrics.size(); ++m) {
    if (left_out[m].empty()) continue;
    const std::string why = concat(reasons[m], "; ", advice_on_folds(all.targets(), folds.size()));
    if (left_out[m].size() == folds.size()) {
      fail(ErrorCode::invalid_data, metrics[m].name(), " has no value on any fold: ", why);
    }
    warn(warnings, WarningCode::undefined_metric, metrics[m].name(), " has no value on ",
         folds_text(left_out[m]), ", which its mean leaves out: ", why);
  }
  return left_out;
}

}  // namespace spinney::detail
