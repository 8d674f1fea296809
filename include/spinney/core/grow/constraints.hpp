#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/core/grow/step_limits.hpp"
#include "spinney/model/tree.hpp"
#include "spinney/table/schema.hpp"

namespace spinney {

/// What is known of the answer beforehand. Features are given by column.
struct Constraints {
  /// No raw score falls as one of these rises and all else stays. Missing values are free.
  std::vector<int> increasing = {};
  std::vector<int> decreasing = {};
  /// The features on a path from a root to a leaf all belong to one of these sets. Features that
  /// are in none form one more set.
  std::vector<std::vector<int>> interactions = {};
};

namespace detail {

/// By feature; empty if none is constrained.
[[gnu::cold]] inline std::vector<Trend> trends_of(const Constraints& constraints,
                                                  const Schema& schema) {
  std::vector<Trend> trends;
  const auto mark = [&](const std::vector<int>& columns, Trend trend, std::string_view option) {
    for (const int given : columns) {
      const std::size_t column = checked_column(given, schema.features.size(), option);
      trends.resize(schema.features.size());
      const auto refuse = [&](std::string_view why) {
        fail(ErrorCode::invalid_option, "option ", option, " names ",
             describe_column(schema, column), ", which is ", why);
      };
      if (schema.features[column].categorical) refuse("categorical and so has no order");
      if (trends[column] != Trend::any && trends[column] != trend) refuse("also increasing");
      trends[column] = trend;
    }
  };
  mark(constraints.increasing, Trend::increasing, "constraints.increasing");
  mark(constraints.decreasing, Trend::decreasing, "constraints.decreasing");
  return trends;
}

/// A node that only parts missing values from the rest has no order to keep.
inline Trend trend_at(const Node& node, std::span<const Trend> trends) {
  const bool parts_numbers = math::is_finite(node.threshold) || node.threshold < 0;
  return trends.empty() || !parts_numbers ? Trend::any : trends[node.feature];
}

}  // namespace detail
}  // namespace spinney
