#pragma once

// The report's lead: the figures and the pictures that suit the kind of model.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "spinney/explain/model_loss.hpp"
#include "spinney/explain/report/classifier.hpp"
#include "spinney/explain/report/regression.hpp"
#include "spinney/explain/report/scores.hpp"
#include "spinney/metric/absolute_error.hpp"
#include "spinney/metric/concordance.hpp"
#include "spinney/metric/r_squared.hpp"

namespace spinney::detail::report {

/// The output that estimates the label. A ranker's scores and a survival model's do not.
inline std::optional<Eigen::Index> estimating_output(const Subject& s) {
  if (s.predictions.size() == 0 || s.classifies() || is_ranker(s.forest()) ||
      is_survival(s.origin.loss().kind)) {
    return {};
  }
  return central_output(s);
}

/// A metric that these rows leave undefined, such as R2 of equal labels, gives a warning instead.
inline void add_figure(Subject& s, const Metric& metric, const Eigen::MatrixXd& predictions) {
  if (std::ranges::count(s.figures, metric.name(), &Figure::name) > 0) return;
  try {
    s.figures.push_back({metric.name(), evaluate_on(s.rows, metric, predictions)});
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_data) throw;
    warn(s.warnings, WarningCode::undefined_metric, metric.name(), " is left out: ", error.what());
  }
}

/// Adds the areas under a binary model's curves, or their mean over the classes.
inline void add_areas(Subject& s) {
  s.areas = areas_by_class(s);
  if (s.areas.empty()) return;
  const std::string mean = s.model.outputs() > 1 ? "mean " : "";
  for (const auto& [name, area] : {std::pair{Auc::name, &ClassAreas::auc},
                                   {AveragePrecision::name, &ClassAreas::average_precision}}) {
    Figure figure{concat(mean, name), 0};
    for (const ClassAreas& own : s.areas) figure.value += own.*area;
    figure.value /= static_cast<double>(s.areas.size());
    if (std::ranges::count(s.figures, figure.name, &Figure::name) == 0) s.figures.push_back(figure);
  }
}

inline void find_figures(Subject& s) {
  if (s.metrics.empty()) return;
  WhatIf what_if = WhatIf::on(s.model, s.rows, s.execution);
  s.predictions = what_if.predict({});
  if (s.can_score(s.rows)) {
    const std::vector<double> values = measure(s, s.rows, what_if, s.model.rounds());
    for (std::size_t m = 0; m < values.size(); ++m) {
      s.figures.push_back({s.metrics[m].name(), values[m]});
      if (s.metrics[m].name() == Accuracy::name && s.classifies())
        s.figures.push_back({"accuracy of the commonest class", s.commonest_share()});
    }
  }
  if (s.classifies()) add_areas(s);
  if (s.targets().columns == 2) {
    const bool is_hazard = s.origin.loss().kind == LossKind::cox;
    add_figure(s, Concordance(is_hazard ? SurvivalScore::hazard : SurvivalScore::time),
               s.predictions);
  }
  const std::optional<Eigen::Index> output = estimating_output(s);
  if (!output) return;
  if (s.model.outputs() > 1) {
    add_figure(s, Coverage{}, s.predictions);
    add_figure(s, IntervalWidth{}, s.predictions);
  }
  for (const Metric& metric : std::vector<Metric>{Rmse{}, Mae{}, RSquared{}}) {
    add_figure(s, metric, s.predictions.col(*output));
  }
}

inline Html quality(const Subject& s) {
  if (s.classifies()) return classifier_quality(s);
  const std::optional<Eigen::Index> output = estimating_output(s);
  return output ? regression_quality(s, *output) : Html{};
}

}  // namespace spinney::detail::report
