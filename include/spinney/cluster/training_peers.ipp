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
                                                                   const Binning& binning,
                                                                   Workers& workers) {
  return bins_over_shards(std::move(sample), binning, *this, workers);
}

SPINNEY_INLINE std::vector<Magnitudes> TrainingPeers::magnitudes(
    std::span<const std::span<const RowGradient>> outputs, std::size_t first_row,
    std::size_t chunk_rows, Workers& workers) {
  return magnitudes_over_shards(outputs, first_row, chunk_rows, *this, workers);
}

SPINNEY_INLINE std::unique_ptr<RoundBuilder> TrainingPeers::round_builder(
    const Dataset& data, std::size_t outputs, const TrainOptions& options,
    const Execution& execution, Workers& workers) {
  return std::make_unique<InStep>(data, outputs, options, execution, *this, workers);
}

}  // namespace spinney::detail
