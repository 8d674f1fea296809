#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "spinney/boost/objective.hpp"
#include "spinney/boost/scores.hpp"
#include "spinney/grow/row_gradients.hpp"

namespace spinney::detail {

/// One round's weighted g and h, for every row and output.
class GradientTable {
 public:
  GradientTable(std::size_t rows, std::size_t outputs, Workers& workers)
      : workers_(&workers),
        rows_(rows),
        outputs_(outputs),
        chunk_rows_(std::clamp<std::size_t>(1024 / outputs / 16 * 16, 32, 256)),
        stride_(output_stride(rows)),
        values_(outputs * stride_),
        block_totals_(ceil_div(rows, block_rows()) * outputs),
        spaces_(workers.count()) {}

  [[nodiscard]] std::span<RowGradient> of_output(std::size_t k) {
    return {values_.data() + k * stride_, rows_};
  }

  /// Summed over blocks that do not depend on the threads, in order.
  [[nodiscard]] Magnitudes total(std::size_t k) const {
    Magnitudes total;
    for (std::size_t i = k; i < block_totals_.size(); i += outputs_) add(total, block_totals_[i]);
    return total;
  }

  void compute(const Objective& objective, const Scores& scores, std::size_t round) {
    const Dataset& data = scores.data();
    const Targets targets = objective.targets();
    const AnyLoss& loss = objective.loss();
    if (loss.is_for_groups()) {
      derive_groups(loss, scores);
      return fill(data, targets.weights, round, [&](Range rows, Workspace& space) {
        std::copy_n(&of_groups_[rows.begin], rows.size(), space.derivatives.begin());
      });
    }
    fill(data, targets.weights, round, [&](Range rows, Workspace& space) {
      loss.derive({scores.of_output(0) + rows.begin, scores.stride(),
                   targets.labels.subspan(rows.begin, rows.size()), workers_->isa(),
                   space.scratch.data(), space.derivatives.data(), chunk_rows_},
                  rows_);
    });
  }

  /// From the caller's rows x outputs, stored output by output. No weights are applied.
  void assign(std::span<const double> gradients, std::span<const double> hessians,
              const Dataset& data, std::size_t round) {
    fill(data, {}, round, [&](Range rows, Workspace& space) {
      for (std::size_t k = 0; k < outputs_; ++k) {
        for (std::size_t i = 0, at = k * rows_ + rows.begin; i < rows.size(); ++i, ++at) {
          space.derivatives[k * chunk_rows_ + i] = {gradients[at], hessians[at]};
        }
      }
    });
  }

 private:
  struct alignas(64) Workspace {
    std::vector<double> scratch;
    std::vector<Derivatives> derivatives;
  };

  [[nodiscard]] std::size_t block_rows() const { return 8 * chunk_rows_; }

  /// `derive(rows, workspace)` writes one chunk's derivatives, an output every `chunk_rows_`.
  template <class Derive>
  void fill(const Dataset& data, std::span<const double> weights, std::size_t round,
            const Derive& derive) {
    workers_->run_blocks(rows_, block_rows(), [&](Range block, std::size_t worker) {
      Workspace& space = spaces_[worker];
      space.scratch.resize(outputs_ * chunk_rows_);
      space.derivatives.resize(outputs_ * chunk_rows_);
      Magnitudes* totals = &block_totals_[block.begin / block_rows() * outputs_];
      std::fill_n(totals, outputs_, Magnitudes{});
      for (std::size_t first = block.begin; first < block.end; first += chunk_rows_) {
        const Range rows{first, std::min(block.end, first + chunk_rows_)};
        derive(rows, space);
        for (std::size_t k = 0; k < outputs_; ++k) {
          add(totals[k], keep(&space.derivatives[k * chunk_rows_], k, rows, weights, data, round));
        }
      }
    });
  }

  void derive_groups(const AnyLoss& loss, const Scores& scores) {
    const Targets targets = scores.data().targets();
    of_groups_.resize(rows_);
    workers_->run_blocks(targets.groups(), 8, [&](Range groups, std::size_t) {
      for (std::size_t group = groups.begin; group < groups.end; ++group) {
        const Range rows = rows_of_group(targets, group);
        loss.derive_group({scores.of_output(0) + rows.begin, rows.size()},
                          targets.labels.subspan(rows.begin, rows.size()),
                          {&of_groups_[rows.begin], rows.size()});
      }
    });
  }

  static void add(Magnitudes& total, const Magnitudes& term) {
    total = {math::sum(total.gradient, term.gradient), math::sum(total.hessian, term.hessian)};
  }

  static bool fits_float(double x) {
    return math::is_finite(x) && std::abs(x) <= std::numeric_limits<float>::max();
  }

  /// Weights, checks and stores one output's derivatives.
  Magnitudes keep(Derivatives* derivatives, std::size_t k, Range rows,
                  std::span<const double> weights, const Dataset& data, std::size_t round) {
    if (!weights.empty()) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const double weight = weights[rows.begin + i];
        derivatives[i] = {derivatives[i].gradient * weight, derivatives[i].hessian * weight};
      }
    }
    const std::size_t padded = round_up(rows.size(), 4);
    std::fill(derivatives + rows.size(), derivatives + padded, Derivatives{});
    const Magnitudes total = narrow_gradients(workers_->isa(), &derivatives->gradient, padded,
                                              &of_output(k)[rows.begin]);
    if (fits_float(total.gradient) && fits_float(total.hessian)) return total;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto [g, h] = derivatives[i];
      if (fits_float(g) && fits_float(h) && h >= 0) continue;
      fail(ErrorCode::not_finite, "round ", round, ", row ", data.input_row(rows.begin + i),
           ": the weighted gradient is ", g, " and the hessian ", h,
           "; both must be finite and below 3.4e38, and the hessian must not be negative");
    }
    return total;
  }

  Workers* workers_;
  std::size_t rows_;
  std::size_t outputs_;
  std::size_t chunk_rows_;
  std::size_t stride_;
  Buffer<RowGradient> values_;
  std::vector<Magnitudes> block_totals_;  // by block, then by output
  std::vector<Workspace> spaces_;
  std::vector<Derivatives> of_groups_;
};

}  // namespace spinney::detail
