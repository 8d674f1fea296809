#pragma once

// How near a regression comes: predicted against actual, residuals and coverage.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spinney/base/math/random.hpp"
#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

/// The level of each of the model's predictions, if they are quantiles and no interval.
inline std::vector<double> quantile_levels(const Subject& s) {
  const NamedLoss loss = s.origin.loss();
  const std::vector<double> levels = loss.numbers();
  const bool fits = loss.kind == LossKind::quantile && levels.size() == s.forest().outputs();
  return fits && !s.forest().interval ? levels : std::vector<double>{};
}

/// The output that stands for a row: the only one, an interval's own, or the most central quantile.
inline std::optional<Eigen::Index> central_output(const Subject& s) {
  if (s.model.outputs() == 1 || s.forest().interval) return 0;
  const std::vector<double> levels = quantile_levels(s);
  if (levels.empty()) return {};
  return std::ranges::min_element(levels, {}, [](double q) { return std::abs(q - 0.5); }) -
         levels.begin();
}

struct Estimate {
  Eigen::Index row;
  double predicted;
  double actual;
  double weight;

  [[nodiscard]] double residual() const { return actual - predicted; }
};

/// The rows that have weight and a finite residual, by rising prediction.
class Estimates {
 public:
  Estimates(const Subject& s, Eigen::Index output) {
    const Targets targets = s.targets();
    for (Eigen::Index i = 0; i < s.predictions.rows(); ++i) {
      const Estimate own{i, s.predictions(i, output), targets.labels[to_size(i)],
                         targets.weight(to_size(i))};
      if (own.weight > 0 && math::is_finite(own.residual())) all_.push_back(own);
    }
    std::ranges::stable_sort(all_, {}, &Estimate::predicted);
  }

  [[nodiscard]] std::span<const Estimate> all() const { return all_; }

  /// Ten groups of equally many rows, or fewer groups of at least 20.
  [[nodiscard]] std::vector<std::span<const Estimate>> groups() const {
    std::vector<std::span<const Estimate>> parts(std::clamp<std::size_t>(all_.size() / 20, 1, 10));
    for (std::size_t g = 0; g < parts.size(); ++g) {
      const Range range = nth_share(g, parts.size(), all_.size());
      parts[g] = all().subspan(range.begin, range.size());
    }
    return parts;
  }

  [[nodiscard]] std::vector<Estimate> sample(std::size_t most, std::uint64_t seed) const {
    const RandomStream random(seed, Purpose::report_sample);
    std::vector<Estimate> some(std::min(most, all_.size()));
    for (std::size_t i = 0; i < some.size(); ++i)
      some[i] = all_[random.stratified(i, some.size(), all_.size())];
    return some;
  }

  template <class Term>
  [[nodiscard]] double quantile(double level, const Term& term) const {
    std::vector<WeightedValue> items;
    items.reserve(all_.size());
    for (const Estimate& own : all_) items.push_back({std::invoke(term, own), own.weight});
    return weighted_quantile(items, level);
  }

 private:
  std::vector<Estimate> all_;
};

template <class Term>
double mean_of(std::span<const Estimate> rows, const Term& term) {
  double total = 0;
  double weight = 0;
  for (const Estimate& own : rows) {
    total += math::product(own.weight, static_cast<double>(std::invoke(term, own)));
    weight += own.weight;
  }
  return total / weight;
}

/// Each group's mean of `term`, over its mean prediction.
template <class Term>
Series group_means(const Estimates& estimates, const std::string& name, const Term& term) {
  Series means{.name = name, .style = Series::Style::marked};
  for (const std::span<const Estimate> group : estimates.groups()) {
    means.add(mean_of(group, &Estimate::predicted), mean_of(group, term));
  }
  return means;
}

inline Html against_predicted(const Subject& s, const Estimates& estimates) {
  Series actual{.name = "rows", .style = Series::Style::cloud};
  Series residuals = actual;
  for (const Estimate& own : estimates.sample(1500, s.options.seed)) {
    actual.add(own.predicted, own.actual);
    residuals.add(own.predicted, own.residual());
  }
  const double low = estimates.all().front().predicted;
  const double high = estimates.all().back().predicted;
  return html(draw({"Predicted against actual",
                    "predicted",
                    {group_means(estimates, "group means", &Estimate::actual), actual,
                     guide("perfect", low, low, high, high)},
                    false,
                    "actual"},
                   350),
              draw({"Residuals",
                    "predicted",
                    {group_means(estimates, "group means", &Estimate::residual), residuals},
                    false,
                    "actual − predicted"},
                   350));
}

inline Html residual_histogram(const Estimates& estimates) {
  constexpr std::size_t bins = 31;
  const double low = estimates.quantile(0.01, &Estimate::residual);
  const double high = estimates.quantile(0.99, &Estimate::residual);
  const double step = (high - low) / bins;
  if (!(step > 0) || !math::is_finite(step)) return {};
  std::vector<double> weights(bins);
  double whole = 0;
  for (const Estimate& own : estimates.all()) {
    whole += own.weight;
    if (own.residual() < low || own.residual() > high) continue;
    weights[std::min(bins - 1, static_cast<std::size_t>((own.residual() - low) / step))] +=
        own.weight;
  }
  Series outline{"", {low}, {0}};
  for (std::size_t b = 0; b < bins; ++b) {
    for (const std::size_t edge : {b, b + 1})
      outline.add(low + math::product(step, static_cast<double>(edge)), 100 * weights[b] / whole);
  }
  outline.add(high, 0);
  return draw(
      {"The middle 98% of residuals", "actual − predicted", {outline}, false, "percent of rows"},
      350);
}

