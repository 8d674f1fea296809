#pragma once

// How well a classifier ranks and how true its probabilities are: curves, calibration, thresholds.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"
#include "spinney/metric/auc.hpp"

namespace spinney::detail::report {

/// A threshold, and the weights of the rows that score just that, and at least that.
struct Cut {
  double score = 0;
  ClassWeights tied = {};
  ClassWeights flagged = {};
};

/// One question of yes or no: each row's probability, and whether it came true.
struct Forecasts {
  Eigen::VectorXd probabilities;
  std::vector<double> outcomes;
  /// They run from the highest score down.
  std::vector<Cut> cuts = {};
  ClassWeights all = {};

  /// `forecast(row)` gives both.
  template <class Forecast>
  Forecasts(const Subject& s, const Forecast& forecast)
      : probabilities(s.predictions.rows()), outcomes(s.rows.X.rows()) {
    for (Eigen::Index i = 0; i < probabilities.size(); ++i) {
      const auto [probability, came_true] = forecast(i);
      probabilities[i] = probability;
      outcomes[to_size(i)] = came_true ? 1 : 0;
    }
    all = for_each_threshold(
        {probabilities.data(), outcomes.size(), 1, outcomes.size()},
        {outcomes, s.targets().weights},
        [this](double score, ClassWeights tied, ClassWeights above) {
          cuts.push_back(
              {score, tied, {above.negative + tied.negative, above.positive + tied.positive}});
        });
  }

  /// Class k against the rest.
  static Forecasts of_class(const Subject& s, std::size_t k) {
    const Eigen::Index output = s.model.outputs() == 1 ? 0 : static_cast<Eigen::Index>(k);
    return {s, [&, labels = s.targets().labels](Eigen::Index i) {
              return std::pair(s.predictions(i, output),
                               labels[to_size(i)] == static_cast<double>(k));
            }};
  }

  [[nodiscard]] bool has_both() const { return all.positive > 0 && all.negative > 0; }
  [[nodiscard]] double measure(const Subject& s, const Metric& metric) const {
    return evaluate(metric, probabilities, outcomes, s.rows.weights);
  }

  static double total(ClassWeights weights) { return weights.negative + weights.positive; }
  static double precision(const Cut& cut) { return cut.flagged.positive / total(cut.flagged); }
  [[nodiscard]] double recall(const Cut& cut) const { return cut.flagged.positive / all.positive; }
  [[nodiscard]] double false_alarms(const Cut& cut) const {
    return cut.flagged.negative / all.negative;
  }
  [[nodiscard]] double f1(const Cut& cut) const {
    return 2 * cut.flagged.positive / (total(cut.flagged) + all.positive);
  }
};

/// Drops the points that lie within about a pixel of the last one kept.
inline Series thinned(const Series& curve) {
  Series kept;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    if (i == 0 || i + 1 == curve.x.size() ||
        std::abs(curve.x[i] - kept.x.back()) + std::abs(curve.y[i] - kept.y.back()) > 0.005) {
      kept.add(curve.x[i], curve.y[i]);
    }
  }
  return kept;
}

inline Html ranking_curves(const Subject& s, const Forecasts& f) {
  Series roc{"", {0}, {0}};
  Series precision;
  for (const Cut& cut : f.cuts) {
    roc.add(f.false_alarms(cut), f.recall(cut));
    // The curve goes in steps, whose area is the average precision.
    precision.add(precision.x.empty() ? 0 : precision.x.back(), Forecasts::precision(cut));
    precision.add(f.recall(cut), Forecasts::precision(cut));
  }
  const double share = f.all.positive / Forecasts::total(f.all);
  return html(
      draw({concat("ROC: AUC ", number_text(f.measure(s, Auc{}))),
            "false positive rate",
            {thinned(roc), guide("chance", 0, 0, 1, 1)},
            false,
            "recall"},
           350),
      draw({concat("Precision and recall: average ", number_text(f.measure(s, AveragePrecision{}))),
            "recall",
            {thinned(precision), guide("chance", 0, share, 1, share)},
            false,
            "precision"},
           350));
}

/// A group ends at a tenth of the weight, or, where rows are sparse, once it spans a tenth of the
/// probabilities and holds about 30 rows, or a fifth of all. So both rare and common classes get
/// several.
inline Html calibration(const Forecasts& f, const std::string& title, double width = 350) {
  const double whole = Forecasts::total(f.all);
  const double least = whole * std::min(0.2, 30 / static_cast<double>(f.outcomes.size()));
  Series groups{.style = Series::Style::marked};
  double gap = 0;
  for (std::size_t first = 0, end = 0; first < f.cuts.size(); first = end) {
    double weight = 0;
    double expected = 0;
    double seen = 0;
    while (end < f.cuts.size()) {
      const Cut& cut = f.cuts[end++];
      weight += Forecasts::total(cut.tied);
      expected += math::product(cut.score, Forecasts::total(cut.tied));
      seen += cut.tied.positive;
      const bool is_full = weight >= whole / 10 || f.cuts[first].score - cut.score >= 0.1;
      if (is_full && weight >= least && whole - Forecasts::total(cut.flagged) >= least) break;
    }
    groups.add(expected / weight, seen / weight);
    gap += std::abs(expected - seen) / whole;
  }
  const double top = std::max(std::ranges::max(groups.x), std::ranges::max(groups.y));
  return draw({concat(title, ": mean gap ", number_text(gap, 2)),
               "predicted probability",
               {groups, guide("perfect", 0, 0, top, top)},
               false,
               "observed share"},
              width);
}

