#pragma once

#include <memory>
#include <span>
#include <vector>

#include "spinney/base/linkage.hpp"
#include "spinney/cluster/transport.hpp"

namespace spinney::detail {

/// All of a cluster but the means of moving its messages.
class TrainingPeers : public Transport {
 public:
  using Transport::Transport;

  std::vector<double> quantiles(std::span<std::vector<WeightedValue>> sets, double level) final;
  void spread_by_score(std::vector<Threshold>& thresholds) final;
  std::vector<FeatureBins> choose_bins(ColumnSample&& sample, const BinRules& rules,
                                       Workers& workers) final;
  std::vector<FeatureBins> sample_bins(const MatrixView& X, std::span<const Row> rows,
                                       const BinRules& rules, Workers& workers) final;
  std::vector<Magnitudes> magnitudes(std::span<const std::span<const RowGradient>> outputs,
                                     std::size_t first_row, std::size_t chunk_rows,
                                     Workers& workers) final;
  std::unique_ptr<RoundBuilder> round_builder(const RoundTables& tables, const Execution& execution,
                                              Workers& workers) final;
};

}  // namespace spinney::detail

#ifndef SPINNEY_COMPILED
#include "spinney/cluster/training_peers.ipp"
#endif
