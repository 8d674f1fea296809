#pragma once

// The derived columns that are fitted to labels: target statistics, and a linear model's scores.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/derive/linear_model.hpp"
#include "spinney/fit/derive/parts.hpp"
#include "spinney/fit/derive/projections.hpp"
#include "spinney/model/compact.hpp"

namespace spinney::detail {

/// The columns from one fit. They follow a `WideTable`'s columns, and every fit has the same ones.
struct LabelColumns {
  std::vector<DerivedColumn> columns;
  std::vector<Role> roles;
  /// Each column's values for all the rows. A hidden column has none.
  std::vector<std::vector<double>> values;
  /// A row's mean hessian under the linear model, for each of its outputs.
  std::vector<double> mean_hessians;

  void add(DerivedColumn column, Role role, std::vector<double> own = {}) {
    columns.push_back(std::move(column));
    roles.push_back(role);
    values.push_back(std::move(own));
  }

  /// This is a fit to `set`. It gives `seen` its values for the rows that `training` sees through
  /// it.
  void show(const Parts& parts, PartSet set, PartSet training,
            std::vector<std::vector<double>>& seen) const {
    std::vector<Row> rows = rows_in({0, parts.of_row.size()});
    std::erase_if(rows, [&](Row row) { return (training & ~parts.part_with(row)) != set; });
    for (std::size_t c = 0; c < seen.size(); ++c) {
      if (seen[c].empty()) continue;
      for (const Row row : rows) seen[c][row] = values[c][row];
    }
  }
};

inline std::string for_output(std::string_view what, std::size_t k, std::size_t outputs) {
  return outputs == 1 ? std::string(what) : concat(what, " ", k);
}

/// -G / (H + penalty) for each level. Under squared error that is the level's mean label, less the
/// mean of all, and drawn towards 0.
inline void add_statistics(const WorkingRows& rows, const Levels& levels, LabelColumns& fit) {
  for (std::size_t k = 0; k < rows.outputs(); ++k) {
    const std::vector<Derivatives> sums = rows.sums_by(levels, k);
    const double penalty = rows.penalty_for(sums, k);
    std::vector<double> means(sums.size());
    for (std::size_t level = 0; level < sums.size(); ++level)
      means[level] = math::quotient(-sums[level].gradient, sums[level].hessian + penalty);
    DerivedColumn column = levels.lookup(for_output("mean", k, rows.outputs()), means);
    std::vector<double> values(rows.rows());
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] = column.numbers[levels.of_row[row]];
    fit.add(std::move(column), Role::statistic, std::move(values));
  }
}

/// `first` is the number of `fit`'s first column.
inline void add_linear_scores(const LinearModel& model, const StandardColumns& standard,
                              std::span<const Levels> features, std::size_t first,
                              LabelColumns& fit) {
  WorkingRows& rows = model.rows();
  for (std::size_t k = 0; k < rows.outputs(); ++k) {
    DerivedColumn score{for_output("linear score", k, rows.outputs()), Derivation::linear,
                        standard.columns(), std::vector<double>(standard.size())};
    for (std::size_t axis = 0; axis < standard.size(); ++axis)
      add_multiple(score.numbers, model.slope(k, axis), standard.axes()[axis]);
    for (std::size_t f = 0; f < features.size(); ++f) {
      score.sources.push_back(static_cast<std::uint32_t>(first + fit.columns.size()));
      score.numbers.push_back(1);
      DerivedColumn effects =
          features[f].lookup(for_output("effect", k, rows.outputs()), model.effects(k, f));
      for (double& effect : effects.numbers) effect = keep_bits(effect, 12);  // for a smaller file
      fit.add(std::move(effects), Role::hidden);
    }
    score.numbers.push_back(model.intercept(k));
    fit.add(std::move(score), Role::linear_score, std::move(rows.scores(k)));
    fit.mean_hessians.push_back(rows.mean_hessian(k));
  }
}

}  // namespace spinney::detail
