#pragma once

#include <utility>

#include "spinney/loss/any_loss.hpp"
#include "spinney/loss/squared_error.hpp"

namespace spinney {

/// Several labels a row, given as a matrix of rows x targets. Each has its own trees, under one
/// scalar loss: `MultiTarget{3}` is a regression, and `MultiTarget{3, BinaryLogLoss{}}` gives a
/// row any number of three tags.
class MultiTarget : public AnyLoss {
 public:
  explicit MultiTarget(int targets, AnyLoss each = SquaredError{}) : AnyLoss(std::move(each)) {
    detail::check_option(targets >= 1 && targets <= 100'000, "MultiTarget targets",
                         "from 1 to 100000", targets);
    detail::check_option(outputs() == 1 && !is_for_groups(), "MultiTarget's loss",
                         "one with a single score for each row by itself", name());
    erased_.set_targets(targets);
  }
};

}  // namespace spinney
