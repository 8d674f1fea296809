#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "spinney/core/grow/row_gradients.hpp"
#include "spinney/core/round/fused_gradients.hpp"
#include "spinney/core/round/leaf_fit.hpp"
#include "spinney/core/round/score_table.hpp"
#include "spinney/core/round/training_loss.hpp"

namespace spinney::detail {

/// One round's weighted g and h, for every row and output.
class GradientTable {
 public:
  [[gnu::cold]] GradientTable(const BinnedRows& data, std::size_t outputs, Workers& workers)
      : row_data_(&data.row_data),
        workers_(&workers),
        rows_(data.rows()),
        outputs_(outputs),
        chunk_rows_(std::clamp<std::size_t>(8192 / outputs / 16 * 16, 32, 512)),
        stride_(output_stride(rows_)),
        values_(outputs * stride_),
        chunk_totals_(ceil_div(rows_, chunk_rows_) * outputs),
        totals_(outputs),
        spaces_(workers.count()) {}

  [[nodiscard]] std::span<RowGradient> of_output(std::size_t k) {
    return {values_.data() + k * stride_, rows_};
  }

  [[nodiscard]] std::span<const RowGradient> of_output(std::size_t k) const {
    return {values_.data() + k * stride_, rows_};
  }

  /// An output's sums of |g| and of h, over all ranks.
  [[nodiscard]] Magnitudes total(std::size_t k) const { return totals_[k]; }

  /// Bounds the sums of a shared tree's mix.
  [[nodiscard]] Magnitudes bound_of_mix(const TreePlan& plan) const {
    Magnitudes bound;
    for (std::size_t k = plan.outputs.begin; const MixFactors& factors : plan.mix) {
      bound.gradient += math::product(std::abs(factors.gradient), totals_[k].gradient);
      bound.hessian += math::product(factors.hessian, totals_[k++].hessian);
    }
    return bound;
  }

  /// Each output's G, over all ranks.
  [[nodiscard]] std::vector<double> gradient_sums() {
    const RowData& row_data = *row_data_;
    std::vector<double> sums(outputs_);
    workers_->run(outputs_, [&](std::size_t k, std::size_t) {
      const double anchor = FixedPoint(totals_[k], row_data.place.total).gradient_anchor;
      double sum = 0;
      for (const RowGradient& row : of_output(k)) sum += FixedPoint::round(row.gradient, anchor);
      sums[k] = sum;
    });
    sums = row_data.shards.join(std::move(sums));
    for (std::size_t i = outputs_; i < sums.size(); ++i) sums[i % outputs_] += sums[i];
    sums.resize(outputs_);
    return sums;
  }

  /// `round` is for the message of an error.
  void compute(const TrainingLoss& objective, const ScoreTable& scores, std::size_t round,
               bool link_in_floats = false) {
    const Targets targets = objective.targets();
    const ErasedLoss& loss = objective.loss();
    if (!loss.is_by_row()) {
      of_groups_.resize(outputs_ * rows_);
      loss.is_for_groups() ? derive_groups(loss, scores) : derive_all(objective, scores);
      return fill([&](Range rows, Workspace& space) {
        for (std::size_t k = 0; k < outputs_; ++k) {
          std::copy_n(&of_groups_[k * rows_ + rows.begin], rows.size(),
                      &space.derivatives[k * chunk_rows_]);
        }
        keep(rows, space, targets.weights, round);
      });
    }
    const bool is_fused = loss.is_canonical && (link_in_floats || loss.link == Link::identity);
    fill([&](Range rows, Workspace& space) {
      if (is_fused && derive_fused(loss.link, scores, targets, rows, space)) return;
      loss.derive({scores.of_output(0) + rows.begin, scores.stride(),
                   targets.labels.subspan(rows.begin, rows.size()), rows_, workers_->isa(),
                   space.scratch.data(), space.derivatives.data(), chunk_rows_});
      for (std::size_t k = 0; loss.refits_leaves() && k < outputs_; ++k) {
        grade_by_distance({&space.derivatives[k * chunk_rows_], rows.size()},
                          &loss.targets_of(k, targets).labels[rows.begin],
                          scores.of_output(k) + rows.begin, objective.spread(k));
      }
      keep(rows, space, targets.weights, round);
    });
  }

  /// From the caller's rows x outputs, stored output by output. No weights are applied.
  void assign(std::span<const double> gradients, std::span<const double> hessians,
              std::size_t round) {
    fill([&](Range rows, Workspace& space) {
      for (std::size_t k = 0; k < outputs_; ++k) {
        for (std::size_t i = 0, at = k * rows_ + rows.begin; i < rows.size(); ++i, ++at) {
          space.derivatives[k * chunk_rows_ + i] = {gradients[at], hessians[at]};
        }
      }
      keep(rows, space, {}, round);
    });
  }

 private:
  struct alignas(64) Workspace {
    std::vector<double> scratch;
    std::vector<Derivatives> derivatives;
  };

  [[nodiscard]] std::size_t block_rows() const { return 4 * chunk_rows_; }

