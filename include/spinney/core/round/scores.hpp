#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/core/grow/router.hpp"
#include "spinney/model/forest.hpp"

namespace spinney::detail {

/// The distance between outputs in an array of outputs x rows. An odd number of cache lines keeps
/// a row's outputs out of one cache set.
constexpr std::size_t output_stride(std::size_t rows) { return round_up(rows, 16) + row_padding; }

/// A dataset's raw scores under a growing forest, with the bits that the model would give,
/// and with the rows' offsets.
class Scores {
 public:
  Scores(Dataset data, std::size_t outputs, Workers& workers)
      : data_(std::move(data)),
        workers_(&workers),
        router_(workers),
        stride_(output_stride(data_.rows())),
        values_(outputs * stride_) {}

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] const double* of_output(std::size_t k) const {
    return values_.data() + k * stride_;
  }
  [[nodiscard]] double* of_output(std::size_t k) { return values_.data() + k * stride_; }

  /// Call before changing the scores from outside. Until `mark_current`, the next `catch_up`
  /// computes them afresh, which is how a failed round is undone.
  void mark_stale() { rounds_.reset(); }
  void mark_current(const Forest& forest) { rounds_ = forest.rounds(); }

  void catch_up(const Forest& forest) {
    if (rounds_ == forest.rounds()) return;
    const std::optional<Model>& start = contents_of(data_).binning->start;
    const std::size_t earlier = start ? start->forest().rounds() : 0;
    const std::size_t done = rounds_.value_or(earlier);
    mark_stale();
    if (done == earlier) reset(forest);
    for (std::size_t t = forest.arrangement().trees_before(done); t < forest.trees.size(); ++t) {
      router_.add_leaf_values(data_, forest.trees[t], of_output(forest.output_of(t)), stride_);
    }
    mark_current(forest);
  }

 private:
  /// To the scores before the first tree that is grown on these bins.
  void reset(const Forest& forest) {
    const RowData& row_data = contents_of(data_).row_data;
    const std::size_t rows = data_.rows();
    workers_->run_blocks(stride_, 1 << 14, [&](Range block, std::size_t) {
      for (std::size_t k = 0; k < forest.outputs(); ++k) {
        double* scores = of_output(k);
        const double start = forest.trees.empty() ? forest.start_scores[k] : 0;
        std::fill_n(scores + block.begin, block.size(), start);
        for (const std::vector<double>* terms : {&row_data.earlier_scores, &row_data.offsets}) {
          if (terms->empty()) continue;
          const double* term = terms->data() + k * rows % terms->size();  // one column serves all
          for (std::size_t row = block.begin; row < std::min(rows, block.end); ++row) {
            scores[row] += term[row];
          }
        }
      }
    });
  }

  Dataset data_;
  Workers* workers_;
  Router router_;
  std::size_t stride_;
  Buffer<double> values_;
  std::optional<std::size_t> rounds_;
};

}  // namespace spinney::detail
