#pragma once

// The report's gain audit.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "spinney/explain/report/plot.hpp"
#include "spinney/explain/report/subject.hpp"

namespace spinney::detail::report {

/// The chart goes from the summed gain down to the true fall, one cause at a time.
inline Html waterfall(const GainAudit& audit, bool is_blend) {
  struct Line {
    const char* name;
    double amount;
    const char* meaning;
  };
  const GainCauses& c = audit.causes;
  std::vector<Line> lines{{
      {"Summed gain", audit.gain, "What the splits claim"},
      {"The ½", -c.half, "Gain is twice the quadratic estimate"},
      {"Shrinkage", -c.shrinkage, "The learning rate and λ cut each step short"},
      {"Data size", -c.data_size, "These rows are more or fewer than the training rows"},
      {"Other rows", -c.other_rows, "Splits fitted noise that these rows do not share"},
      {"Root steps", -c.root_steps, "Roots move all scores, and no gain claims that"},
      {"Approximation", -c.approximation, "The loss is not quadratic"},
      {"Overlap", -c.overlap, "A round's trees are each measured from the same start"},
      {"True fall in loss", audit.fall_together, "What the trees did to the summed loss"},
  }};
  if (is_blend) {
    lines[2].meaning =
        "Each member's rate and weight cut its steps short, and its rows were others";
    lines.erase(lines.begin() + 3, lines.begin() + 5);
  }
  std::vector<double> levels{0};
  for (std::size_t i = 0; i + 1 < lines.size(); ++i)
    levels.push_back(levels.back() + lines[i].amount);
  levels.push_back(0);
  const auto [low, high] = std::ranges::minmax(levels);
  const double percent = high > low ? 100 / (high - low) : 0;

  Html body;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool is_total = i == 0 || i + 1 == lines.size();
    const double amount = lines[i].amount;
    const bool negligible = !is_total && std::abs(amount) < 1e-6 * (high - low);
    body += html(
        "<tr class='", is_total ? "total" : "", "'><th>", lines[i].name, "</th><td>",
        !is_total && !negligible && amount > 0 ? "+" : "", amount_text(negligible ? 0 : amount),
        "</td><td class='fall", amount < 0 ? " bad" : "",
        "'><div style='margin-left:", percent * (std::min(levels[i], levels[i + 1]) - low),
        "%;width:", negligible ? 0 : percent * std::abs(amount), negligible ? "%;opacity:0" : "%",
        "'></div></td><td class=words>", lines[i].meaning, "</td></tr>");
  }
  return table(html("<th></th><th>loss</th><th></th><th></th>"), body);
}

inline Html falls_by_round(const GainAudit& audit, bool is_blend) {
  Plot plot{"Fall in loss in each round",
            "round",
            {{"true", {}, {}},
             {is_blend ? "estimate" : "expected from training", {}, {}},
             {"each tree alone, summed", {}, {}}},
            true};
  if (audit.trees.size() == audit.rounds.size()) plot.series.pop_back();
  for (std::size_t r = 0; r < audit.rounds.size(); ++r) {
    const RoundAudit& round = audit.rounds[r];
    const std::array falls{round.fall_together, round.estimate + round.causes.other_rows,
                           round.fall_alone};
    for (std::size_t s = 0; s < plot.series.size(); ++s) {
      plot.series[s].x.push_back(static_cast<double>(r + 1));
      plot.series[s].y.push_back(falls[s]);
    }
  }
  return draw(plot);
}

inline Html harm_by_round(const GainAudit& audit, const Rounds& rounds) {
  Series shares;
  for (std::size_t r = 0; r < audit.rounds.size(); ++r) {
    double splits = 0;
    double harmful = 0;
    const Range trees = rounds.trees_of(r);
    for (const TreeAudit& tree : std::span(audit.trees).subspan(trees.begin, trees.size())) {
      for (const SplitAudit& split : tree.splits) harmful += split.fall_together < 0 ? 1 : 0;
      splits += static_cast<double>(tree.splits.size());
    }
    shares.x.push_back(static_cast<double>(r + 1));
    shares.y.push_back(100 * harmful / std::max(1.0, splits));
  }
  return draw({"Percent of splits that raised the loss", "round", {shares}, true});
}

/// The splits that did the most good, and those that did the most harm.
inline Html notable_splits(const Subject& s) {
  std::vector<std::pair<std::size_t, std::size_t>> places;
  std::vector<double> falls;
  for (std::size_t t = 0; t < s.audit->trees.size(); ++t) {
    for (std::size_t n = 0; n < s.audit->trees[t].splits.size(); ++n) {
      places.emplace_back(t, n);
      falls.push_back(s.audit->trees[t].splits[n].fall_together);
    }
  }
  const std::vector<std::size_t> order = top(falls, falls.size());
  Html body;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    if (rank >= 6 && rank + 4 < order.size()) continue;
    const auto [t, n] = places[order[rank]];
    const SplitAudit& split = s.audit->trees[t].splits[n];
    body += html(
        "<tr><th>",
        printable(node_text(s.forest(), s.forest().trees[t], s.forest().trees[t].nodes[n]), 48),
        "</th><td>", printable(tree_title(s.forest(), t), 28), "</td><td>",
        split.left.rows + split.right.rows, "</td>");
    for (const double figure :
         {split.gain, split.textbook_gain, split.estimate, split.fall_alone}) {
      body += html("<td>", amount_text(figure), "</td>");
    }
    const double full = std::max(falls[order.front()], -falls[order.back()]);
    body += html(bar_cell(split.fall_together, full, amount_text(split.fall_together)), "</tr>");
  }
  const auto harmful = std::ranges::count_if(falls, [](double fall) { return fall < 0; });
  return figure(
      concat("The best and worst splits: ", harmful, " of ", falls.size(), " raised the loss"),
      table(html("<th>question</th><th></th><th>rows</th><th>gain</th><th>textbook gain "
                 "here</th><th>estimate</th><th>fall alone</th><th>fall together</th>"),
            body));
}

inline Html gain_audit(const Subject& s) {
  if (!s.audit)
    return s.has_labels() ? note(concat("There is none: ", s.why_no_audit, ".")) : Html{};
  const GainAudit& audit = *s.audit;
  const LossKind kind = s.origin.loss().kind;
  const bool is_blend = s.origin.method == TrainingMethod::blend;
  const bool refits = kind == LossKind::quantile || kind == LossKind::absolute_error;
  return html(note(concat("The gains sum to ", amount_text(audit.gain),
                          ", but the summed loss on these "
                          "rows went from ",
                          amount_text(audit.start_loss), " to ", amount_text(audit.final_loss),
                          ". The difference has these causes.",
                          refits ? " This loss refits its leaves once the splits are chosen, so "
                                   "the true falls mean more than the causes do."
                                 : "")),
              waterfall(audit, is_blend), "<div class=row>", falls_by_round(audit, is_blend),
              harm_by_round(audit, s.forest().arrangement()), "</div>", notable_splits(s));
}

}  // namespace spinney::detail::report