  /// `derive(rows, workspace)` stores one chunk's derivatives and their totals.
  void fill(Callback<void(Range, Workspace&)> derive) {
    workers_->run_blocks(rows_, block_rows(), [&](Range block, std::size_t worker) {
      Workspace& space = spaces_[worker];
      space.scratch.resize(outputs_ * chunk_rows_);
      space.derivatives.resize(outputs_ * chunk_rows_);
      for (std::size_t first = block.begin; first < block.end; first += chunk_rows_)
        derive({first, std::min(block.end, first + chunk_rows_)}, space);
    });
    add_up(*row_data_);
  }

  /// Returns false if a value is out of range, for `keep` to find and name.
  bool derive_fused(Link link, const ScoreTable& scores, const Targets& targets, Range rows,
                    Workspace& space) {
    SPINNEY_KERNEL(workers_->isa(), fused_gradients)
    ({link, outputs_, rows.size(), stride_, scores.of_output(0) + rows.begin,
      &targets.labels[rows.begin], targets.weights.empty() ? nullptr : &targets.weights[rows.begin],
      space.scratch.data(), &values_[rows.begin]});
    bool are_in_range = true;
    for (std::size_t k = 0; k < outputs_; ++k) are_in_range &= sum_chunk(k, rows);
    return are_in_range;
  }

  /// Notes the totals of one output's stored chunk, and returns whether they fit a float.
  bool sum_chunk(std::size_t k, Range rows) {
    const Magnitudes total =
        sum_magnitudes(workers_->isa(), of_output(k).subspan(rows.begin, rows.size()));
    chunk_totals_[rows.begin / chunk_rows_ * outputs_ + k] = total;
    return fits_float(total.gradient) && fits_float(total.hessian);
  }

  /// Each chunk is summed in floating point, in a fixed way, and the chunks are summed exactly.
  void add_up(const RowData& row_data) {
    if (row_data.shards.are_several()) {
      std::vector<std::span<const RowGradient>> outputs(outputs_);
      for (std::size_t k = 0; k < outputs_; ++k) outputs[k] = of_output(k);
      totals_ =
          row_data.shards.peers().magnitudes(outputs, row_data.place.first, chunk_rows_, *workers_);
      return;
    }
    const auto add_output = [this](std::size_t k, std::size_t) {
      std::array<ExactSum, 2> sums;
      for (std::size_t i = k; i < chunk_totals_.size(); i += outputs_) {
        add_magnitudes(chunk_totals_[i], sums.data());
      }
      totals_[k] = {sums[0].value(), sums[1].value()};
    };
    workers_->run(outputs_, add_output, workers_->count_for(chunk_totals_.size(), 1024));
  }

  void derive_groups(const ErasedLoss& loss, const ScoreTable& scores) {
    const Targets targets = row_data_->targets();
    workers_->run_blocks(targets.groups(), 8, [&](Range groups, std::size_t) {
      for (std::size_t group = groups.begin; group < groups.end; ++group) {
        const Range rows = rows_of_group(targets, group);
        loss.derive_group({scores.of_output(0) + rows.begin, rows.size()},
                          targets.labels.subspan(rows.begin, rows.size()),
                          {&of_groups_[rows.begin], rows.size()});
      }
    });
  }

  void derive_all(const TrainingLoss& objective, const ScoreTable& scores) {
    std::vector<double> unpadded(outputs_ * rows_);
    for (std::size_t k = 0; k < outputs_; ++k)
      std::copy_n(scores.of_output(k), rows_, unpadded.data() + k * rows_);
    objective.derive_all(unpadded, of_groups_);
  }

  static bool fits_float(double x) {
    return math::is_finite(x) && std::abs(x) <= std::numeric_limits<float>::max();
  }

  /// Weights, checks and stores the derivatives in the workspace, an output every `chunk_rows_`.
  void keep(Range rows, Workspace& space, std::span<const double> weights, std::size_t round) {
    for (std::size_t k = 0; k < outputs_; ++k)
      keep_output(&space.derivatives[k * chunk_rows_], k, rows, weights, round);
  }

  void keep_output(Derivatives* derivatives, std::size_t k, Range rows,
                   std::span<const double> weights, std::size_t round) {
    if (!weights.empty()) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double weight = weights[rows.begin + i];
        derivatives[i] = {derivatives[i].gradient * weight, derivatives[i].hessian * weight};
      }
    }
    const std::size_t padded = round_up(rows.size(), 4);
    std::fill(derivatives + rows.size(), derivatives + padded, Derivatives{});
    const bool negative = narrow_gradients(workers_->isa(), &derivatives->gradient, padded,
                                           &of_output(k)[rows.begin]);
    if (sum_chunk(k, rows) && !negative) return;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [g, h] = derivatives[i];
      if (fits_float(g) && fits_float(h) && h >= 0) continue;
      fail(ErrorCode::not_finite, "round ", round, ", row ",
           row_data_->kept.input_row(rows.begin + i), ": the weighted gradient is ", g,
           " and the hessian ", h,
           "; both must be finite and below 3.4e38, and the hessian must not be negative");
    }
  }

  const RowData* row_data_;
  Workers* workers_;
  std::size_t rows_;
  std::size_t outputs_;
  std::size_t chunk_rows_;
  std::size_t stride_;
  Buffer<RowGradient> values_;
  std::vector<Magnitudes> chunk_totals_;  // by chunk, then by output
  std::vector<Magnitudes> totals_;
  std::vector<Workspace> spaces_;
  std::vector<Derivatives> of_groups_;
};

}  // namespace spinney::detail
