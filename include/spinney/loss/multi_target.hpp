#pragma once

#include <utility>

#include "spinney/loss/any_loss.hpp"
#include "spinney/loss/squared_error.hpp"

namespace spinney {

namespace detail {

/// The sum of one scalar loss over several pairs of a score and a label.
inline ErasedLoss for_each_target(ErasedLoss loss, int targets) {
  check_option(targets >= 1 && targets <= 100'000, "MultiTarget targets", "from 1 to 100000",
               targets);
  check_option(loss.outputs == 1 && loss.is_by_row() && !loss.takes_span(), "MultiTarget's loss",
               "one with a single score and label for each row by itself", loss.name);
  loss.outputs = loss.targets = targets;
  loss.is_canonical = false;
  if (loss.refits_leaves())
    loss.leaf_quantiles.assign(to_size(targets), double{loss.leaf_quantiles[0]});
  loss.start_scores = [each = loss.start_scores](const Targets& all) {
    std::vector<double> scores;
    for (std::size_t k = 0; k < all.columns; ++k) {
      for (const double score : each(all.column(k))) scores.push_back(score);
    }
    return scores;
  };
  loss.derive = [each = loss.derive, targets](Chunk chunk) {
    each(chunk);
    for (int k = 1; k < targets; ++k) {
      chunk.scores += chunk.score_stride;
      chunk.labels = {chunk.labels.data() + chunk.label_stride, chunk.labels.size()};
      chunk.out += chunk.stride;
      each(chunk);
    }
  };
  loss.value = [each = loss.value](ErasedLoss::Values scores, ErasedLoss::Values labels) {
    double total = 0;
    for (std::size_t k = 0; k < scores.size(); ++k)
      total = math::sum(total, each(scores.subspan(k, 1), labels.subspan(k, 1)));
    return total;
  };
  return loss;
}

}  // namespace detail

/// Several labels a row, given as a matrix of rows x targets. Each has its own trees, under one
/// scalar loss: `MultiTarget{3}` is a regression, and `MultiTarget{3, BinaryLogLoss{}}` gives a
/// row any number of three tags.
class MultiTarget : public AnyLoss {
 public:
  explicit MultiTarget(int targets, const AnyLoss& each = SquaredError{})
      : AnyLoss(detail::for_each_target(detail::erased(each), targets)) {}
};

}  // namespace spinney
