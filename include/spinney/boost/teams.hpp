#pragma once

// How many trees grow side by side, and on how many threads each.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "spinney/boost/team.hpp"
#include "spinney/grow/shared_search.hpp"

namespace spinney::detail {

/// Several teams cannot share a caller's executor, nor start threads of their own beside it.
inline std::size_t team_size(std::size_t teams, std::size_t threads, bool on_executor) {
  return teams > 1 && on_executor ? 1 : threads / teams;
}

/// The number of teams that should finish a round soonest. A team of n threads is taken to be
/// n^0.85 times as fast as one thread, until a thread's share of a tree gets too small to pay.
inline std::size_t count_teams(std::size_t outputs, std::size_t threads, double updates_per_pass,
                               std::size_t most, bool on_executor) {
  const double useful_threads = std::max(1.0, updates_per_pass / 100'000);
  std::size_t best = 1;
  double best_time = math::infinity;
  for (std::size_t teams = 1; teams <= std::min({outputs, threads, most}); ++teams) {
    const std::size_t size = team_size(teams, threads, on_executor);
    const double speed = std::pow(std::min(static_cast<double>(size), useful_threads), 0.85);
    const double time = static_cast<double>(ceil_div(outputs, teams)) / speed;
    if (time >= best_time) continue;
    best = teams;
    best_time = time;
  }
  return best;
}

/// In a cluster, the trees that share each exchange. That pays while their histograms are small
/// enough for a message's delay to count, and to stay in cache until they are searched.
inline std::size_t count_batched(std::size_t outputs, std::size_t cells, std::size_t ranks,
                                 std::size_t most) {
  const std::size_t fitting = (std::size_t{1} << 19) * ranks / (cells * sizeof(Cell));
  const std::size_t limit = std::clamp<std::size_t>(std::min(fitting, most), 1, 64);
  return ceil_div(outputs, ceil_div(outputs, limit));
}

/// Grows the trees of a round.
class Teams {
 public:
  /// The teams share the cap on histogram memory equally.
  Teams(const Dataset& data, std::size_t outputs, const TrainOptions& options,
        const Execution& execution, Workers& workers)
      : workers_(&workers) {
    const Layout& layout = contents_of(data).store.layout();
    const Ranks& ranks = contents_of(data).facts.ranks;
    const std::size_t cap = std::ranges::min(ranks.join(std::vector{execution.histogram_bytes}));
    const std::size_t histograms =
        std::max(Grower::min_histograms, cap / (layout.cells * sizeof(Cell)));
    // Another team is not worth making the others compute their histograms twice.
    const std::size_t most =
        histograms / (Grower::min_histograms + to_size(options.tree.max_leaves / 4));
    std::size_t threads = workers.count();
    if (ranks.are_several()) {
      shared_.emplace(layout, ranks);
      teams_.resize(count_batched(outputs, layout.cells, ranks.count(), most / 2));
    } else {
      const auto on_executor = static_cast<bool>(execution.executor);
      const double updates = layout.updates * static_cast<double>(data.rows());
      teams_.resize(count_teams(outputs, threads, updates, most, on_executor));
      threads = team_size(teams_.size(), threads, on_executor);
    }
    for (auto& team : teams_) {
      team = std::make_unique<Team>(data, options, histograms / teams_.size(), workers, threads);
    }
  }

  std::vector<Tree> grow(std::span<const TreeTask> tasks) {
    std::vector<Tree> trees(tasks.size());
    shared_ ? grow_in_step(tasks, trees) : grow_side_by_side(tasks, trees);
    return trees;
  }

 private:
  /// Each team takes the next output that has no tree yet.
  void grow_side_by_side(std::span<const TreeTask> tasks, std::span<Tree> trees) {
    std::atomic<std::size_t> next = 0;
    workers_->run(teams_.size(), [&](std::size_t team, std::size_t) {
      for (std::size_t k = next++; k < tasks.size(); k = next++) {
        teams_[team]->start(tasks[k]).grow_alone();
        trees[k] = teams_[team]->finish(tasks[k]);
      }
    });
  }

  /// The teams take turns on all the workers.
  void grow_in_step(std::span<const TreeTask> tasks, std::span<Tree> trees) {
    for (std::size_t first = 0; first < tasks.size(); first += teams_.size()) {
      std::vector<Grower*> growers(std::min(teams_.size(), tasks.size() - first));
      for (std::size_t i = 0; i < growers.size(); ++i)
        growers[i] = &teams_[i]->start(tasks[first + i]);
      shared_->grow(growers);
      for (std::size_t i = 0; i < growers.size(); ++i)
        trees[first + i] = teams_[i]->finish(tasks[first + i]);
    }
  }

  Workers* workers_;
  std::vector<std::unique_ptr<Team>> teams_;
  std::optional<SharedSearch> shared_;
};

}  // namespace spinney::detail
