#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "spinney/core/round/scores.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney::detail {

/// Metrics of a growing forest on other rows. Each tree is applied to them once.
class Validation {
 public:
  [[gnu::cold]] Validation(const Dataset& data, std::vector<Metric> metrics, std::size_t outputs,
                           Workers& workers)
      : workers_(&workers),
        metrics_(std::move(metrics)),
        scores_(data, outputs, workers),
        predictions_(outputs * scores_.stride()) {
    for (const Metric& metric : metrics_) {
      erased(metric).check(data.targets(), outputs,
                           [&](std::size_t row) { return data.input_row(row); });
    }
  }

  std::vector<double> evaluate(const Forest& forest) {
    scores_.catch_up(forest);
    const std::size_t rows = scores_.data().rows();
    const std::size_t stride = scores_.stride();
    workers_->run_blocks(rows, 2048, [&](Range block, std::size_t) {
      apply_link_to_rows(forest.link, workers_->isa(), scores_.of_output(0) + block.begin, stride,
                         forest.outputs(), block.size(), &predictions_[block.begin], stride);
    });
    std::vector<double> values;
    values.reserve(metrics_.size());
    for (const Metric& metric : metrics_) {
      const double* inputs = metric.reads_raw_scores() ? scores_.of_output(0) : predictions_.data();
      values.push_back(erased(metric)({inputs, rows, forest.outputs(), stride},
                                      scores_.data().targets(), *workers_));
    }
    return values;
  }

 private:
  Workers* workers_;
  std::vector<Metric> metrics_;
  Scores scores_;
  Buffer<double> predictions_;
};

}  // namespace spinney::detail
