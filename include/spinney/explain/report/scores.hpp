#pragma once

// How well the model does: the headline figures, the learning curves and the confusion matrix.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "spinney/explain/model_loss.hpp"
#include "spinney/explain/report/classifier.hpp"
#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"
#include "spinney/metric/confusion.hpp"

namespace spinney::detail::report {

/// Each of the subject's metrics, with the model's first rounds.
inline std::vector<double> measure(const Subject& s, const LabelledRows& rows, WhatIf& what_if,
                                   int rounds) {
  const Eigen::MatrixXd p = what_if.predict({rounds});
  std::vector<double> values;
  values.reserve(s.metrics.size());
  for (const Metric& metric : s.metrics) {
    values.push_back(metric.reads_raw_scores()
                         ? evaluate_on(rows, metric, what_if.predict({rounds, true}))
                         : evaluate_on(rows, metric, read_by(metric, s.model, p)));
  }
  return values;
}

/// What the scores take into account, and what they should but cannot.
inline Html terms_of_scoring(const Subject& s) {
  if (!s.has_labels()) return note("These rows have no labels, so nothing is scored.");
  Html terms = warning_list(s.warnings);
  if (!s.can_score(s.rows)) return terms;
  const NamedLoss loss = s.origin.loss();
  std::string text;
  if (!loss.name.empty()) {
    text = concat("The model's loss is ", printable(loss.name, 40),
                  loss.numbers().empty() ? "" : " " + printable(loss.settings), ". ");
  }
  text +=
      s.rows.weights.span().empty() ? "Every row counts the same" : "Each row counts by its weight";
  text += RowOffsets(s.rows).empty() ? "." : ", and is scored with its offsets.";
  return html(terms, note(text));
}

inline Html facts(const Subject& s) {
  const auto tile = [](const std::string& value, const std::string& name) {
    return html("<div><b>", value, "</b>", name, "</div>");
  };
  Html tiles;
  for (const auto& [name, value] : s.figures) tiles += tile(number_text(value), name);
  tiles += tile(concat(s.rows.X.rows()), "rows");
  tiles += tile(concat(s.model.features()), "features");
  if (s.forest().classes() > 2) tiles += tile(concat(s.forest().classes()), "classes");
  return html("<div class=facts>", tiles, "</div>");
}

/// At most 41 numbers of rounds, closer together at the start, where curves bend most.
inline std::vector<int> rounds_to_plot(int rounds) {
  std::vector<int> chosen{0};
  for (int i = 1; i <= 40 && chosen.back() < rounds; ++i) {
    chosen.push_back(
        std::max(chosen.back() + 1, static_cast<int>(std::int64_t{rounds} * i * i / 1600)));
  }
  return chosen;
}

inline Html learning_curves(const Subject& s) {
  if (!s.can_score(s.rows)) return {};
  std::vector<Plot> plots;
  plots.reserve(s.metrics.size());
  for (const Metric& metric : s.metrics) plots.push_back({metric.name(), "rounds", {}, true});
  const auto add_curves = [&](const std::string& name, const LabelledRows& rows) {
    for (Plot& plot : plots) plot.series.push_back({name, {}, {}});
    WhatIf what_if = WhatIf::on(s.model, rows, s.execution);
    for (const int rounds : rounds_to_plot(s.model.rounds())) {
      if (rounds == 0 && s.origin.hides_start_scores()) continue;
      const std::vector<double> values = measure(s, rows, what_if, rounds);
      for (std::size_t m = 0; m < values.size(); ++m) {
        plots[m].series.back().x.push_back(rounds);
        plots[m].series.back().y.push_back(values[m]);
      }
    }
  };
  add_curves("these rows", s.rows);
  if (s.options.training && s.can_score(*s.options.training))
    add_curves("training rows", *s.options.training);
  Html charts;
  for (const Plot& plot : plots) charts += draw(plot);
  return html(note("What the model scores with only its first rounds."), "<div class=row>", charts,
              "</div>");
}

/// `rule` says how the classes were `predicted`.
inline Html confusion_table(const Subject& s, const std::vector<int>& predicted,
                            const std::string& rule) {
  const Confusion confusion(static_cast<int>(s.forest().classes()), s.rows.labels, predicted,
                            s.rows.weights);
  std::vector<double> mistakes(to_size(confusion.classes()));
  for (int k = 0; k < confusion.classes(); ++k)
    mistakes[to_size(k)] = confusion.support(k) - confusion(k, k);
  std::vector<std::size_t> shown = top(mistakes, most_classes);
  std::ranges::sort(shown);

  const auto name = [&](std::size_t k) { return class_text(s.forest().schema, k); };
  Html header = html("<th>true \\ predicted</th>");
  Html body;
  for (const std::size_t row : shown) {
    const auto k = static_cast<int>(row);
    header += narrow_heading(name(row), shown.size() > 8);
    body += html("<tr><th>", printable(name(row), 24), "</th>");
    for (const std::size_t column : shown) {
      const double weight = confusion(k, static_cast<int>(column));
      const double share = weight > 0 ? weight / confusion.support(k) : 0;
      body += heat_cell(row == column ? share : -share, weight > 0 ? number_text(weight, 3) : "",
                        concat(name(row), " taken for ", name(column)));
    }
    for (const double figure : {confusion.precision(k), confusion.recall(k), confusion.f1(k)}) {
      body += html("<td>", percent_text(figure), "</td>");
    }
    body += html("</tr>");
  }
  return html(
      note(concat(
          rule, " Accuracy ", number_text(confusion.accuracy()), ", against ",
          number_text(s.commonest_share()), " for always answering the commonest class; macro F1 ",
          number_text(confusion.macro_f1()), ", weighted F1 ", number_text(confusion.weighted_f1()),
          ". Shading is the share of the true class.",
          shown.size() < mistakes.size() ? " These are the classes with the most mistakes." : "")),
      table(html(header, "<th>precision</th><th>recall</th><th>F1</th>"), body,
            shown.size() > 8 ? "heat" : "heat roomy"));
}

/// A model with one output also gets a table at the threshold with the best F1.
inline Html confusion_matrix(const Subject& s) {
  if (!s.classifies()) return {};
  std::vector<int> own(s.rows.X.rows());
  for (Eigen::Index i = 0; i < s.predictions.rows(); ++i) own[to_size(i)] = s.likeliest_class_of(i);
  if (s.model.outputs() > 1)
    return confusion_table(s, own, "Each row is taken for its likeliest class.");

  const std::string taken = concat("Rows are taken for ", class_text(s.forest().schema, 1));
  const std::string rule =
      concat(taken, " above a probability of ", s.forest().class_threshold, ", as the model does.");
  const Forecasts forecasts = Forecasts::of_class(s, 1);
  if (!forecasts.has_both()) return confusion_table(s, own, rule);
  const double threshold = best_threshold(forecasts);
  std::vector<int> best(own.size());
  for (Eigen::Index i = 0; i < s.predictions.rows(); ++i)
    best[to_size(i)] = s.predictions(i) >= threshold ? 1 : 0;
  if (best == own) return confusion_table(s, own, rule + " No threshold has a better F1 here.");
  return html(confusion_table(s, own, rule),
              confusion_table(s, best,
                              concat(taken, " from a probability of ", threshold,
                                     " up, which has the best F1 here.")));
}

}  // namespace spinney::detail::report
