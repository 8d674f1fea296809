#pragma once

// Which of a growing tree's tasks are done when.
//
// A job holds the best leaf's task and some that will probably follow, and all workers share it.
// So threads and ranks meet about once for each level. Once there are leaves enough for the
// threads of one process, they stop meeting: each takes the likeliest leaf whenever it is free.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/base/parallel/relay.hpp"
#include "spinney/core/grow/growing_tree.hpp"
#include "spinney/core/grow/leaf_search.hpp"

namespace spinney::detail {

/// It hands out its jobs one at a time, so the same grower serves one process or a cluster.
class Grower : public GrowingTree {
 public:
  /// The fewest histograms that it can work with: a parent's and a child's.
  static constexpr std::size_t min_histograms = 2;

  /// It holds at most `histograms`. The other arguments must outlive it.
  [[gnu::cold]] Grower(const BinnedRows& data, const Settings& settings, std::size_t histograms,
                       Workers& workers)
      // All ranks must hold the same histograms and jobs, whatever their threads.
      : GrowingTree(
            data, settings,
            histograms -
                partials(histograms, data.shards().are_several() ? histograms : workers.count()),
            workers),
        layout_(&data.layout()),
        ranks_(data.shards().count()),
        search_(data, partials(histograms, workers.count()), workers),
        threads_(&workers) {}

  /// The job that the tree needs next; nothing once it is complete. The last must have been run.
  std::optional<SearchJob> next_job() {
    if (tasks_.empty() && has_root()) return {};
    tasks_.clear();
    if (!has_root()) {
      search_.forget_findings();
      tasks_.push_back(root_task());
      return job_of(tasks_);
    }
    split_what_is_ready();
    if (is_complete()) {
      number_parts_by_leaf();
      return {};
    }
    while (free_histograms() == 0) evict_histogram(best_leaf());
    if (part(best_leaf()).histogram == nullptr) {
      tasks_.push_back(rebuilding_of(best_leaf()));
    } else {
      choose_for_job();
      make_room(chosen_.size());
      for (const std::size_t index : chosen_) tasks_.push_back(division_of(index));
    }
    return job_of(tasks_);
  }

  LeafSearch& search() { return search_; }

  /// Does all the tasks, where this process has all the rows.
  void grow_alone() {
    while (const std::optional<SearchJob> job = next_job()) {
      search_.run(*job);
      if (threads_->active() > 1 && !threads_->are_on_executor()) grow_in_relay();
    }
  }

 private:
  struct alignas(64) Turn {
    LeafTask task;
    /// It is 0 while the worker has no task.
    std::size_t work = 0;
  };

  [[nodiscard]] static std::size_t partials(std::size_t histograms, std::size_t threads) {
    return std::min((histograms - min_histograms) / 2, 4 * (threads - 1));
  }

  [[nodiscard]] std::size_t work_of(std::size_t index) const {
    const Split& split = part(index).best.split;
    const std::int64_t smaller = std::min(split.left.rows, split.right.rows);
    return TaskCost(*layout_, to_size(part(index).sums.rows), to_size(smaller)).total();
  }

  /// A job grows only until it is worth a meeting, which bounds the work that a wrong guess wastes.
  void choose_for_job() {
    chosen_.assign(1, best_leaf());
    std::size_t work = work_of(best_leaf());
    const std::size_t enough = ranks_ == 1 ? (threads_->active() - 1) << 18 : ranks_ << 21;
    if (work >= enough) return;
    look_ahead(3, [&](std::size_t next) {
      if (chosen_.size() == free_histograms()) return false;
      if (next == best_leaf() || work + work_of(next) > enough) return true;
      work += work_of(next);
      chosen_.push_back(next);
      return true;
    });
  }

  /// Lists the next parts. Returns whether one worker should divide the first by itself. It should
  /// not if sharing the task would repay a meeting, and the others would soon run out of work.
  /// Each task that is in sight leads on to about four times its own work.
  bool choose_for_relay() {
    chosen_.clear();
    if (free_histograms() == 0 || !has_room()) return false;
    std::size_t wanted = 0;
    std::size_t in_sight = work_under_way_;
    look_ahead(2, [&](std::size_t next) {
      const std::size_t work = work_of(next);
      if (chosen_.empty()) {
        wanted = work < 2 * TaskCost::meeting ? 0 : work * (threads_->active() - 1) / 4;
      } else {
        in_sight += work;
      }
      chosen_.push_back(next);
      return chosen_.size() < 2 || in_sight < wanted;
    });
    return !chosen_.empty() && in_sight >= wanted;
  }

  Relay::Taken take_turn(Turn& turn) {
    if (turn.work > 0) set_busy(turn.task.division.part, false);
    work_under_way_ -= std::exchange(turn.work, 0);
    split_what_is_ready();
    if (!choose_for_relay()) return Relay::Taken::nothing;
    turn = {division_of(chosen_[0]), work_of(chosen_[0])};
    set_busy(chosen_[0], true);
    work_under_way_ += turn.work;
    return chosen_.size() > 1 ? Relay::Taken::one_of_several : Relay::Taken::last_task;
  }

  void grow_in_relay() {
    split_what_is_ready();
    make_room(std::min<std::size_t>(2 * splits_left(), 512));
    work_under_way_ = 0;
    if (!choose_for_relay()) return;
    turns_.assign(std::min(threads_->active(), 2 + splits_left() / 2), {});
    Relay::run(
        *threads_, turns_.size(), [this](std::size_t worker) { return take_turn(turns_[worker]); },
        [this](std::size_t worker) {
          search_.run_on(worker, job_of({&turns_[worker].task, 1}));
        });
  }

  const Layout* layout_;
  std::size_t ranks_;
  LeafSearch search_;
  Workers* threads_;
  std::vector<std::size_t> chosen_;
  std::vector<LeafTask> tasks_;
  std::vector<Turn> turns_;  // by worker
  std::size_t work_under_way_ = 0;
};

}  // namespace spinney::detail
