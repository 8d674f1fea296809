#pragma once

// The training rows' counts behind CatBoost's category statistics, its CTRs.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/range.hpp"
#include "spinney/io/catboost/fields.hpp"

namespace spinney::detail::catboost {

/// One entry of ctr_data.
struct CountTable {
  std::map<std::uint64_t, std::vector<double>> counts_by_key = {};
  /// The counts that each key has.
  std::size_t width = 0;
  double denominator = 0;
};

using CountTables = std::map<std::string, CountTable>;

inline CountTable read_count_table(const Json& entry) {
  const Json::array_t& list = items(entry, "hash_map");
  const std::size_t stride = index_field(entry, "hash_stride");
  if (stride < 2 || list.empty() || list.size() % stride != 0)
    refuse("hash_stride does not fit its hash_map");
  CountTable table{.width = stride - 1, .denominator = float_field(entry, "counter_denominator")};
  for (std::size_t at = 0; at < list.size(); at += stride) {
    const auto key = number_in<std::uint64_t>(text_of(list[at], "a key of hash_map"), "hash_map");
    if (key == UINT64_MAX) continue;  // an empty slot
    std::vector<double> counts;
    for (const Json& count : std::span(list).subspan(at + 1, table.width))
      counts.push_back(number_of(count, "a count of hash_map"));
    table.counts_by_key[key] = counts;
  }
  return table;
}

/// Reads the tables that the statistics name, by identifier.
inline CountTables read_count_tables(const Json& document) {
  CountTables tables;
  for (const Json& statistic : items(member(document, "features_info"), "ctrs")) {
    const std::string& identifier = text_field(statistic, "identifier");
    if (tables.contains(identifier)) continue;
    tables[identifier] = read_count_table(member(member(document, "ctr_data"), identifier.c_str()));
  }
  return tables;
}

/// How a statistic follows from a key's counts.
class Formula {
 public:
  Formula(const Json& statistic, const CountTable& table)
      : prior_good_(float_field(statistic, "prior_numerator")),
        prior_total_(float_field(statistic, "prior_denomerator")),
        shift_(float_field(statistic, "shift")),
        scale_(float_field(statistic, "scale")),
        total_{0, table.width} {
    const std::string& type = text_field(statistic, "ctr_type");
    const std::size_t border = std::min(index_field(statistic, "target_border_idx"), table.width);
    if (type == "Borders") {  // a count for each class of target
      good_ = {border + 1, table.width};
    } else if (type == "Buckets") {
      good_ = {border, border + 1};
    } else if (type == "Counter" || type == "FeatureFreq") {  // one count
      total_.end = 0;
      fixed_total_ = table.denominator;
    } else if (type == "BinarizedTargetMeanValue") {
      total_.begin = 1;  // a sum and a count
    } else {
      refuse("category statistics of the type ", excerpt(type), " are not supported");
    }
    if (good_.begin >= good_.end || good_.end > table.width)
      refuse("target_border_idx is out of range");
  }

  /// It is computed in floats, as CatBoost does.
  [[nodiscard]] double operator()(std::span<const double> counts) const {
    const auto rounded = [](double x) { return double{static_cast<float>(x)}; };
    const auto sum = [&](Range range, double total) {
      for (std::size_t k = range.begin; k < range.end; ++k) total += counts[k];
      return rounded(total);
    };
    const double good = rounded(sum(good_, 0) + prior_good_);
    const double total = rounded(sum(total_, fixed_total_) + prior_total_);
    const double value = rounded(rounded(rounded(good / total) + shift_) * scale_);
    if (!math::is_finite(value)) refuse("a category statistic is not finite");
    return value;
  }

 private:
  double prior_good_;
  double prior_total_;
  double shift_;
  double scale_;
  /// The counts that are summed above the line and below it.
  Range good_ = {0, 1};
  Range total_;
  double fixed_total_ = 0;
};

}  // namespace spinney::detail::catboost
