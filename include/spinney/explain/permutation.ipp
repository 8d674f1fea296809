#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstddef>
#include <utility>

#include "spinney/base/math/random.hpp"
#include "spinney/explain/importance.hpp"
#include "spinney/explain/model_loss.hpp"
#include "spinney/explain/permutation.hpp"
#include "spinney/explain/rows.hpp"
#include "spinney/metric/evaluate.hpp"

namespace spinney {
namespace detail {

/// The rows of one class that have any weight.
struct ClassRows {
  std::vector<Eigen::Index> rows;
  std::vector<double> labels;
  std::vector<double> weights;
};

inline std::vector<ClassRows> rows_by_class(const Targets& targets, std::size_t classes) {
  std::vector<ClassRows> groups(classes);
  for (std::size_t row = 0; row < targets.rows() && classes > 0; ++row) {
    if (targets.weight(row) == 0) continue;
    ClassRows& group = groups[static_cast<std::size_t>(targets.labels[row])];
    group.rows.push_back(static_cast<Eigen::Index>(row));
    group.labels.push_back(targets.labels[row]);
    group.weights.push_back(targets.weight(row));
  }
  return groups;
}

/// Rows of no weight neither give a value nor take one.
inline std::vector<double> shuffled_among_weighty(std::vector<double> column,
                                                  const Targets& targets,
                                                  const RandomStream& random) {
  std::vector<double> values;
  values.reserve(column.size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (targets.weight(row) > 0) values.push_back(column[row]);
  }
  values = shuffled(std::move(values), random);
  for (std::size_t row = 0, next = 0; row < column.size(); ++row) {
    if (targets.weight(row) > 0) column[row] = values[next++];
  }
  return column;
}

inline Worsening summarise(const std::vector<double>& changes) {
  const auto count = static_cast<double>(changes.size());
  double total = 0;
  for (const double change : changes) total = math::sum(total, change);
  const double mean = math::quotient(total, count);
  double squares = 0;
  for (const double change : changes) squares += math::product(change - mean, change - mean);
  return {mean, count > 1 ? std::sqrt(math::quotient(squares, count - 1)) : 0};
}

}  // namespace detail

SPINNEY_INLINE PermutationImportance permutation_importance(const Model& model,
                                                            const LabelledRows& rows,
                                                            const PermutationOptions& options,
                                                            const Execution& execution) {
  detail::check_option(options.repeats >= 1, "repeats", "at least 1", options.repeats);
  detail::check_rows(model, rows, detail::count_labels(model, rows));
  const Targets targets = detail::targets_of(rows, detail::count_labels(model, rows));
  std::vector<Warning> warnings;
  detail::warn_of_lacks(model, rows, "the rows", warnings);
  const Metric metric =
      options.metric ? *options.metric : detail::own_metric(model, targets, warnings);
  const bool by_class =
      detail::erased(metric).is_mean_over_rows() && detail::labels_are_classes(model, targets);
  const auto groups = detail::rows_by_class(targets, by_class ? model.forest().classes() : 0);
  detail::WhatIf what_if = detail::WhatIf::on(model, rows, execution);

  // The metric on each class's rows, and last on all.
  const auto measure = [&](std::size_t feature, std::span<const double> values) {
    const Eigen::MatrixXd p = what_if.predict({.raw = metric.reads_raw_scores()}, feature, values);
    const double overall = detail::evaluate_on(rows, metric, p);
    std::vector<double> results;
    results.reserve(groups.size() + 1);
    for (const detail::ClassRows& group : groups) {
      Eigen::MatrixXd own(std::ssize(group.rows), p.cols());
      for (Eigen::Index i = 0; i < own.rows(); ++i)
        own.row(i) = p.row(group.rows[detail::to_size(i)]);
      results.push_back(own.rows() == 0 ? 0 : evaluate(metric, own, group.labels, group.weights));
    }
    results.push_back(overall);
    return results;
  };

  const std::vector<double> baselines = measure(0, {});
  const std::vector<double> splits = split_count_importance(model).overall;
  std::vector table(baselines.size(), std::vector<Worsening>(splits.size()));
  for (std::size_t j = 0; j < splits.size(); ++j) {
    if (splits[j] == 0) continue;
    const std::vector<double> column = detail::column_of(rows.X, j, model.forest().absent_value());
    std::vector<std::vector<double>> changes(baselines.size());
    for (std::uint64_t repeat = 0; repeat < static_cast<std::uint64_t>(options.repeats); ++repeat) {
      const detail::RandomStream random(options.seed, detail::Purpose::shuffle, repeat << 32 | j);
      const std::vector<double> results =
          measure(j, detail::shuffled_among_weighty(column, targets, random));
      for (std::size_t g = 0; g < results.size(); ++g) {
        changes[g].push_back(metric.higher_is_better() ? baselines[g] - results[g]
                                                       : results[g] - baselines[g]);
      }
    }
    for (std::size_t g = 0; g < table.size(); ++g) table[g][j] = detail::summarise(changes[g]);
  }
  std::vector<Worsening> overall = std::move(table.back());
  table.pop_back();
  return {metric.name(), baselines.back(), std::move(overall), std::move(table),
          std::move(warnings)};
}

}  // namespace spinney
