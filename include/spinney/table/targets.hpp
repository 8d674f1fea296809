#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/error.hpp"
#include "spinney/base/math/exact_sum.hpp"
#include "spinney/base/math/quantile.hpp"
#include "spinney/base/parallel/shards.hpp"
#include "spinney/base/range.hpp"

namespace spinney {

/// A view of the rows' labels, weights and groups. Its summaries do not depend on the rows' order,
/// and in a cluster they cover the rows of all ranks.
struct Targets {
  /// Rows x `columns`, stored column by column.
  std::span<const double> labels = {};
  /// Empty when every weight is 1.
  std::span<const double> weights = {};
  /// For ranking: group g is the rows from group_starts[g] up to group_starts[g + 1].
  std::span<const std::size_t> group_starts = {};
  /// The labels that a row has.
  std::size_t columns = 1;
  Shards shards = {};

  [[nodiscard]] std::size_t rows() const { return labels.size() / columns; }
  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
  [[nodiscard]] std::size_t groups() const {
    return group_starts.empty() ? 0 : group_starts.size() - 1;
  }

  /// The same rows, with only one of the columns of labels.
  [[nodiscard]] Targets column(std::size_t index) const {
    return {labels.subspan(index * rows(), rows()), weights, group_starts, 1, shards};
  }

  /// Copies one row's labels.
  void read_row(std::size_t row, std::span<double> out) const {
    for (std::size_t k = 0; k < columns; ++k) out[k] = labels[k * rows() + row];
  }

  [[nodiscard]] double total_weight() const {
    detail::ExactSum total;
    if (weights.empty()) total.add(static_cast<double>(rows()));
    for (const double weight : weights) total.add(weight);
    shards.add_up({&total, 1});
    return total.value();
  }

  /// The weighted mean of `term(label)`.
  template <class Term>
  [[nodiscard]] double mean(const Term& term) const {
    detail::ExactSum total;
    for (std::size_t row = 0, end = rows(); row < end; ++row) {
      total.add(weight(row) * term(labels[row]));
    }
    shards.add_up({&total, 1});
    return math::quotient(total.value(), total_weight());
  }

  [[nodiscard]] double mean_label() const {
    return mean([](double label) { return label; });
  }

  /// The label that `level` of the weight lies below.
  [[nodiscard]] double quantile(double level) const {
    std::vector<detail::WeightedValue> items(rows());
    for (std::size_t row = 0; row < items.size(); ++row) items[row] = {labels[row], weight(row)};
    if (shards.are_several()) return shards.peers().quantiles({&items, 1}, level)[0];
    return detail::weighted_quantile(items, level);
  }

  /// Each class's share of the weight, for labels from 0 to `classes` - 1.
  [[nodiscard]] std::vector<double> class_shares(int classes) const {
    std::vector<detail::ExactSum> sums(static_cast<std::size_t>(classes));
    for (std::size_t row = 0, end = rows(); row < end; ++row) {
      sums[static_cast<std::size_t>(labels[row])].add(weight(row));
    }
    shards.add_up(sums);
    const double total = total_weight();
    std::vector<double> shares(sums.size());
    for (std::size_t k = 0; k < sums.size(); ++k)
      shares[k] = math::quotient(sums[k].value(), total);
    return shares;
  }
};

namespace detail {

/// Whether `label` is one of 0, 1, ..., classes - 1.
inline bool is_class(double label, int classes) {
  return label >= 0 && label < classes && label == static_cast<int>(label);
}

inline Range rows_of_group(const Targets& targets, std::size_t group) {
  return {targets.group_starts[group], targets.group_starts[group + 1]};
}

/// `values` has a column for each `rows` of them, and `what` names one.
inline void check_finite(std::span<const double> values, std::size_t rows, std::string_view what) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (math::is_finite(values[i])) continue;
    fail(ErrorCode::invalid_data, "row ", i % rows, ": ", what, " ", values[i], " is not finite");
  }
}

/// Such as "(3, inf)".
[[gnu::cold]] inline std::string describe_labels(std::span<const double> labels) {
  std::string text;
  for (const double label : labels) text += concat(text.empty() ? "(" : ", ", label);
  return text + ")";
}

inline void check_targets(const Targets& targets, std::size_t rows) {
  constexpr auto code = ErrorCode::invalid_data;
  if (targets.shards.sum(rows) == 0) fail(code, "the data has no rows");
  if (targets.rows() != rows)
    fail(code, "there are ", rows, " rows but ", targets.rows(), " labels");
  if (!targets.weights.empty() && targets.weights.size() != rows) {
    fail(code, "there are ", rows, " rows but ", targets.weights.size(), " weights");
  }
  // A row's later labels may be bounds with no end. The loss or the metric says whether they are.
  for (std::size_t i = 0; i < targets.labels.size(); ++i) {
    const double label = targets.labels[i];
    if (math::is_finite(label) || (i >= rows && label == math::infinity)) continue;
    fail(code, "row ", i % rows, ": label ", label, " is not finite");
  }
  check_finite(targets.weights, rows, "weight");
  bool any_weight = targets.weights.empty() && rows > 0;
  for (std::size_t row = 0; row < targets.weights.size(); ++row) {
    const double weight = targets.weights[row];
    if (weight < 0) fail(code, "row ", row, ": weight ", weight, " is negative");
    any_weight |= weight > 0;
  }
  if (targets.shards.sum(any_weight ? 1 : 0) == 0) fail(code, "all weights are 0");
}

}  // namespace detail
}  // namespace spinney
