#pragma once

// How many trees grow side by side, and on how many threads each.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "spinney/boost/team.hpp"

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

/// The teams share the cap on histogram memory equally.
inline std::vector<std::unique_ptr<Team>> form_teams(const Dataset& data, std::size_t outputs,
                                                     const TrainOptions& options,
                                                     const Execution& execution, Workers& workers) {
  const Layout& layout = data.store().layout();
  const std::size_t histograms =
      std::max(Grower::min_histograms, execution.histogram_bytes / (layout.cells * sizeof(Cell)));
  // Another team is not worth making the others compute their histograms twice.
  const std::size_t wanted = Grower::min_histograms + options.tree.max_leaves / 4;
  const auto on_executor = static_cast<bool>(execution.executor);
  const std::size_t count =
      count_teams(outputs, workers.count(), layout.updates * static_cast<double>(data.rows()),
                  histograms / wanted, on_executor);
  const std::size_t size = team_size(count, workers.count(), on_executor);
  std::vector<std::unique_ptr<Team>> teams(count);
  for (auto& team : teams)
    team = std::make_unique<Team>(data, options, histograms / count, workers, size);
  return teams;
}

}  // namespace spinney::detail
