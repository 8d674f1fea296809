#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "spinney/core/grow/feature_search.hpp"
#include "spinney/core/grow/histogram.hpp"
#include "spinney/core/grow/partition.hpp"

namespace spinney::detail {

/// A leaf's histogram, and where its best split is wanted, if it is.
struct SearchTarget {
  Cell* histogram = nullptr;
  Candidate* best = nullptr;
  SplitRules rules = {};
};

/// The work on one leaf: its rows are divided by its split, and then both sides are searched. With
/// no split, the leaf itself is searched.
struct LeafTask {
  const Candidate* split = nullptr;
  Partition::Division division = {};
  /// The part whose rows make the first target's histogram, if that is wanted.
  std::size_t built_part = 0;
  /// The rows to divide and the rows to add up, over all ranks.
  std::size_t divided_rows = 0;
  std::size_t built_rows = 0;
  /// The smaller side and the larger. If the second has a histogram, that is the parent's
  /// beforehand, and the first is subtracted from it.
  std::array<SearchTarget, 2> targets = {};
  /// If it is set, it gets the sum of the built rows.
  Cell* total = nullptr;
};

/// Leaves of one tree that have no rows in common, so their tasks can run at the same time.
struct SearchJob {
  Partition* partition;
  Gradients gradients;
  const TreeSettings* settings;
  std::span<const LeafTask> tasks;
};

/// The time that the steps of a task take, counted in histogram updates.
struct TaskCost {
  /// Less work than this does not repay a meeting with another worker.
  static constexpr std::size_t meeting = 8192;

  TaskCost(const Layout& layout, std::size_t divided_rows, std::size_t built_rows)
      : dividing(2 * divided_rows),
        adding(static_cast<std::size_t>(static_cast<double>(built_rows) * (layout.updates + 4))),
        searching(built_rows == 0 ? 0 : 5 * layout.cells + 2048) {}

  [[nodiscard]] std::size_t total() const { return dividing + adding + searching; }

  std::size_t dividing;
  std::size_t adding;
  std::size_t searching;
};

}  // namespace spinney::detail
