#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace spinney {

struct DerivedOptions {
  /// Target statistics and counts, in the place of each feature of more than 16 categories, and
  /// statistics of its crosses with others.
  bool statistics = true;
  /// The scores of a ridge-penalised linear model.
  bool linear_model = true;
  /// Principal components, and the differences and ratios of strongly correlated pairs.
  bool projections = true;
  /// Features from which nothing is derived. Those with a monotone constraint must be here.
  std::vector<int> left_alone = {};
  /// Deals the rows into parts.
  std::uint64_t seed = 0;
  /// Called now and then on a large table, on the calling thread, with 0. If it returns false, an
  /// `Error` is thrown.
  std::function<bool(double share_done)> keep_going = {};
};

}  // namespace spinney
