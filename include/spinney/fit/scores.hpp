#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/core/grow/router.hpp"
#include "spinney/core/round/score_table.hpp"
#include "spinney/fit/data/contents.hpp"
#include "spinney/fit/data/dataset.hpp"

namespace spinney::detail {

/// A dataset's raw scores under a growing forest, with the bits that the model would give,
/// and with the rows' offsets.
class Scores : public ScoreTable {
 public:
  Scores(Dataset data, std::size_t outputs, Workers& workers)
      : ScoreTable(contents_of(data), outputs, workers), data_(std::move(data)), router_(workers) {}

  [[nodiscard]] const Dataset& data() const { return data_; }

  /// Call this before changing the scores. Until `mark_current`, the next `catch_up` computes them
  /// afresh, which is how a failed round is undone.
  void mark_stale() { rounds_.reset(); }
  void mark_current(const Forest& forest) { rounds_ = forest.rounds(); }

  void catch_up(const Forest& forest) {
    if (rounds_ == forest.rounds()) return;
    const std::optional<Model>& start = contents_of(data_).binning->start;
    const std::size_t earlier = start ? start->forest().rounds() : 0;
    const std::size_t done = rounds_.value_or(earlier);
    mark_stale();
    // The first trees include the start scores.
    if (done == earlier)
      reset(forest.trees.empty() ? forest.start_scores : std::vector<double>(forest.outputs()));
    for (std::size_t t = forest.arrangement().trees_before(done); t < forest.trees.size(); ++t) {
      router_.add_leaf_values(contents_of(data_), forest.trees[t], of_output(forest.output_of(t)),
                              stride());
    }
    mark_current(forest);
  }

 private:
  Dataset data_;
  Router router_;
  std::optional<std::size_t> rounds_;
};

}  // namespace spinney::detail
