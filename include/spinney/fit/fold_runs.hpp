#pragma once

// Trains on several folds in step, for `cross_validate` and for the members of `auto_train`. The
// folds stop together, on their mean loss, which is far steadier than any one fold's.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "spinney/base/callback.hpp"
#include "spinney/fit/run.hpp"
#include "spinney/fit/stopping.hpp"

namespace spinney::detail {

/// An error in `work` names the fold, on every rank.
inline void within_fold(std::size_t fold, const Shards& shards, Callback<void()> work) {
  try {
    shards.together(work);
  } catch (const Error& error) {
    fail(error.code(), "fold ", fold, ": ", error.what());
  }
}

/// One kind of booster, with a run on each fold. A subclass says how a run starts and ends.
class FoldRuns {
 public:
  /// A wave adds at most `wave_rounds` to each run.
  FoldRuns(std::size_t folds, const StoppingRule& rule, int wave_rounds, const Shards& shards)
      : rule_(rule), wave_rounds_(wave_rounds), shards_(shards), runs_(folds) {}
  FoldRuns(const FoldRuns&) = delete;
  FoldRuns& operator=(const FoldRuns&) = delete;
  virtual ~FoldRuns() = default;

  [[nodiscard]] const StoppingRule& rule() const { return rule_; }

  /// Trains in waves until all have stopped, with up to `side_by_side` runs at once. Between waves
  /// it asks `keep_going`, on the calling thread. Returns false if that ended it.
  static bool train(std::vector<FoldRuns*> open, Workers& workers, std::size_t side_by_side,
                    Callback<bool()> keep_going) {
    bool goes_on = true;
    while (!open.empty()) {
      const auto advance = [&](std::size_t task, std::size_t) {
        open[task % open.size()]->advance(task / open.size());
      };
      workers.run(open.size() * open[0]->runs_.size(), advance, side_by_side);
      std::erase_if(open, [](const FoldRuns* runs) { return runs->rule_.is_over(); });
      for (FoldRuns* runs : open) runs->follow();
      goes_on = goes_on && keep_going();
      for (FoldRuns* runs : open) {
        if (!goes_on && !runs->rule_.is_over()) runs->rule_.cancel();
      }
    }
    return goes_on;
  }

 protected:
  /// These three may be called for several folds at once.
  virtual Run start(std::size_t fold) = 0;
  virtual void after_round(std::size_t /*fold*/, Run& /*run*/) {}
  virtual void finish(std::size_t fold, Run run) = 0;

  /// Whether the first curve of the fold's run counts in the mean.
  [[nodiscard]] virtual bool is_measured(std::size_t fold) const = 0;
  /// What the stopping rule sees of that mean, round after round.
  virtual double point_for(double mean) { return mean; }

 private:
  [[nodiscard]] int goal() const {
    return rule_.done() + std::min(rule_.goal() - rule_.done(), wave_rounds_);
  }

  void advance(std::size_t fold) {
    std::optional<Run>& run = runs_[fold];
    within_fold(fold, shards_, [&] {
      if (!run) run.emplace(start(fold));
      if (rule_.is_over()) return finish(fold, *std::exchange(run, std::nullopt));
      for (int round = rule_.done(); round < goal(); ++round) {
        run->step();
        after_round(fold, *run);
      }
    });
  }

  void follow() {
    const int reached = goal();
    for (int round = rule_.done(); round < reached; ++round) {
      std::vector<double> values;
      for (std::size_t fold = 0; const std::optional<Run>& run : runs_) {
        if (is_measured(fold++) && run) values.push_back(run->history()[0].values[to_size(round)]);
      }
      if (!values.empty()) followed_.push_back(point_for(Targets{values}.mean_label()));
    }
    rule_.follow(followed_, reached);
  }

  StoppingRule rule_;
  int wave_rounds_;
  Shards shards_;
  std::vector<std::optional<Run>> runs_;
  std::vector<double> followed_;
};

}  // namespace spinney::detail