/// This is shown for a model that claims no coverage.
inline Html error_bounds(const Estimates& estimates) {
  Html header = headings({"of these rows"});
  Html sizes = html("<tr><th>are within</th>");
  for (const double level : {0.5, 0.8, 0.9, 0.95, 0.99}) {
    header += html("<th>", std::lround(100 * level), "%</th>");
    const double size =
        estimates.quantile(level, [](const Estimate& own) { return std::abs(own.residual()); });
    sizes += html("<td>± ", number_text(size), "</td>");
  }
  return figure("Coverage by the size of the error", table(header, html(sizes, "</tr>")));
}

/// One thing that the model claims of a share of the rows.
struct Claim {
  std::string name;
  double level;
  /// The outputs that bound the label.
  std::optional<Eigen::Index> lower;
  Eigen::Index upper;
};

/// The widest interval comes first, if there is one.
inline std::vector<Claim> claims_of(const Subject& s) {
  if (const auto& interval = s.forest().interval) {
    return {{"within the interval", interval->level, 1, 2}};
  }
  const std::vector<double> levels = quantile_levels(s);
  std::vector<Claim> claims;
  if (levels.size() > 1) {
    claims.push_back(
        {"within the outer quantiles", levels.back() - levels[0], 0, std::ssize(levels) - 1});
  }
  for (std::size_t k = 0; k < std::min(levels.size(), most_classes); ++k) {
    claims.push_back(
        {concat("at or below quantile ", levels[k]), levels[k], {}, static_cast<Eigen::Index>(k)});
  }
  return claims;
}

inline Html bounds_of_some_rows(const Subject& s, const Estimates& estimates, const Claim& claim) {
  if (!claim.lower) return {};
  std::vector<Series> series{
      {.name = "actual", .style = Series::Style::cloud}, {"lower bound"}, {"upper bound"}};
  for (const Estimate& own : estimates.sample(80, s.options.seed)) {
    series[0].add(own.predicted, own.residual());
    series[1].add(own.predicted, s.predictions(own.row, *claim.lower) - own.predicted);
    series[2].add(own.predicted, s.predictions(own.row, claim.upper) - own.predicted);
  }
  return draw({concat("The bounds of ", series[0].x.size(), " rows"), "predicted", series, false,
               "distance from the prediction"});
}

inline Html coverage(const Subject& s, const Estimates& estimates) {
  const std::vector<Claim> claims = claims_of(s);
  if (claims.empty()) return error_bounds(estimates);
  const auto holds = [&s](const Claim& claim) {
    return [&s, &claim](const Estimate& own) {
      return own.actual <= s.predictions(own.row, claim.upper) &&
             (!claim.lower || own.actual >= s.predictions(own.row, *claim.lower));
    };
  };
  // Unequal weights count as (sum of w)^2 / (sum of w^2) rows (Kish).
  double whole = 0;
  for (const Estimate& own : estimates.all()) whole += own.weight;
  const double rows = whole / mean_of(estimates.all(), &Estimate::weight);
  Html body;
  for (const Claim& claim : claims) {
    body += html("<tr><th>", claim.name, "</th><td>", percent_text(claim.level), "</td><td>",
                 percent_text(mean_of(estimates.all(), holds(claim))), "</td><td>± ",
                 percent_text(2 * std::sqrt(claim.level * (1 - claim.level) / rows)), "</td></tr>");
  }
  const Claim& first = claims[0];
  const Series shares = group_means(
      estimates, "group means", [&](const Estimate& own) { return holds(first)(own) ? 100 : 0; });
  return html(figure("Coverage",
                     table(headings({"rows", "claimed", "found", "two standard errors"}), body)),
              "<div class=row>",
              draw({"Coverage across the predictions",
                    "predicted",
                    {shares, guide("claimed", shares.x.front(), 100 * first.level, shares.x.back(),
                                   100 * first.level)},
                    false,
                    concat("percent ", first.name)}),
              bounds_of_some_rows(s, estimates, first), "</div>");
}

inline Html regression_quality(const Subject& s, Eigen::Index output) {
  const Estimates estimates(s, output);
  if (estimates.all().empty()) return {};
  const std::vector<double> levels = quantile_levels(s);
  return html(note(concat(levels.empty() ? ""
                                         : concat("The prediction is quantile ",
                                                  levels[to_size(output)], ". "),
                          "A group is the rows with neighbouring predictions. The clouds show ",
                          std::min<std::size_t>(1500, estimates.all().size()),
                          " rows, and all else uses every row.")),
              "<div class=row>", against_predicted(s, estimates), residual_histogram(estimates),
              "</div>", coverage(s, estimates));
}

}  // namespace spinney::detail::report
