#pragma once

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "spinney/core/bins/encode.hpp"
#include "spinney/core/bins/plan_layout.hpp"
#include "spinney/fit/data/contents.hpp"

namespace spinney::detail {

/// Takes from the raw features all that training needs of them: their bins, and their scores under
/// the starting model. The table may come in parts.
class TableReader {
 public:
  /// All the arguments must outlive it.
  [[gnu::cold]] TableReader(DatasetContents& contents, bool may_be_sparse,
                            const Execution& execution, Workers& workers)
      : binning_(*contents.binning),
        bins_(contents.bins),
        row_data_(contents.row_data),
        execution_(execution),
        encoder_(binning_.schema, bins_, row_data_.kept, binning_.absent,
                 plan_layout(may_be_sparse), workers) {
    if (binning_.start && binning_.start->rounds() > 0) {
      row_data_.earlier_scores.resize(row_data_.kept.size() * binning_.start->forest().outputs());
    }
  }

  /// `X` starts at input row `first`.
  void add(const MatrixView& X, std::size_t first) {
    check_feature_count(X.columns(), binning_.inputs().features.size());
    if (binning_.derived) return add_with_derived(X, first, binning_.derived->columns);
    encoder_.add(X, first);
    if (row_data_.earlier_scores.empty()) return;
    const std::size_t outputs = binning_.start->forest().outputs();
    std::vector<double> scores(outputs * X.rows());
    binning_.start.write_scores(X, execution_, scores.data());
    const KeptRows& kept = row_data_.kept;
    const Range rows = kept.within({first, first + X.rows()});
    for (std::size_t k = 0; k < outputs; ++k) {
      double* own = &row_data_.earlier_scores[k * kept.size()];
      for (std::size_t row = rows.begin; row < rows.end; ++row) {
        own[row] = scores[k * X.rows() + kept.input_row(row) - first];
      }
    }
  }

  BinStore finish() && { return std::move(encoder_).finish(); }

 private:
  void add_with_derived(const MatrixView& X, std::size_t first,
                        std::span<const DerivedColumn> derived) {
    constexpr std::size_t block_rows = 8192;
    const std::size_t columns = bins_.size();
    std::vector<double> table(columns * std::min(block_rows, X.rows()));
    for (std::size_t block = 0; block < ceil_div(X.rows(), block_rows); ++block) {
      const Range rows = nth_block(block, block_rows, X.rows());
      X.read(rows_in(rows), {0, X.columns()}, binning_.absent, table.data(), rows.size());
      derive_columns(derived, X.columns(), table.data(), rows.size(), rows.size());
      encoder_.add(MatrixView::of_columns(table.data(), rows.size(), columns, rows.size()),
                   first + rows.begin);
    }
  }

  /// Ranks add up their histograms, so all must have one layout, whatever their own rows.
  [[nodiscard]] Layout plan_layout(bool may_be_sparse) const {
    std::optional<double> absent;
    if (may_be_sparse || row_data_.shards.are_several()) absent = binning_.absent;
    return LayoutPlanner(bins_, row_data_.place.total / row_data_.shards.count(), absent).take();
  }

  const Binning& binning_;
  std::span<const FeatureBins> bins_;
  RowData& row_data_;
  const Execution& execution_;
  Encoder encoder_;
};

}  // namespace spinney::detail
