#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/bins/kept_rows.hpp"
#include "spinney/table/numbers.hpp"
#include "spinney/table/row_groups.hpp"
#include "spinney/table/targets.hpp"

namespace spinney::detail {

/// A histogram cell shares 64 bits between the row count and the hessian.
inline constexpr std::size_t max_rows = (std::size_t{1} << 31) - 1;

/// All that a dataset holds for its rows, but their features. Lists are stored column by column.
struct RowData {
  Shards shards;
  KeptRows kept;
  /// Where the kept rows stand among those of all ranks.
  Shards::Place place;
  std::size_t label_columns = 1;
  std::size_t offset_columns = 0;
  std::vector<double> labels;
  std::vector<double> weights;
  std::vector<double> offsets;
  /// The raw scores under the model that training starts from, if that has trees.
  std::vector<double> earlier_scores;
  std::vector<std::size_t> group_starts;

  RowData() = default;

  /// Checks the input, and leaves out the rows of weight 0.
  [[gnu::cold]] RowData(std::size_t rows, Numbers y, Numbers row_weights, Numbers row_offsets,
                        const Numbers& group_sizes, const Shards& all_shards)
      : shards(all_shards), kept(rows), place(shards.place(rows)) {
    constexpr auto code = ErrorCode::invalid_data;
    if (place.total > max_rows) fail(code, place.total, " rows are over the limit of ", max_rows);
    group_starts = detail::group_starts(group_sizes, rows);
    check_targets({y.span(), as_vector(row_weights, "weights"), {}, columns_for(y, rows), shards},
                  rows);
    const std::size_t columns = columns_for(row_offsets, rows);
    const std::size_t offset_rows = row_offsets.span().size() / columns;
    if (offset_rows != 0 && offset_rows != rows) {
      fail(code, "there are ", rows, " rows but ", offset_rows, " offsets");
    }
    check_finite(row_offsets.span(), rows, "offset");
    label_columns = agree_on(columns_for(y, rows), "labels");
    offset_columns = agree_on(offset_rows == 0 ? 0 : columns, "offsets");
    labels = std::move(y).take();
    weights = std::move(row_weights).take();
    offsets = std::move(row_offsets).take();
    if (shards.max(std::find(weights.begin(), weights.end(), 0.0) != weights.end() ? 1 : 0) == 0)
      return;
    std::vector<Row> weighty = rows_in({0, rows});
    std::erase_if(weighty, [all = targets()](Row row) { return all.weight(row) == 0; });
    *this = subset(weighty);
  }

  [[nodiscard]] Targets targets() const {
    return {labels, weights, group_starts, label_columns, shards};
  }

  /// How many of something a row has, which a rank with no rows cannot tell.
  [[nodiscard]] std::size_t agree_on(std::size_t count, std::string_view what) const {
    const bool knows = kept.input_size() > 0;
    const std::size_t most = shards.max(knows ? count : 0);
    if (!knows || count == most) return most;
    fail(ErrorCode::invalid_data, "a row has ", count, " ", what, " here, but ", most,
         " on another rank");
  }

  /// `rows` rise, and are counted among the kept rows.
  [[nodiscard, gnu::noinline]] RowData subset(std::span<const Row> rows) const {
    RowData part;
    part.shards = shards;
    part.kept = kept.subset(rows);
    part.place = shards.place(rows.size());
    if (part.place.total == 0)
      fail(ErrorCode::invalid_data, "the subset has no rows of positive weight");
    part.label_columns = label_columns;
    part.offset_columns = offset_columns;
    for (const auto list :
         {&RowData::labels, &RowData::weights, &RowData::offsets, &RowData::earlier_scores}) {
      const std::vector<double>& all = this->*list;
      (part.*list).reserve(all.empty() ? 0 : all.size() / kept.size() * rows.size());
      for (std::size_t first = 0; first < all.size(); first += kept.size()) {
        for (const Row row : rows) (part.*list).push_back(all[first + row]);
      }
    }
    for (const std::size_t start : group_starts) {
      const auto first = static_cast<std::size_t>(
          std::lower_bound(rows.begin(), rows.end(), start) - rows.begin());
      if (start == 0 || first != part.group_starts.back()) part.group_starts.push_back(first);
    }
    return part;
  }
};

}  // namespace spinney::detail
