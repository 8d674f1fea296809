#pragma once

// How many trees grow side by side, and on how many threads each.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "spinney/base/parallel/thread_tuner.hpp"
#include "spinney/core/round/tree_builder.hpp"

namespace spinney::detail {

/// Several builders cannot share a caller's executor, nor start threads of their own beside it.
inline std::size_t threads_for_each(std::size_t builders, std::size_t threads, bool on_executor) {
  return builders > 1 && on_executor ? 1 : threads / builders;
}

/// The number of builders that should finish a round soonest. A builder of n threads is taken to be
/// n^0.85 times as fast as one thread, until a thread's share of a tree gets too small to pay.
inline std::size_t count_builders(std::size_t trees, std::size_t threads, double updates_per_pass,
                                  std::size_t most, bool on_executor) {
  const double useful_threads = std::max(1.0, updates_per_pass / 100'000);
  std::size_t best = 1;
  double best_time = math::infinity;
  for (std::size_t builders = 1; builders <= std::min({trees, threads, most}); ++builders) {
    const std::size_t size = threads_for_each(builders, threads, on_executor);
    const double speed = std::pow(std::min(static_cast<double>(size), useful_threads), 0.85);
    const double time = static_cast<double>(ceil_div(trees, builders)) / speed;
    if (time >= best_time) continue;
    best = builders;
    best_time = time;
  }
  return best;
}

/// The cap on histogram memory, which the builders of a round share equally.
struct HistogramBudget {
  HistogramBudget(const Layout& layout, const TreeSettings& tree, std::size_t bytes)
      : histograms(std::max(Grower::min_histograms, bytes / (layout.cells * sizeof(Cell)))),
        most_builders(histograms / (Grower::min_histograms + to_size(tree.max_leaves / 4))) {}

  std::size_t histograms;
  /// Another builder is not worth making the others compute their histograms twice.
  std::size_t most_builders;
};

/// Grows the trees of a round, and adds them to the scores.
class RoundBuilder {
 public:
  virtual ~RoundBuilder() = default;
  virtual std::vector<GrownTree> grow(std::span<const TreePlan> plans) = 0;
};

/// In one process, each builder takes the next tree that has not been started.
class SideBySide final : public RoundBuilder {
 public:
  [[gnu::cold]] SideBySide(const RoundTables& tables, const Execution& execution, Workers& workers)
      : workers_(&workers), tuner_(workers.count()) {
    const Layout& layout = tables.data.layout();
    const HistogramBudget budget(layout, tables.settings.tree, execution.histogram_bytes);
    const auto on_executor = static_cast<bool>(execution.executor);
    const double updates = layout.updates * static_cast<double>(tables.data.rows());
    const std::size_t count = count_builders(tables.settings.tree_outputs.size(), workers.count(),
                                             updates, budget.most_builders, on_executor);
    const std::size_t threads = threads_for_each(count, workers.count(), on_executor);
    is_tuned_ = count == 1 && threads > 2 && !on_executor;
    while (builders_.size() < count) {
      builders_.push_back(
          std::make_unique<TreeBuilder>(tables, budget.histograms / count, workers, threads));
    }
  }

  std::vector<GrownTree> grow(std::span<const TreePlan> plans) override {
    std::vector<GrownTree> grown(plans.size());
    std::atomic<std::size_t> next = 0;
    workers_->run(builders_.size(), [&](std::size_t builder, std::size_t) {
      for (std::size_t t = next++; t < plans.size(); t = next++) {
        builders_[builder]->start(plans[t]).grow_alone();
        grown[t] = builders_[builder]->finish(plans[t]);
      }
    });
    if (is_tuned_) tune();
    return grown;
  }

 private:
  /// A whole round is timed, from the end of one to the end of the next.
  void tune() {
    const auto now = std::chrono::steady_clock::now();
    tuner_.record(std::chrono::duration<double>(now - std::exchange(last_end_, now)).count());
    workers_->set_active(tuner_.threads());
  }

  Workers* workers_;
  ThreadTuner tuner_;
  bool is_tuned_ = false;
  std::chrono::steady_clock::time_point last_end_;
  std::vector<std::unique_ptr<TreeBuilder>> builders_;
};

[[gnu::cold]] inline std::unique_ptr<RoundBuilder> make_round_builder(const RoundTables& tables,
                                                                      const Execution& execution,
                                                                      Workers& workers) {
  const Shards& shards = tables.data.shards();
  if (shards.are_several()) return shards.peers().round_builder(tables, execution, workers);
  return std::make_unique<SideBySide>(tables, execution, workers);
}

}  // namespace spinney::detail
