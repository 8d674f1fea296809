#pragma once

// When training ends. Every workflow stops by this one rule.

#include <algorithm>
#include <span>

#include "spinney/fit/result.hpp"
#include "spinney/policy/options.hpp"

namespace spinney::detail {

struct Ending {
  /// All three numbers count new rounds.
  int rounds_run = 0;
  /// The fewest rounds at which the followed curve was best; 0 if there is none.
  int best_rounds = 0;
  int kept_rounds = 0;
  Stop stop = Stop::finished;
};

/// Follows a curve, and says how many rounds are sure to be needed.
class StoppingRule {
 public:
  /// The patience grows by one round for every `rounds_per_extra` up to the best, if that is set.
  StoppingRule(const TrainOptions& options, bool higher_is_better, int rounds_per_extra = 0)
      : rounds_(options.rounds),
        early_(options.early_stopping),
        sign_(higher_is_better ? 1 : -1),
        rounds_per_extra_(rounds_per_extra) {}

  [[nodiscard]] int done() const { return done_; }
  [[nodiscard]] bool is_over() const { return done_ >= rounds_ || stop_ != Stop::finished; }
  [[nodiscard]] int goal() const {
    return early_.patience == 0 ? rounds_ : best_ + std::min(rounds_ - best_, patience());
  }

  /// Takes in the curve up to round `reached`, which is at most the goal. The curve may be empty.
  void follow(std::span<const double> curve, int reached) {
    for (; done_ < reached; ++done_) {
      if (curve.empty()) continue;
      if (best_ == 0 ||
          sign_ * curve[to_size(done_)] > sign_ * curve[to_size(best_ - 1)] + early_.min_change)
        best_ = done_ + 1;
    }
    if (early_.patience > 0 && done_ - best_ >= patience()) stop_ = Stop::early_stopping;
  }

  void cancel() { stop_ = Stop::cancelled; }

  [[nodiscard]] Ending ending() const {
    return {done_, best_, early_.patience > 0 ? best_ : done_, stop_};
  }

 private:
  [[nodiscard]] int patience() const {
    return early_.patience + (rounds_per_extra_ > 0 ? best_ / rounds_per_extra_ : 0);
  }

  int rounds_;
  EarlyStoppingOptions early_;
  double sign_;
  int rounds_per_extra_;
  int done_ = 0;
  int best_ = 0;
  Stop stop_ = Stop::finished;
};

/// `more` is whatever else of the workflow the ranks must agree on.
inline void require_same_stopping(const Shards& shards, const TrainOptions& options, Digest more) {
  const auto [patience, min_change] = options.early_stopping;
  shards.require_same(more.add(options.rounds, patience, min_change).value,
                      "the rounds, or in what they watch");
}

}  // namespace spinney::detail
