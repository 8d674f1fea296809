#pragma once

#include <spinney/fit/intervals.hpp>

#include "support/tables.hpp"

namespace test {

/// Of short runs of `fast`, on a table so long and wide that it takes every shortcut; and of an
/// interval with random thresholds.
inline std::uint64_t fast_bits(const Execution& execution) {
  const Table table = random_table(5, {45'000, 80});
  const Dataset data(table.X, table.classes(2), table.options, execution);
  const TrainOptions fast{.rounds = 3, .tree = {.max_leaves = 6}, .fast = true};
  const TrainOptions random{.rounds = 1, .tree = {.max_leaves = 6, .random_thresholds = true}};
  detail::Digest digest;
  for (const Fit& fit : {train(data, BinaryLogLoss{}, fast, {}, execution),
                         train(data, Softmax{3}, fast, {}, execution),
                         train_interval(data, {}, random, {}, execution)}) {
    digest.add(fit.model.to_bytes());
  }
  return digest.value;
}

/// A change that means to alter those models changes this.
inline constexpr std::uint64_t reference_fast_bits = 0xd685489959b2c603;

}  // namespace test
