#pragma once

// A short run of small trees on a sample, which shows what columns matter and what they leave out.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/fit/booster.hpp"
#include "spinney/fit/booster_state.hpp"
#include "spinney/fit/derive/wide_table.hpp"

namespace spinney::detail {

/// At most `most` of the numbers below `total`, drawn evenly and in rising order.
inline std::vector<Row> evenly_drawn(std::size_t total, std::size_t most,
                                     const RandomStream& random) {
  std::vector<Row> rows(std::min(total, most));
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = static_cast<Row>(random.stratified(i, rows.size(), total));
  return rows;
}

/// Some of a dataset's rows, with their raw values.
struct RowSample {
  /// `all` was made from `X`, and `rows` are numbered as in `all`.
  RowSample(const MatrixView& X, const Dataset& all, std::span<const Row> rows,
            const Execution& execution)
      : data(all.subset(input_rows(all, rows), execution)), table(X, contents_of(data)) {}

  Dataset data;
  WideTable table;

 private:
  static std::vector<std::size_t> input_rows(const Dataset& all, std::span<const Row> rows) {
    std::vector<std::size_t> found(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) found[i] = all.input_row(rows[i]);
    return found;
  }
};

struct ScoutReport {
  /// For each column of the table, the sum of its shares of each tree's gain. Shares let the late
  /// trees, which find the fine detail, count as much as the first.
  std::vector<double> importances;
  /// The rows' raw scores with their offsets, output by output.
  std::vector<double> scores;
};

struct Scout {
  const AnyLoss& loss;
  const Execution& execution;
  std::uint64_t seed;

  /// Trains on `columns` of the sample. `offsets` are stored output by output, or are empty.
  [[nodiscard]] ScoutReport run(const RowSample& sample, std::span<const std::uint32_t> columns,
                                std::span<const double> offsets, TrainOptions options,
                                int bins) const {
    const std::size_t rows = sample.table.rows();
    const RowData& row_data = contents_of(sample.data).row_data;
    const std::vector<Feature>& inputs = sample.data.schema().features;
    DatasetOptions given{
        .weights = row_data.weights, .offsets = matrix_of(offsets, rows), .max_bins = bins};
    std::vector<double> values(rows * columns.size());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      std::ranges::copy(sample.table.column(columns[c]), &values[c * rows]);
      if (columns[c] < inputs.size() && inputs[columns[c]].categorical)
        given.categorical.push_back(static_cast<int>(c));
    }
    options.tree = {.max_leaves = static_cast<int>(std::clamp<std::size_t>(rows / 250, 6, 16)),
                    .categorical = {.min_group_rows = 10, .smoothing = 5},
                    .vector_leaves = true};
    options.sampling.seed = seed;
    BoosterState booster(
        dataset_of(MatrixView::of_columns(values.data(), rows, columns.size(), rows),
                   row_data.labels, given, execution),
        loss, options, execution);
    for (int round = 0; round < options.rounds; ++round) booster.step();

    ScoutReport report{std::vector<double>(sample.table.columns()), {}};
    for (const Tree& tree : booster.forest().trees) {
      double total = 0;
      for (const Node& node : tree.nodes) total += node.gain;
      for (const Node& node : tree.nodes) {
        if (total > 0)
          report.importances[columns[node.feature]] += math::quotient(node.gain, total);
      }
    }
    const Predictions scores = booster.scores();
    for (std::size_t k = 0; k < scores.outputs; ++k) {
      const double* const own = scores.data + k * scores.output_stride;
      report.scores.insert(report.scores.end(), own, own + rows);
    }
    return report;
  }
};

/// Puts the most important column first.
inline void sort_by_importance(std::vector<std::uint32_t>& columns,
                               std::span<const double> importances) {
  std::ranges::sort(columns, {}, [&](std::uint32_t j) { return std::pair(-importances[j], j); });
}

}  // namespace spinney::detail
