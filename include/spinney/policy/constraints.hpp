#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "spinney/core/grow/step_limits.hpp"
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

[[gnu::cold]] inline std::vector<std::vector<std::size_t>> interactions_of(
    const Constraints& constraints, std::size_t features) {
  std::vector<std::vector<std::size_t>> sets;
  for (const std::vector<int>& columns : constraints.interactions) {
    std::vector<std::size_t>& set = sets.emplace_back();
    for (const int given : columns)
      set.push_back(checked_column(given, features, "constraints.interactions"));
  }
  return sets;
}

}  // namespace detail
}  // namespace spinney
