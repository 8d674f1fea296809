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

namespace spinney::detail {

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
inline std::vector<double> shuffled_among_weighted(std::vector<double> column,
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

/// Each row's weight, times the rows that are represented by the one that gives it its value.
inline std::vector<double> weights_of_pairs(const Targets& targets,
                                            std::span<const double> represented,
                                            const RandomStream& random) {
  std::vector<double> weights =
      shuffled_among_weighted({represented.begin(), represented.end()}, targets, random);
  for (std::size_t row = 0; row < weights.size(); ++row) weights[row] *= targets.weight(row);
  return weights;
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

SPINNEY_INLINE PermutationImportance permutation_importance_of_sample(
    const Model& model, const LabelledRows& rows, std::span<const double> represented,
    const PermutationOptions& options, const Execution& execution) {
  check_option(options.repeats >= 1, "repeats", "at least 1", options.repeats);
  check_rows(model, rows, count_labels(model, rows));
  const Targets targets = targets_of(rows, count_labels(model, rows));
  std::vector<Warning> warnings;
  warn_of_lacks(model, rows, "the rows", warnings);
  const Metric metric = options.metric ? *options.metric : own_metric(model, targets, warnings);
  const bool by_class = represented.empty() && erased(metric).is_mean_over_rows() &&
                        labels_are_classes(model, targets);
  const auto groups = rows_by_class(targets, by_class ? model.forest().classes() : 0);
  WhatIf what_if = WhatIf::on(model, rows, execution);

  const auto predict = [&](std::size_t feature, std::span<const double> values) {
    return read_by(metric, model,
                   what_if.predict({.raw = metric.reads_raw_scores()}, feature, values));
  };
  // The metric on each class's rows, and last on all, which count by these `weights`.
  const auto measure = [&](const Eigen::MatrixXd& p, const Numbers& weights) {
    std::vector<double> results;
    results.reserve(groups.size() + 1);
    const double overall = evaluate(metric, p, rows.labels, weights, rows.group_sizes);
    for (const ClassRows& group : groups) {
      Eigen::MatrixXd own(std::ssize(group.rows), p.cols());
      for (Eigen::Index i = 0; i < own.rows(); ++i) own.row(i) = p.row(group.rows[to_size(i)]);
      results.push_back(own.rows() == 0 ? 0 : evaluate(metric, own, group.labels, group.weights));
    }
    results.push_back(overall);
    return results;
  };

  const Eigen::MatrixXd unshuffled = predict(0, {});
  const std::vector<double> baselines = measure(unshuffled, rows.weights);
  const std::vector<double> splits = split_count_importance(model).overall;
  std::vector table(baselines.size(), std::vector<Worsening>(splits.size()));
  for (std::size_t j = 0; j < splits.size(); ++j) {
    if (splits[j] == 0) continue;
    const std::vector<double> column = column_of(rows.X, j, model.forest().absent_value());
    std::vector<std::vector<double>> changes(baselines.size());
    for (std::uint64_t repeat = 0; repeat < static_cast<std::uint64_t>(options.repeats); ++repeat) {
      const RandomStream random(options.seed, Purpose::shuffle, repeat << 32 | j);
      const Numbers weights =
          represented.empty() ? rows.weights : weights_of_pairs(targets, represented, random);
      const std::vector<double> before =
          represented.empty() ? baselines : measure(unshuffled, weights);
      const std::vector<double> after =
          measure(predict(j, shuffled_among_weighted(column, targets, random)), weights);
      for (std::size_t g = 0; g < after.size(); ++g)
        changes[g].push_back(metric.higher_is_better() ? before[g] - after[g]
                                                       : after[g] - before[g]);
    }
    for (std::size_t g = 0; g < table.size(); ++g) table[g][j] = summarise(changes[g]);
  }
  std::vector<Worsening> overall = std::move(table.back());
  table.pop_back();
  return {metric.name(), baselines.back(), std::move(overall), std::move(table),
          std::move(warnings)};
}

}  // namespace spinney::detail
