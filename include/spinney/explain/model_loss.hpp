#pragma once

// The loss that a model was trained on, and so the metric that it is measured by.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "spinney/explain/rows.hpp"
#include "spinney/loss/catalogue.hpp"
#include "spinney/metric/intervals.hpp"
#include "spinney/metric/log_loss.hpp"
#include "spinney/metric/ranking.hpp"
#include "spinney/metric/rmse.hpp"

namespace spinney::detail {

/// A model that does not name its loss is taken to have the usual one for its link.
inline NamedLoss named_or_usual_loss(const Forest& forest) {
  NamedLoss loss = origin_of(forest).loss();
  if (!loss.name.empty()) return loss;
  if (forest.link == Link::identity) loss.kind = LossKind::squared_error;
  if (forest.link == Link::sigmoid) loss.kind = LossKind::cross_entropy;
  if (forest.link == Link::softmax) loss.kind = LossKind::softmax;
  return loss;
}

/// Returns nothing unless the loss is built in, takes one label, and has its parameters noted.
inline std::optional<AnyLoss> own_loss(const Forest& forest) {
  const NamedLoss named = named_or_usual_loss(forest);
  LossParameters parameters;
  if (named.kind == LossKind::other || is_survival(named.kind) || forest.interval ||
      !parameters.adopt(named))
    return {};
  return make_loss(named.kind, parameters, static_cast<int>(forest.outputs()));
}

/// Completes "the model's loss, NAME,", where there is no `own_loss`.
inline std::string why_no_loss(const Forest& forest) {
  const LossKind kind = named_or_usual_loss(forest).kind;
  if (forest.interval) return "does not describe a calibrated interval";
  if (is_survival(kind)) return "takes two bounds on each row's time";
  return kind == LossKind::other ? "is not built in"
                                 : "has a parameter that the model does not note";
}

/// The names of LightGBM's and XGBoost's other ranking objectives all begin alike.
inline bool is_ranker(const Forest& forest) {
  const NamedLoss loss = origin_of(forest).loss();
  return loss.kind == LossKind::lambda_mart || loss.name.starts_with("rank:") ||
         loss.name.starts_with("rank_");
}

/// The labels that each of these rows has for the model: both bounds, if it is one of survival.
inline std::size_t count_labels(const Model& model, const LabelledRows& rows) {
  return is_survival(model.origin().loss().kind) && rows.labels.columns() == 2 ? 2 : 1;
}

inline bool labels_are_classes(const Model& model, const Targets& targets) {
  const int classes = model.classes();
  return std::ranges::all_of(targets.labels, [=](double y) { return is_class(y, classes); });
}

/// The metric of the model's own loss. Where that is not known, the usual one for such labels
/// stands in, with a warning.
inline Metric own_metric(const Model& model, const Targets& targets,
                         std::vector<Warning>& warnings) {
  const Forest& forest = model.forest();
  if (is_ranker(forest)) {
    const bool are_grades = std::ranges::all_of(
        targets.labels, [](double y) { return is_relevance(Relevance::exponential, y); });
    return make_loss(LossKind::lambda_mart, {.linear_relevance = !are_grades}).metric();
  }
  if (const std::optional<Interval>& interval = forest.interval) {
    const double tail = math::product(0.5, 1 - interval->level);
    return MeanPinballError({0.5, tail, 1 - tail});
  }
  if (const NamedLoss named = model.origin().loss();
      is_survival(named.kind) && targets.columns == 2) {
    LossParameters parameters;
    return parameters.adopt(named) ? make_loss(named.kind, parameters).metric()
                                   : *make_metric("concordance", parameters);
  }
  const std::optional<AnyLoss> loss = own_loss(forest);
  const bool scales_scores = forest.averaged || forest.link_scale != 1;
  if (loss && !(scales_scores && loss->metric().reads_raw_scores())) return loss->metric();

  const bool classifies = model.link() == Link::softmax || labels_are_classes(model, targets);
  Metric usual = classifies ? Metric(LogLoss{}) : Metric(Rmse{});
  if (const std::string name = model.origin().loss().name; !loss && !name.empty()) {
    warn(warnings, WarningCode::unused_model_note, "the model's loss, ", excerpt(name), ", ",
         why_no_loss(forest), ", so it is measured by ", usual.name(),
         " instead; give `metric` to choose");
  }
  return usual;
}

}  // namespace spinney::detail
