#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <map>
#include <set>

#include "spinney/explain/partial_dependence.hpp"
#include "spinney/explain/rows.hpp"

namespace spinney {
namespace detail {

inline std::vector<double> values_to_try(std::vector<double> column, bool categorical,
                                         std::size_t most) {
  std::erase_if(column, [](double x) { return !math::is_finite(x); });
  std::map<double, std::size_t> counts;
  for (const double x : column) ++counts[x];
  std::vector<double> values;
  values.reserve(counts.size());
  for (const auto& [value, count] : counts) values.push_back(value);
  if (values.size() <= most) return values;
  if (categorical) {
    std::ranges::stable_sort(values, [&](double a, double b) { return counts[a] > counts[b]; });
    values.resize(most);
    std::ranges::sort(values);
    return values;
  }
  // Where ties merge quantiles, those of the distinct values take up the spare places.
  std::ranges::sort(column);
  std::set<double> chosen;
  for (const std::vector<double>* sorted : {&column, &values}) {
    const std::size_t spare = most - chosen.size();
    for (std::size_t i = 0; i < spare; ++i)
      chosen.insert((*sorted)[(2 * i + 1) * sorted->size() / (2 * spare)]);
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace detail

SPINNEY_INLINE PartialDependence partial_dependence(const Model& model, const MatrixView& X,
                                                    int feature, const DependenceOptions& options,
                                                    const Execution& execution) {
  detail::check_option(feature >= 0 && feature < model.features(), "feature",
                       detail::concat("from 0 to ", model.features() - 1), feature);
  detail::check_option(options.points >= 1, "points", "at least 1", options.points);
  const std::size_t column = detail::to_size(feature);
  detail::WhatIf what_if(model, X, execution);
  PartialDependence result{
      detail::values_to_try(detail::column_of(X, column, model.forest().absent_value()),
                            model.schema().features[column].categorical,
                            detail::to_size(options.points)),
      std::vector<std::vector<double>>(detail::to_size(model.outputs()))};
  for (const double value : result.values) {
    const Eigen::MatrixXd p =
        what_if.predict({.raw = options.raw}, column, std::vector(X.rows(), value));
    for (int k = 0; k < model.outputs(); ++k) {
      double total = 0;
      for (Eigen::Index row = 0; row < p.rows(); ++row) total = math::sum(total, p(row, k));
      result.means[detail::to_size(k)].push_back(
          math::quotient(total, static_cast<double>(p.rows())));
    }
  }
  return result;
}

}  // namespace spinney
