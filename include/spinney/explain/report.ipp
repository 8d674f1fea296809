#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>

#include "spinney/explain/audit/audited_loss.hpp"
#include "spinney/explain/report.hpp"
#include "spinney/explain/report/effects.hpp"
#include "spinney/explain/report/gain.hpp"
#include "spinney/explain/report/importances.hpp"
#include "spinney/explain/report/quality.hpp"
#include "spinney/explain/report/sample.hpp"
#include "spinney/explain/report/scores.hpp"
#include "spinney/explain/report/style.hpp"
#include "spinney/explain/report/training.hpp"
#include "spinney/explain/report/trees.hpp"
#include "spinney/explain/shap.hpp"
#include "spinney/metric/accuracy.hpp"

namespace spinney {
namespace detail::report {

inline void find_metrics(Subject& s) {
  if (!s.has_labels()) return;
  if (s.model.classes() == 0 && !central_output(s)) {
    warn(s.warnings, WarningCode::unused_input, "a row has one label but ", s.model.outputs(),
         " predictions, so nothing is scored");
    return;
  }
  const Targets targets = s.targets();
  s.metrics = {s.options.metric ? *s.options.metric : own_metric(s.model, targets, s.warnings)};
  if (labels_are_classes(s.model, targets) && s.metrics[0].name() != Accuracy::name)
    s.metrics.emplace_back(Accuracy{});
  const auto check = [&](const LabelledRows& rows, std::string_view which) {
    check_rows(s.model, rows, targets.columns);
    if (s.can_score(rows)) return warn_of_lacks(s.model, rows, which, s.warnings);
    warn(s.warnings, WarningCode::unused_input, s.metrics[0].name(), " needs groups, and ", which,
         " have none, so they are not scored");
  };
  check(s.rows, "these rows");
  if (s.options.training) check(*s.options.training, "the training rows");
}

inline void find_audit(Subject& s) {
  if (!s.has_labels()) return;
  s.why_no_audit = why_no_audit(s.forest());
  if (!s.why_no_audit.empty()) return;
  if (!audited_loss(s.forest())) {
    s.why_no_audit = printable(unknown_loss(s.forest()), 200);
  } else if (lack_offsets(s.model, s.rows)) {
    s.why_no_audit = audit_needs_offsets;
  } else {
    s.audit = audit_gain(s.model, s.rows, s.options.audit, s.execution);
  }
}

inline void find_shap(Subject& s) {
  const std::size_t features = s.forest().schema.features.size();
  const std::size_t outputs = s.forest().outputs();
  const std::size_t fitting = (std::size_t{1} << 25) / (outputs * (features + 1));
  const std::size_t rows = std::clamp<std::size_t>(fitting, 1, outputs > 5 ? 300 : 1000);
  s.sample = Sample({s.rows.X, {}, s.rows.weights}, rows, s.forest(), s.options.seed).X;
  s.shap = shap_values(s.model, s.sample, s.execution);
  s.shap_sizes.resize(features);
  for (Eigen::Index column = 0; column < s.shap.cols(); ++column) {
    const std::size_t j = static_cast<std::size_t>(column) % (features + 1);
    if (j < features) s.shap_sizes[j] += mean_size(s.shap.col(column).data(), s.shap.rows());
  }
}

inline Html page(const Subject& s) {
  Html links;
  Html sections;
  for (const auto& [id, name, content] : {std::tuple{"quality", "Quality", quality(s)},
                                          {"confusion", "Confusion matrix", confusion_matrix(s)},
                                          {"importances", "Importances", importances(s)},
                                          {"audit", "Gain audit", gain_audit(s)},
                                          {"shap", "SHAP summary", shap_summary(s)},
                                          {"dependence", "Partial dependence", dependence(s)},
                                          {"training", "How it was trained", training(s)},
                                          {"curves", "Learning curves", learning_curves(s)},
                                          {"trees", "First trees", first_trees(s)}}) {
    if (content.source.empty()) continue;
    links += html("<a href=#", id, ">", name, "</a>");
    sections += html("<section id=", id, "><h2>", name, "</h2>", content, "</section>\n");
  }
  const std::string title = printable(s.options.title, 200);
  return html(
      "<!doctype html>\n<html lang=en><head><meta charset=utf-8>"
      "<meta name=viewport content='width=device-width,initial-scale=1'>"
      "<meta http-equiv=Content-Security-Policy "
      "content=\"default-src 'none'; style-src 'unsafe-inline'\"><title>",
      title, "</title><style>", style_sheet, "</style></head><body><h1>", title, "</h1>", facts(s),
      terms_of_scoring(s), "<nav>", links, "</nav>\n", sections, "</body></html>\n");
}

}  // namespace detail::report

SPINNEY_INLINE std::string html_report(const Model& model, const LabelledRows& rows,
                                       const ReportOptions& options, const Execution& execution) {
  detail::report::Subject subject{model, rows, options, execution};
  if (subject.has_labels() || rows.X.rows() == 0 || !rows.weights.span().empty()) {
    detail::check_rows(model, rows, detail::count_labels(model, rows));
  }
  detail::check_columns(model.schema(), rows.X.columns());
  detail::report::find_metrics(subject);
  detail::report::find_figures(subject);
  detail::report::find_audit(subject);
  detail::report::find_shap(subject);
  return detail::report::page(subject).source;
}

}  // namespace spinney
