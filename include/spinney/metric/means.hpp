#pragma once

// Weighted means over rows and over groups. Their sums are exact, so threads and ranks cannot
// change them.

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/base/parallel/workers.hpp"
#include "spinney/metric/concepts.hpp"

namespace spinney::detail {

struct alignas(64) WeightedSum {
  ExactSum value;
  ExactSum weight;

  void add(double term, double term_weight) {
    if (term_weight == 0) return;
    value.add(term_weight * term);
    weight.add(term_weight);
  }
};

inline double mean_of(std::span<const WeightedSum> parts, const Shards& shards) {
  std::array<ExactSum, 2> totals;
  for (const WeightedSum& part : parts) {
    totals[0].merge(part.value);
    totals[1].merge(part.weight);
  }
  shards.add_up(totals);
  return math::quotient(totals[0].value(), totals[1].value());
}

template <MeanOverRows M>
double mean_over_rows(const M& metric, const Predictions& p, const Targets& targets,
                      Workers& workers) {
  std::vector<WeightedSum> parts(workers.count());
  workers.run_blocks(p.rows, 2048, [&](Range rows, std::size_t worker) {
    std::vector<double> outputs(p.outputs);
    std::vector<double> labels(SpanMetric<M> ? targets.columns : 0);
    for (std::size_t row = rows.begin; row < rows.end; ++row) {
      if (targets.weight(row) == 0) continue;
      for (std::size_t k = 0; k < p.outputs; ++k) outputs[k] = p(row, k);
      const std::span<const double> own(outputs);
      if constexpr (SpanMetric<M>) {
        targets.read_row(row, labels);
        parts[worker].add(metric.of_row(own, std::span<const double>(labels)), targets.weight(row));
      } else {
        parts[worker].add(metric.of_row(own, targets.labels[row]), targets.weight(row));
      }
    }
  });
  return mean_of(parts, targets.shards);
}

template <GroupMetric M>
double mean_over_groups(const M& metric, const Predictions& p, const Targets& targets,
                        Workers& workers) {
  std::vector<WeightedSum> parts(workers.count());
  workers.run_blocks(targets.groups(), 64, [&](Range groups, std::size_t worker) {
    std::vector<double> scores;
    std::vector<double> labels;
    for (std::size_t group = groups.begin; group < groups.end; ++group) {
      const Range rows = rows_of_group(targets, group);
      scores.clear();
      labels.clear();
      double weight = 0;
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        if (targets.weight(row) == 0) continue;
        scores.push_back(p(row, 0));
        labels.push_back(targets.labels[row]);
        weight = math::sum(weight, targets.weight(row));
      }
      if (scores.empty()) continue;
      parts[worker].add(
          metric.of_group(std::span<const double>(scores), std::span<const double>(labels)),
          math::quotient(weight, static_cast<double>(scores.size())));
    }
  });
  return mean_of(parts, targets.shards);
}

}  // namespace spinney::detail
