#pragma once

// The grower's plain twin: no stored bins, subtraction, screen, threads or vectors.

#include <numeric>
#include <vector>

#include "support/tables.hpp"

namespace test {

class PlainGrower {
 public:
  struct Place {
    std::vector<int> rows;
    int depth = 0;
    int feature = 0;
    Split split = {};
  };

  PlainGrower(const Table& table, const Dataset& data, std::vector<Sums> row_sums,
              const TreeOptions& options)
      : X_(table.X), bins_(data.bins()), row_sums_(std::move(row_sums)), options_(options) {
    std::vector<int> all(X_.rows());
    std::iota(all.begin(), all.end(), 0);
    leaves.push_back(place_of(all, 0));
    while (static_cast<int>(leaves.size()) < options.max_leaves) {
      const auto best = std::ranges::max_element(
          leaves, {}, [](const Place& leaf) { return std::pair(leaf.split.gain, -leaf.feature); });
      if (!best->split) break;
      const Place& node = nodes.emplace_back(*best);
      std::vector<int> left;
      std::vector<int> right;
      for (const int row : node.rows) (goes_left(node, row) ? left : right).push_back(row);
      *best = place_of(left, node.depth + 1);
      leaves.push_back(place_of(right, node.depth + 1));
    }
  }

  /// Numbered as the grower numbers them.
  std::vector<Place> nodes;
  std::vector<Place> leaves;

 private:
  [[nodiscard]] Place place_of(const std::vector<int>& rows, int depth) const {
    Place place{rows, depth};
    if (depth == options_.max_depth && depth > 0) return place;
    SplitFinder finder(options_);
    for (int j = 0; j < X_.cols(); ++j) {
      std::vector<Sums> sums(bins_[j].value_bins() + 1);
      for (const int row : rows) sums[bins_[j].bin_of(X_(row, j))] += row_sums_[row];
      const auto values = std::span(sums).first(sums.size() - 1);
      const Split& split = bins_[j].categorical ? finder.categorical(values, sums.back())
                                                : finder.numeric(values, sums.back());
      if (split.gain <= place.split.gain) continue;
      place.split = split;
      place.feature = j;
    }
    return place;
  }

  [[nodiscard]] bool goes_left(const Place& node, int row) const {
    const FeatureBins& bins = bins_[node.feature];
    const double x = X_(row, node.feature);
    const auto bin = static_cast<int>(bins.bin_of(x));
    if (bins.categorical) return std::ranges::count(node.split.left_bins, bin) > 0;
    return math::is_nan(x) ? node.split.missing_left : bin <= node.split.last_left_bin;
  }

  const Eigen::MatrixXd& X_;
  std::span<const FeatureBins> bins_;
  std::vector<Sums> row_sums_;
  TreeOptions options_;
};

}  // namespace test
