#pragma once

// The members' weights: those that make the loss of their out-of-fold raw scores least.

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "spinney/fit/auto/member_runs.hpp"

namespace spinney::detail {

/// The rows that some fold held out, fold by fold, and each member's scores for them.
class HeldOutRows {
 public:
  /// `objective` and `workers` must outlive it.
  HeldOutRows(const Objective& objective, const FoldPlan& folds,
              std::span<const TrainedMember> members, Workers& workers)
      : loss_(objective.loss()), workers_(workers) {
    const Targets all = objective.targets();
    for (const PartSet part : folds.held_out) {
      for (std::size_t row = 0; row < all.rows(); ++row) {
        if (!folds.parts.holds(part, row)) continue;
        input_rows_.push_back(objective.data().input_row(row));
        labels_.push_back(all.labels[row]);
        weights_.push_back(all.weight(row));
      }
    }
    for (const TrainedMember& member : members) {
      std::vector<double>& scores = scores_.emplace_back(outputs() * stride());
      for (std::size_t first = 0; const MemberRun& run : member.runs) {
        const std::size_t count = run.scores.size() / outputs();
        for (std::size_t k = 0; k < outputs(); ++k)
          std::copy_n(&run.scores[k * count], count, &scores[k * stride() + first]);
        first += count;
      }
    }
  }

  [[nodiscard]] std::size_t members() const { return scores_.size(); }
  [[nodiscard]] std::size_t outputs() const { return to_size(loss_.outputs); }
  [[nodiscard]] std::size_t stride() const { return output_stride(labels_.size()); }
  [[nodiscard]] const std::vector<std::size_t>& input_rows() const { return input_rows_; }
  [[nodiscard]] const std::vector<double>& labels() const { return labels_; }
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Output k of row i is at [k * stride + i].
  [[nodiscard]] std::vector<double> blended(std::span<const double> shares) const {
    std::vector<double> scores(outputs() * stride());
    for (std::size_t m = 0; m < members(); ++m) {
      if (shares[m] > 0) add_multiple(scores, shares[m], scores_[m]);
    }
    return scores;
  }

  [[nodiscard]] double loss_of(std::span<const double> shares) const {
    std::vector<double> scores = blended(shares);
    if (!loss_.metric.reads_raw_scores()) {
      apply_link_to_rows(loss_.link, workers_.isa(), scores.data(), stride(), outputs(),
                         labels_.size(), scores.data(), stride());
    }
    return erased(loss_.metric)({scores.data(), labels_.size(), outputs(), stride()},
                                {labels_, weights_}, workers_);
  }

  [[nodiscard]] double loss_alone(std::size_t member) const {
    std::vector<double> shares(members());
    shares[member] = 1;
    return loss_of(shares);
  }

 private:
  const ErasedLoss& loss_;
  Workers& workers_;
  std::vector<std::size_t> input_rows_;
  std::vector<double> labels_;
  std::vector<double> weights_;
  std::vector<std::vector<double>> scores_;
};

/// Starts from the best member alone, and moves an eighth of the weight at a time while that lowers
/// the loss by a part in 10,000. Finer weights would fit noise, and keep trees that do not pay.
inline std::vector<double> choose_shares(const HeldOutRows& rows) {
  constexpr double step = 0.125;
  std::vector<double> alone(rows.members());
  for (std::size_t m = 0; m < alone.size(); ++m) alone[m] = rows.loss_alone(m);
  const auto first = std::ranges::min_element(alone);
  std::vector<double> best(rows.members());
  best[to_size(first - alone.begin())] = 1;
  double least = *first;
  for (std::vector<double> from; from != best;) {
    from = best;
    least -= math::product(1e-4, std::abs(least));
    for (std::size_t giver = 0; giver < from.size(); ++giver) {
      for (std::size_t taker = 0; taker < from.size() && from[giver] > 0; ++taker) {
        if (taker == giver) continue;
        std::vector<double> shares = from;
        shares[giver] -= step;
        shares[taker] += step;
        if (const double loss = rows.loss_of(shares); loss < least) {
          least = loss;
          best = shares;
        }
      }
    }
  }
  return best;
}

}  // namespace spinney::detail
