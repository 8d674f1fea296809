#pragma once

// Each step that goes another way when the rows are spread over machines. cluster/ implements them,
// so a program that makes no cluster compiles none of that code.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spinney/base/parallel/cluster.hpp"
#include "spinney/base/range.hpp"

namespace spinney {

struct Execution;
struct FeatureBins;
class MatrixView;

namespace detail {

struct BinRules;
class ColumnSample;
struct Magnitudes;
class RoundBuilder;
struct RoundTables;
struct RowGradient;
struct Threshold;
struct WeightedValue;
class Workers;

/// Every `Cluster` is one. All ranks make each call, within `together`.
class Peers : public Cluster {
 public:
  /// Every rank's message, in rank order.
  virtual std::vector<std::string> gather(std::string_view message) = 0;

  /// Sums lists of one length, element by element.
  virtual void add_up(std::span<std::int64_t> words) = 0;

  /// `weighted_quantile` of several sets at once, each of which is spread over the ranks.
  virtual std::vector<double> quantiles(std::span<std::vector<WeightedValue>> sets,
                                        double level) = 0;

  /// Gives each rank one range of the scores, with the highest on the first.
  virtual void spread_by_score(std::vector<Threshold>& thresholds) = 0;

  /// The bins that one process would choose from all the ranks' samples.
  virtual std::vector<FeatureBins> choose_bins(ColumnSample&& sample, const BinRules& rules,
                                               Workers& workers) = 0;

  /// The same from `rows` of one matrix.
  virtual std::vector<FeatureBins> sample_bins(const MatrixView& X, std::span<const Row> rows,
                                               const BinRules& rules, Workers& workers) = 0;

  /// For each output, the sums that one process would get. This rank's rows start at `first_row`.
  virtual std::vector<Magnitudes> magnitudes(std::span<const std::span<const RowGradient>> outputs,
                                             std::size_t first_row, std::size_t chunk_rows,
                                             Workers& workers) = 0;

  /// Makes a builder whose searches span the ranks.
  virtual std::unique_ptr<RoundBuilder> round_builder(const RoundTables& tables,
                                                      const Execution& execution,
                                                      Workers& workers) = 0;

 protected:
  Peers(int rank, int size) : Cluster(rank, size) {}
};

}  // namespace detail

}  // namespace spinney