/// The shortest decimal that takes just the rows of the cut with the best F1.
inline double best_threshold(const Forecasts& f) {
  const auto best = std::ranges::max_element(f.cuts, {}, [&](const Cut& c) { return f.f1(c); });
  const double next = best + 1 == f.cuts.end() ? 0 : best[1].score;
  for (std::int64_t power = 10; power < std::int64_t{1} << 53; power *= 10) {
    const auto scale = static_cast<double>(power);
    const double threshold = std::floor(best->score * scale) / scale;
    if (threshold > next && threshold <= best->score) return threshold;
  }
  return best->score;
}

inline Html threshold_table(const Forecasts& f, const std::string& name) {
  const double best = best_threshold(f);
  std::vector<double> thresholds{0.99, 0.95, 0.9, 0.8, 0.7,  0.6,  0.5,
                                 0.4,  0.3,  0.2, 0.1, 0.05, 0.02, 0.01};
  thresholds.push_back(best);
  std::ranges::sort(thresholds, std::greater<>{});
  thresholds.erase(std::unique(thresholds.begin(), thresholds.end()), thresholds.end());
  Html body;
  auto last = f.cuts.begin();
  for (const double threshold : thresholds) {
    const auto end =
        std::ranges::partition_point(f.cuts, [&](const Cut& c) { return c.score >= threshold; });
    const bool is_best = threshold == best;
    const bool is_new = std::exchange(last, end) != end;
    if (end == f.cuts.begin() || !(is_new || is_best || threshold == 0.5)) continue;
    const Cut& cut = end[-1];
    const double whole = Forecasts::total(f.all);
    body += html("<tr class='", is_best ? "total" : "", "'><th>", concat(threshold),
                 is_best ? " (best F1 here)" : "", "</th>");
    for (const double share :
         {Forecasts::total(cut.flagged) / whole, Forecasts::precision(cut), f.recall(cut),
          f.false_alarms(cut), f.f1(cut),
          (cut.flagged.positive + f.all.negative - cut.flagged.negative) / whole}) {
      body += bar_cell(share, 1, percent_text(share));
    }
    body += html("</tr>");
  }
  return figure(concat("If rows are taken for ", name, " from this probability up"),
                table(headings({"threshold", "rows taken", "precision", "recall",
                                "false positive rate", "F1", "accuracy"}),
                      body));
}

inline Html class_quality(const Subject& s, std::size_t k) {
  const Forecasts f = Forecasts::of_class(s, k);
  const std::string name = class_text(s.forest().schema, k);
  if (!f.has_both()) {
    return note(concat(f.all.positive > 0 ? "All" : "None", " of these rows are of ", name,
                       ", so it has no curves."));
  }
  return html(note(concat(percent_text(f.all.positive / Forecasts::total(f.all)),
                          " of these rows are of the positive class, ", name, ".")),
              "<div class=row>", ranking_curves(s, f), calibration(f, "Calibration"), "</div>",
              threshold_table(f, name));
}

/// Each class that has both positive and negative rows, against the rest.
inline std::vector<ClassAreas> areas_by_class(const Subject& s) {
  std::vector<ClassAreas> areas;
  for (std::size_t k = s.model.outputs() == 1 ? 1 : 0; k < s.forest().classes(); ++k) {
    const Forecasts f = Forecasts::of_class(s, k);
    if (!f.has_both()) continue;
    areas.push_back({k, f.all.positive / Forecasts::total(f.all), f.measure(s, Auc{}),
                     f.measure(s, AveragePrecision{})});
  }
  return areas;
}

inline Html all_classes(const Subject& s) {
  std::vector<ClassAreas> areas = s.areas;
  std::ranges::stable_sort(areas, {}, &ClassAreas::average_precision);
  areas.resize(std::min<std::size_t>(areas.size(), 10));
  Html body;
  for (const ClassAreas& own : areas) {
    body += html("<tr><th>", printable(class_text(s.forest().schema, own.k), 32), "</th><td>",
                 percent_text(own.share), "</td>", bar_cell(own.auc, 1, number_text(own.auc)),
                 bar_cell(own.average_precision, 1, number_text(own.average_precision)), "</tr>");
  }
  const Forecasts likeliest(s, [&, labels = s.targets().labels](Eigen::Index i) {
    const int k = s.likeliest_class_of(i);
    return std::pair(s.predictions(i, k), labels[to_size(i)] == k);
  });
  return html("<div class=row>",
              figure(areas.size() < s.areas.size() ? "The ten hardest classes, against the rest"
                                                   : "Each class against the rest, hardest first",
                     table(headings({"class", "rows", "AUC", "average precision"}), body)),
              calibration(likeliest, "Calibration of the likeliest class", 500), "</div>");
}

inline Html classifier_quality(const Subject& s) {
  if (s.model.outputs() == 1) return class_quality(s, 1);
  std::vector<Tab> all{{"all classes", all_classes(s)}};
  for (std::size_t k = 0; k < std::min(s.forest().classes(), most_classes); ++k) {
    all.push_back({class_text(s.forest().schema, k), class_quality(s, k)});
  }
  return tabs("class", all);
}

}  // namespace spinney::detail::report
