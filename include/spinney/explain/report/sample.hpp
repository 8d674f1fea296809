#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/explain/rows.hpp"
#include "spinney/table/row_groups.hpp"

namespace spinney::detail::report {

/// Rows spread evenly over the data, for the parts whose cost grows fastest.
struct Sample {
  Eigen::MatrixXd X;
  Eigen::MatrixXd labels;
  std::vector<double> weights;
  Eigen::MatrixXd offsets;
  std::vector<std::size_t> group_sizes;

  /// Of the rows that have weight: at most `most`, and fewer of wide data. Whole groups come to
  /// about as many.
  Sample(const LabelledRows& data, std::size_t most, const Forest& forest, std::uint64_t seed,
         bool whole_groups = false) {
    const Targets targets = targets_of(data, columns_for(data.labels, data.X.rows()));
    std::vector<Row> all = rows_in({0, data.X.rows()});
    std::erase_if(all, [&](Row row) { return targets.weight(row) == 0; });
    const std::size_t fitting = std::max<std::size_t>(50, (1 << 19) / data.X.columns());
    const std::size_t wanted = std::min({most, fitting, all.size()});
    const RandomStream random(seed, Purpose::report_sample);
    std::vector<Row> rows;
    if (whole_groups) {
      const std::vector<std::size_t> starts = starts_among(all, data);
      const std::size_t groups = starts.size() - 1;
      const std::size_t count = ceil_div(groups * wanted, all.size());
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t group = random.stratified(i, count, groups);
        group_sizes.push_back(starts[group + 1] - starts[group]);
        rows.insert(rows.end(), all.data() + starts[group], all.data() + starts[group + 1]);
      }
    } else {
      rows.resize(wanted);
      for (std::size_t i = 0; i < wanted; ++i)
        rows[i] = all[random.stratified(i, wanted, all.size())];
    }
    copy(data, rows, forest);
  }

  [[nodiscard]] LabelledRows rows() const { return {X, labels, weights, offsets, group_sizes}; }

 private:
  /// Where each group that has any of the `kept` rows starts among them, and then their number.
  static std::vector<std::size_t> starts_among(const std::vector<Row>& kept,
                                               const LabelledRows& data) {
    std::vector<std::size_t> starts = group_starts(data.group_sizes, data.X.rows());
    for (std::size_t& start : starts)
      start = to_size(std::lower_bound(kept.begin(), kept.end(), start) - kept.begin());
    starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
    return starts;
  }

  void copy(const LabelledRows& data, const std::vector<Row>& rows, const Forest& forest) {
    const Targets targets = targets_of(data, columns_for(data.labels, data.X.rows()));
    const std::span<const double> given = data.offsets.span();
    offsets.resize(std::ssize(rows), static_cast<Eigen::Index>(given.size() / data.X.rows()));
    labels.resize(std::ssize(rows),
                  static_cast<Eigen::Index>(targets.labels.size() / data.X.rows()));
    for (Eigen::Index i = 0; i < offsets.rows(); ++i) {
      const Row row = rows[to_size(i)];
      for (Eigen::Index k = 0; k < labels.cols(); ++k)
        labels(i, k) = targets.column(to_size(k)).labels[row];
      weights.push_back(targets.weight(row));
      for (Eigen::Index k = 0; k < offsets.cols(); ++k)
        offsets(i, k) = given[to_size(k) * data.X.rows() + row];
    }
    X.resize(std::ssize(rows), static_cast<Eigen::Index>(data.X.columns()));
    data.X.read(rows, {0, data.X.columns()}, forest.absent_value(), X.data(), rows.size());
  }
};

}  // namespace spinney::detail::report
