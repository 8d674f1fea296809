#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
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
  /// How many rows each stands for, if that differs among them. The weights include it.
  std::vector<double> represented;

  enum class Kind : std::uint8_t {
    rows,
    whole_groups,
    /// A rare class gets more than its share of the rows, each with less weight.
    by_class,
    /// So do the lowest and the highest labels.
    by_label
  };

  /// It takes about `most` of the rows that have weight, and fewer of wide data.
  Sample(const LabelledRows& data, std::size_t most, const Forest& forest, std::uint64_t seed,
         Kind kind = Kind::rows) {
    const Targets targets = targets_of(data, columns_for(data.labels, data.X.rows()));
    std::vector<Row> all = rows_in({0, data.X.rows()});
    std::erase_if(all, [&](Row row) { return targets.weight(row) == 0; });
    const std::size_t fitting = std::max<std::size_t>(50, (1 << 19) / data.X.columns());
    const std::size_t wanted = std::min({most, fitting, all.size()});
    const RandomStream random(seed, Purpose::report_sample);
    std::vector<Row> rows;
    if (kind == Kind::whole_groups) {
      const std::vector<std::size_t> starts = starts_among(all, data);
      const std::size_t groups = starts.size() - 1;
      const std::size_t count = ceil_div(groups * wanted, all.size());
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t group = random.stratified(i, count, groups);
        group_sizes.push_back(starts[group + 1] - starts[group]);
        rows.insert(rows.end(), all.data() + starts[group], all.data() + starts[group + 1]);
      }
    } else if (kind == Kind::rows || wanted == all.size()) {
      rows.resize(wanted);
      for (std::size_t i = 0; i < wanted; ++i)
        rows[i] = all[random.stratified(i, wanted, all.size())];
    } else {
      rows = draw_by_strata(std::move(all), targets, kind, wanted, random);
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

  /// Each stratum gets its share of the `wanted` rows, and at least half of an equal share.
  std::vector<Row> draw_by_strata(std::vector<Row> all, const Targets& targets, Kind kind,
                                  std::size_t wanted, const RandomStream& random) {
    std::ranges::sort(all, {}, [&](Row row) { return std::pair(targets.labels[row], row); });
    std::vector<std::size_t> starts{0};
    if (kind == Kind::by_label) starts = {0, wanted / 6, all.size() - wanted / 6};
    for (std::size_t i = 1; kind == Kind::by_class && i < all.size(); ++i) {
      if (targets.labels[all[i]] != targets.labels[all[i - 1]]) starts.push_back(i);
    }
    const std::size_t least = ceil_div(wanted, 2 * starts.size());
    starts.push_back(all.size());
    std::vector<std::pair<Row, double>> drawn;
    for (std::size_t s = 0; s + 1 < starts.size(); ++s) {
      const std::size_t size = starts[s + 1] - starts[s];
      const std::size_t count = std::min(size, std::max(least, size * wanted / all.size()));
      for (std::size_t i = 0; i < count; ++i) {
        drawn.emplace_back(all[starts[s] + random.stratified(i, count, size)],
                           static_cast<double>(size) / static_cast<double>(count));
      }
    }
    std::ranges::sort(drawn);
    std::vector<Row> rows;
    for (const auto& [row, others] : drawn) {
      rows.push_back(row);
      represented.push_back(others);
    }
    return rows;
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
      weights.push_back(targets.weight(row) * (represented.empty() ? 1 : represented[to_size(i)]));
      for (Eigen::Index k = 0; k < offsets.cols(); ++k)
        offsets(i, k) = given[to_size(k) * data.X.rows() + row];
    }
    X.resize(std::ssize(rows), static_cast<Eigen::Index>(data.X.columns()));
    data.X.read(rows, {0, data.X.columns()}, forest.absent_value(), X.data(), rows.size());
  }
};

}  // namespace spinney::detail::report
