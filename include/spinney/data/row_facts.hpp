#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "spinney/core/row_groups.hpp"
#include "spinney/core/targets.hpp"
#include "spinney/data/kept_rows.hpp"

namespace spinney {

/// What rows may have beside their features and labels. `DatasetOptions` explains each.
struct RowOptions {
  Numbers weights = {};
  Numbers offsets = {};
  Numbers group_sizes = {};
};

namespace detail {

/// All that a dataset holds for its rows, but their features. Lists are stored column by column.
struct RowFacts {
  KeptRows kept;
  std::vector<double> labels;
  std::vector<double> weights;
  std::vector<double> offsets;
  /// The raw scores under the model that training starts from, if that has trees.
  std::vector<double> earlier_scores;
  std::vector<std::size_t> group_starts;

  RowFacts() = default;

  /// Checks the input, and leaves out the rows of weight 0.
  RowFacts(std::size_t rows, Numbers y, RowOptions options)
      : group_starts(detail::group_starts(options.group_sizes, rows)) {
    check_targets({y.span(), options.weights.as_vector("weights"), {}, y.columns_for(rows)}, rows);
    const std::size_t offset_rows =
        options.offsets.span().size() / options.offsets.columns_for(rows);
    if (offset_rows != 0 && offset_rows != rows) {
      fail(ErrorCode::invalid_data, "there are ", rows, " rows but ", offset_rows, " offsets");
    }
    check_finite(options.offsets.span(), rows, "offset");
    kept = KeptRows(rows);
    labels = std::move(y).take();
    weights = std::move(options.weights).take();
    offsets = std::move(options.offsets).take();
    if (std::find(weights.begin(), weights.end(), 0.0) == weights.end()) return;
    std::vector<Row> weighty = rows_in({0, rows});
    std::erase_if(weighty, [this](Row row) { return weights[row] == 0; });
    *this = subset(weighty);
  }

  [[nodiscard]] Targets targets() const {
    return {labels, weights, group_starts, labels.size() / kept.size()};
  }

  /// `rows` rise, and are counted among the kept rows.
  [[nodiscard]] RowFacts subset(std::span<const Row> rows) const {
    RowFacts part;
    part.kept = kept.subset(rows);
    for (const auto list :
         {&RowFacts::labels, &RowFacts::weights, &RowFacts::offsets, &RowFacts::earlier_scores}) {
      const std::vector<double>& all = this->*list;
      (part.*list).reserve(all.size() / kept.size() * rows.size());
      for (std::size_t first = 0; first < all.size(); first += kept.size()) {
        for (const Row row : rows) (part.*list).push_back(all[first + row]);
      }
    }
    for (const std::size_t start : group_starts) {
      const auto place = static_cast<std::size_t>(
          std::lower_bound(rows.begin(), rows.end(), start) - rows.begin());
      if (start == 0 || place != part.group_starts.back()) part.group_starts.push_back(place);
    }
    return part;
  }
};

}  // namespace detail
}  // namespace spinney
