#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "spinney/boost/sampling.hpp"
#include "spinney/grow/grower.hpp"
#include "spinney/grow/router.hpp"

namespace spinney::detail {

/// Threads that grow one tree at a time together. The trees of a round are independent, so several
/// teams can grow them side by side, with no waiting for one another.
class Team {
 public:
  /// A sole team uses the booster's workers, and any other has its own.
  Team(const Dataset& data, const TrainOptions& options, std::size_t histograms, Workers& all,
       std::size_t threads)
      : data_(&data),
        learning_rate_(options.learning_rate),
        own_(threads == all.count() ? nullptr
                                    : std::make_unique<Workers>(Execution{
                                          .threads = static_cast<int>(threads), .isa = all.isa()})),
        workers_(own_ ? own_.get() : &all),
        sampler_(options.sampling),
        grower_(data, options.tree, histograms, *workers_),
        router_(*workers_) {}

  /// Grows tree number `index` and adds it to `scores`. Sampling overwrites `gradients`.
  Tree grow(std::span<RowGradient> gradients, const Magnitudes& total, std::uint64_t index,
            double* scores) {
    Partition& partition = grower_.partition();
    const std::optional<RowDraw> draw = sampler_.plan(gradients, total, index);
    if (!draw) {
      const Tree& tree =
          grower_.grow(gradients.data(), total, partition.reset_to_all_rows(), learning_rate_);
      partition.add_leaf_values(tree, scores);
      return tree;
    }
    const std::size_t kept = partition.reset([&](Range block, Row* out) {
      return draw_and_reweight(workers_->isa(), *draw, gradients.data(), block, out);
    });
    const Tree& tree = grower_.grow(gradients.data(), Sampler::bound_after(*draw, total, kept),
                                    kept, learning_rate_);
    router_.add_leaf_values(*data_, tree, scores);
    return tree;
  }

 private:
  const Dataset* data_;
  double learning_rate_;
  std::unique_ptr<Workers> own_;
  Workers* workers_;
  Sampler sampler_;
  Grower grower_;
  Router router_;
};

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
