#pragma once

// Takes input rows to their SHAP values.

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/explain/shap/engine.hpp"
#include "spinney/explain/source_shares.hpp"

namespace spinney::detail {

/// The columns for one output.
inline std::size_t shap_width(std::size_t features, bool pairs) {
  return (features + 1) * (pairs ? features + 1 : 1);
}

class ShapForest {
 public:
  /// The forest must outlive this.
  explicit ShapForest(const Forest& forest)
      : forest_(&forest),
        features_(forest.schema.features.size()),
        base_values_(forest.trees.empty() ? forest.start_scores
                                          : std::vector<double>(forest.outputs())),
        trees_(forest.outputs()) {
    for (std::size_t t = 0; t < forest.trees.size(); ++t) {
      const Range outputs = forest.arrangement().outputs_of(t);
      for (std::size_t k = outputs.begin; k < outputs.end; ++k) {
        ShapTree tree = shap_tree_of(forest.trees[t], t, k - outputs.begin);
        base_values_[k] = math::sum(base_values_[k], tree.expected_value);
        const std::size_t points = tree.points();
        if (rules_.size() <= points) rules_.resize(points + 1);
        if (rules_[points].t.empty()) rules_[points] = quadrature(points);
        trees_[k].push_back(std::move(tree));
      }
    }
  }

  /// `result` is rows x columns, by column.
  void explain(const MatrixView& X, bool pairs, const Execution& execution, double* result) const {
    Workers workers(execution);
    const std::size_t block_size = RowBlock::rows_for(X, 64);
    std::vector<ShapEngine> engines;
    while (engines.size() < std::min(workers.count(), ceil_div(X.rows(), block_size)))
      engines.push_back(engine_for(std::min(block_size, X.rows()), pairs, workers.isa()));
    workers.run_blocks(X.rows(), block_size, [&](Range rows, std::size_t worker) {
      explain_rows(engines[worker], X, rows_in(rows), pairs, result);
    });
  }

  [[nodiscard]] ShapEngine engine_for(std::size_t most_rows, bool pairs, Isa isa) const {
    return {*forest_, rules_, most_rows, pairs, isa};
  }

  /// Writes the part of `result` for some neighbouring `rows`.
  void explain_rows(ShapEngine& engine, const MatrixView& X, std::span<const Row> rows, bool pairs,
                    double* result) const {
    const std::size_t width = shap_width(features_, pairs);
    engine.block.read_and_derive(X, rows, *forest_);
    for (std::size_t k = 0; k < forest_->outputs(); ++k) {
      engine.sum(trees_[k]);
      const Columns out{result + k * width * X.rows() + rows[0], X.rows(), rows.size()};
      pairs ? write_interactions(engine, out) : write_values(engine, out);
      std::fill_n(out[width - 1], rows.size(), base_values_[k]);
    }
  }

 private:
  /// Some rows of one output's columns in the result.
  struct Columns {
    double* first;
    std::size_t stride;
    std::size_t rows;

    double* operator[](std::size_t column) const { return first + column * stride; }
  };

  void write_values(ShapEngine& engine, const Columns& out) const {
    for (std::size_t d = forest_->derived.size(); d-- > 0;) {
      for (std::size_t row = 0; row < out.rows; ++row) {
        const auto cell_of = [&](std::size_t j) { return engine.block.column(j)[row]; };
        const auto value_of = [&](std::size_t j) -> double& { return engine.totals(j, j)[row]; };
        pass_to_sources(forest_->derived[d], value_of(features_ + d), cell_of, value_of);
      }
    }
    for (std::size_t j = 0; j < features_; ++j) {
      const double* totals = engine.totals(j, j);
      for (std::size_t row = 0; row < out.rows; ++row) out[j][row] = totals[row];
    }
  }

  /// The diagonal gets what a feature's interactions leave of its SHAP value.
  void write_interactions(ShapEngine& engine, const Columns& out) const {
    const std::size_t side = features_ + 1;
    for (std::size_t i = 0; i < features_; ++i) {
      double* own = out[i * side + i];
      std::copy_n(engine.totals(i, i), out.rows, own);
      for (std::size_t j = 0; j < features_; ++j) {
        const double* above = engine.totals(i, j);
        const double* below = engine.totals(j, i);
        double* pair = out[i * side + j];
        for (std::size_t row = 0; row < out.rows && j != i; ++row) {
          pair[row] = math::product(0.5, math::sum(above[row], below[row]));
          own[row] = math::sum(own[row], -pair[row]);
        }
      }
      std::fill_n(out[i * side + features_], out.rows, 0);
      std::fill_n(out[features_ * side + i], out.rows, 0);
    }
  }

  const Forest* forest_;
  std::size_t features_;
  std::vector<double> base_values_;
  std::vector<std::vector<ShapTree>> trees_;  // by output
  QuadratureRules rules_;
};

}  // namespace spinney::detail
