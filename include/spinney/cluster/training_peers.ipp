#pragma once

#include "spinney/cluster/bins.hpp"
#include "spinney/cluster/in_step.hpp"
#include "spinney/cluster/magnitudes.hpp"
#include "spinney/cluster/quantiles.hpp"
#include "spinney/cluster/thresholds.hpp"
#include "spinney/cluster/training_peers.hpp"

namespace spinney::detail {

SPINNEY_INLINE std::vector<double> TrainingPeers::quantiles(
    std::span<std::vector<WeightedValue>> sets, double level) {
  return quantiles_over_shards(sets, level, Shards(this));
}

SPINNEY_INLINE void TrainingPeers::spread_by_score(std::vector<Threshold>& thresholds) {
  spread_over_shards(thresholds, *this);
}

SPINNEY_INLINE std::vector<FeatureBins> TrainingPeers::choose_bins(ColumnSample&& sample,
                                                                   const BinRules& rules,
                                                                   Workers& workers) {
  return bins_over_shards(std::move(sample), rules, *this, workers);
}

SPINNEY_INLINE std::vector<FeatureBins> TrainingPeers::sample_bins(const MatrixView& X,
                                                                   std::span<const Row> rows,
                                                                   const BinRules& rules,
                                                                   Workers& workers) {
  ColumnSample sample({rows.begin(), rows.end()}, rules.absent, workers);
  if (X.rows() > 0) sample.add(X, 0);
  return choose_bins(std::move(sample), rules, workers);
}

SPINNEY_INLINE std::vector<Magnitudes> TrainingPeers::magnitudes(
    std::span<const std::span<const RowGradient>> outputs, std::size_t first_row,
    std::size_t chunk_rows, Workers& workers) {
  return magnitudes_over_shards(outputs, first_row, chunk_rows, *this, workers);
}

SPINNEY_INLINE std::unique_ptr<RoundBuilder> TrainingPeers::round_builder(
    const RoundTables& tables, const Execution& execution, Workers& workers) {
  return std::make_unique<InStep>(tables, execution, *this, workers);
}

}  // namespace spinney::detail
