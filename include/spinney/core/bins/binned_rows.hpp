#pragma once

#include <vector>

#include "spinney/core/bins/bin_store.hpp"
#include "spinney/core/bins/feature_bins.hpp"
#include "spinney/core/bins/row_data.hpp"

namespace spinney::detail {

/// A table as the core sees it: each feature's bins, each row's bin of each feature, and the rows'
/// labels and weights.
struct BinnedRows {
  std::vector<FeatureBins> bins;
  RowData row_data;
  BinStore store;

  /// The first counts this rank's rows, and the second those of all ranks.
  [[nodiscard]] std::size_t rows() const { return row_data.kept.size(); }
  [[nodiscard]] std::size_t total_rows() const { return row_data.place.total; }
  [[nodiscard]] const Shards& shards() const { return row_data.shards; }
  [[nodiscard]] const Layout& layout() const { return store.layout(); }
};

}  // namespace spinney::detail
