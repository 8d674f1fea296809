#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "spinney/fit/objective.hpp"
#include "spinney/fit/scores.hpp"
#include "spinney/metric/metric.hpp"

namespace spinney::detail {

/// Metrics of a growing forest on other rows. Each tree is applied to them once. They get the
/// class weights of the training rows, so that the rounds are chosen by the loss that is trained.
class Validation {
 public:
  [[gnu::cold]] Validation(const Dataset& data, std::vector<Metric> metrics,
                           const Objective& objective, Workers& workers)
      : workers_(&workers),
        metrics_(std::move(metrics)),
        scores_(data, objective.outputs(), workers),
        predictions_(objective.outputs() * scores_.stride()) {
    if (contents_of(data).binning != contents_of(objective.data()).binning) {
      fail(ErrorCode::invalid_data,
           "the validation set must be made by the training set's with_rows or subset");
    }
    check_rows(objective.loss(), data, objective.weighs_classes(), "validation");
    if (objective.has_offsets() && contents_of(data).row_data.offset_columns == 0) {
      fail(ErrorCode::invalid_data,
           "validation rows need offsets, since the training rows have them");
    }
    weights_ = objective.weigh_by_class(data.targets());
    for (const Metric& metric : metrics_) {
      erased(metric).check(data.targets(), objective.outputs(),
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
      for (std::size_t k = 0; forest.floor && k < forest.outputs(); ++k)
        raise_to(*forest.floor, {&predictions_[k * stride + block.begin], block.size()});
    });
    Targets targets = scores_.data().targets();
    if (!weights_.empty()) targets.weights = weights_;
    std::vector<double> values;
    values.reserve(metrics_.size());
    for (const Metric& metric : metrics_) {
      const double* inputs = metric.reads_raw_scores() ? scores_.of_output(0) : predictions_.data();
      values.push_back(
          erased(metric)({inputs, rows, forest.outputs(), stride}, targets, *workers_));
    }
    return values;
  }

 private:
  Workers* workers_;
  std::vector<Metric> metrics_;
  Scores scores_;
  Buffer<double> predictions_;
  std::vector<double> weights_;  // with the classes', if there are any
};

}  // namespace spinney::detail
