#pragma once

// The grower's plain twin: no stored bins, subtraction, screen, threads or vectors.

#include <numeric>
#include <vector>

#include "support/tables.hpp"

namespace test {

/// Whether the features are all in one of the sets, or all in none.
inline bool may_interact(const Constraints& constraints, const std::vector<int>& features) {
  bool any_listed = false;
  for (const std::vector<int>& set : constraints.interactions) {
    const auto is_in = [&set](int j) { return std::ranges::count(set, j) > 0; };
    if (std::ranges::all_of(features, is_in)) return true;
    any_listed = any_listed || std::ranges::any_of(features, is_in);
  }
  return !any_listed;
}

class PlainGrower {
 public:
  struct Place {
    std::vector<int> rows;
    int depth = 0;
    StepLimits limits = {};
    std::vector<int> path = {};
    int feature = 0;
    Split split = {};
  };

  PlainGrower(const Table& table, const Dataset& data, std::vector<Sums> row_sums,
              const TreeOptions& options, Constraints constraints)
      : X_(table.X),
        bins_(data.bins()),
        row_sums_(std::move(row_sums)),
        options_(options),
        constraints_(std::move(constraints)) {
    std::vector<int> all(X_.rows());
    std::iota(all.begin(), all.end(), 0);
    const Sums total = std::accumulate(row_sums_.begin(), row_sums_.end(), Sums{});
    leaves.push_back(searched({all, 0, {.parent = SplitFinder(options).solver().value(total)}}));
    while (static_cast<int>(leaves.size()) < options.max_leaves) {
      const auto best = std::ranges::max_element(leaves, {}, [&](const Place& leaf) {
        const int depth = options.growth == Growth::depth_wise ? leaf.depth : 0;
        return std::tuple(leaf.split.gain > 0, -depth, leaf.split.gain, -leaf.feature);
      });
      if (!best->split) break;
      const Place& node = nodes.emplace_back(*best);
      std::vector<int> left;
      std::vector<int> right;
      for (const int row : node.rows) (goes_left(node, row) ? left : right).push_back(row);
      const bool parts_numbers = node.split.last_left_bin < bins_[node.feature].edges.size();
      const auto [low, high] =
          node.limits.of_sides(parts_numbers ? trend_of(node.feature) : Trend::any,
                               node.split.left_value, node.split.right_value);
      std::vector<int> path = node.path;
      path.push_back(node.feature);
      *best = searched({left, node.depth + 1, low, path});
      leaves.push_back(searched({right, node.depth + 1, high, path}));
    }
  }

  /// Numbered as the grower numbers them.
  std::vector<Place> nodes;
  std::vector<Place> leaves;

 private:
  [[nodiscard]] Trend trend_of(int feature) const {
    if (std::ranges::count(constraints_.increasing, feature) > 0) return Trend::increasing;
    return std::ranges::count(constraints_.decreasing, feature) > 0 ? Trend::decreasing
                                                                    : Trend::any;
  }

  [[nodiscard]] Place searched(Place place) const {
    const std::vector<int>& rows = place.rows;
    if (place.depth == options_.max_depth && place.depth > 0) return place;
    SplitFinder finder(options_);
    for (int j = 0; j < X_.cols(); ++j) {
      std::vector<int> path = place.path;
      path.push_back(j);
      if (!may_interact(constraints_, path)) continue;
      std::vector<Sums> sums(bins_[j].value_bins() + 1);
      for (const int row : rows) sums[bins_[j].bin_of(X_(row, j))] += row_sums_[row];
      const auto values = std::span(sums).first(sums.size() - 1);
      const Split& split = bins_[j].categorical
                               ? finder.categorical(values, sums.back(), place.limits)
                               : finder.numeric(values, sums.back(), place.limits, trend_of(j));
      if (split.gain <= place.split.gain) continue;
      place.split = split;
      place.feature = j;
    }
    return place;
  }

  [[nodiscard]] bool goes_left(const Place& node, int row) const {
    const FeatureBins& bins = bins_[node.feature];
    const double x = X_(row, node.feature);
    const std::size_t bin = bins.bin_of(x);
    if (bins.categorical) return std::ranges::count(node.split.left_bins, bin) > 0;
    return math::is_nan(x) ? node.split.missing_left : bin <= node.split.last_left_bin;
  }

  const Eigen::MatrixXd& X_;
  std::span<const FeatureBins> bins_;
  std::vector<Sums> row_sums_;
  TreeOptions options_;
  Constraints constraints_;
};

}  // namespace test
