#include "cli/task.hpp"

#include <algorithm>
#include <iostream>
#include <spinney/fit/intervals.hpp>
#include <spinney/loss/multi_target.hpp>
#include <utility>

#include "cli/infer.hpp"
#include "cli/warnings.hpp"

namespace cli {
namespace {

using spinney::LossKind;

/// 0, 1, 2... or 1, 2, 3..., and few enough to be the numbers of classes.
bool count_classes_off(const std::vector<std::string>& labels, std::size_t rows) {
  if (labels.size() < 3 || labels.size() > 20 || rows < 2 * labels.size()) return false;
  std::size_t next = labels[0] == "0" ? 0 : 1;
  return std::ranges::all_of(labels,
                             [&](const auto& own) { return own == std::to_string(next++); });
}

Shards shards_of(const LearnArguments& arguments) {
  return Shards(arguments.reading.cluster.get());
}

/// Whether the labels are text, or are marked as categories. A stray word among numbers is refused.
bool are_named(const CsvFile& notes, const LearnArguments& arguments) {
  const std::string& label = arguments.labels[0];
  return std::ranges::count(arguments.categorical, label) > 0 ||
         !holds_numbers(notes, notes.column_named(label),
                        "; if the labels are classes, name the column in --categorical",
                        shards_of(arguments));
}

/// The loss that --loss names, or that a parameter's flag implies.
std::optional<LossKind> flagged_loss(const LossArguments& arguments) {
  std::optional<LossKind> kind;
  if (!arguments.name.empty() && (kind = spinney::loss_kind(arguments.name)) == LossKind::other) {
    throw Refusal("--loss " + in_quotes(arguments.name) + " is unknown; see --help");
  }
  if (arguments.interval && (kind == LossKind::squared_error || kind == LossKind::absolute_error)) {
    if (kind == LossKind::squared_error) {
      warn({spinney::WarningCode::unused_input,
            "--interval trains quantiles in the place of --loss l2, and so predicts the median"});
    }
    kind.reset();
  }
  const auto imply = [&](bool given, const std::string& flag, LossKind loss,
                         std::string_view metric) {
    if (!given) return;
    if (!kind) kind = loss;
    if (kind == loss || std::ranges::count(arguments.metrics, metric) > 0) return;
    throw Refusal(flag + " is for --loss " + std::string(name(loss)) + ", not " +
                  std::string(name(*kind)));
  };
  const spinney::LossParameters& given = arguments.parameters;
  imply(!arguments.quantiles.empty(), "--quantile", LossKind::quantile, "pinball");
  imply(arguments.interval.has_value(), "--interval", LossKind::quantile, "");
  imply(given.aft_distribution.has_value(), "--aft-distribution", LossKind::aft, "aft");
  imply(given.aft_scale.has_value(), "--aft-scale", LossKind::aft, "aft");
  imply(given.huber_delta.has_value(), "--huber-delta", LossKind::huber, "huber");
  imply(given.tweedie_power.has_value(), "--tweedie-power", LossKind::tweedie, "tweedie");
  imply(given.rank_top.has_value(), "--rank-top", LossKind::lambda_mart, "");
  return kind;
}

spinney::LossParameters flagged_parameters(const LossArguments& arguments) {
  spinney::LossParameters parameters = arguments.parameters;
  if (arguments.interval) {
    const spinney::Origin noted{.own_loss = spinney::interval_loss(*arguments.interval).name()};
    parameters.adopt(noted.loss());
  } else if (arguments.quantiles.size() == 1) {
    parameters.quantile = arguments.quantiles[0];
  } else {
    parameters.quantiles = arguments.quantiles;
    std::ranges::sort(parameters.quantiles);
  }
  return parameters;
}

/// Refuses label columns that do not suit the loss.
void check_labels(const LearnArguments& arguments, LossKind kind, bool has_several_quantiles) {
  const std::string loss = "the " + std::string(name(kind)) + " loss";
  const std::size_t count = arguments.labels.size();
  const bool has_event = !arguments.event.empty();
  if (is_survival(kind)) {
    if (count == (has_event ? 1 : 2)) return;
    throw Refusal(loss +
                  " takes --label TIME --event COLUMN, or the two bounds as --label LOW,HIGH");
  }
  if (has_event) throw Refusal("--event is for --loss aft or cox, not " + std::string(name(kind)));
  if (count == 1) return;
  if (kind != LossKind::binary_log_loss && has_classes(kind))
    throw Refusal(loss + " takes one --label");
  if (kind == LossKind::quantile && has_several_quantiles)
    throw Refusal("an interval, or a list of quantiles, is for one --label");
}

/// The loss that the model names, if it does. Its parameter goes into `parameters`.
std::optional<LossKind> continued_loss(const spinney::Forest& start,
                                       spinney::LossParameters& parameters) {
  const spinney::NamedLoss noted = origin_of(start).loss();
  if (noted.name.empty()) return {};
  if (noted.kind != LossKind::other && parameters.adopt(noted)) return noted.kind;
  throw Refusal("the model's loss is " + in_quotes(noted.name) +
                "; give --loss, and its parameter, for the new rounds");
}

/// The loss, and the reason.
std::pair<LossKind, std::string> infer_loss(const CsvFile& notes, const LearnArguments& arguments,
                                            bool has_groups) {
  if (!arguments.event.empty()) return {LossKind::aft, "the rows have events"};
  if (has_groups) return {LossKind::lambda_mart, "the rows come in groups"};
  if (!arguments.rows.exposure.empty()) return {LossKind::poisson, "the rows have exposures"};
  const auto labels_in = [&](const std::string& name) {
    return infer_classes(notes, notes.column_named(name), shards_of(arguments));
  };
  if (arguments.labels.size() > 1) {
    const bool tags = std::ranges::all_of(arguments.labels, [&](const std::string& name) {
      const std::vector<std::string> labels = labels_in(name);
      return labels.size() == 2 && spinney::spelling::quantity(labels[0]) == 0 &&
             spinney::spelling::quantity(labels[1]) == 1;
    });
    if (tags) return {LossKind::binary_log_loss, "every label is 0 or 1"};
    return {LossKind::squared_error, "there are several labels"};
  }
  const bool named = are_named(notes, arguments);
  const std::vector<std::string> labels = labels_in(arguments.labels[0]);
  if (labels.size() == 2) return {LossKind::binary_log_loss, "there are two distinct labels"};
  if (named) return {LossKind::softmax, "the labels are names"};
  if (count_classes_off(labels, shards_of(arguments).sum(notes.rows()))) {
    return {LossKind::softmax, "the labels run from " + labels.front() + " to " + labels.back() +
                                   "; if they are amounts, use --loss l2"};
  }
  return {LossKind::squared_error,
          "the labels are numbers; if they are classes, use --loss softmax"};
}

std::vector<std::string> find_classes(const CsvFile& notes, const LearnArguments& arguments,
                                      LossKind loss, const spinney::Forest* start) {
  if (start != nullptr && !start->schema.class_labels.empty()) return start->schema.class_labels;
  const std::string& label = arguments.labels[0];
  const bool named = are_named(notes, arguments);
  std::vector<std::string> classes =
      infer_classes(notes, notes.column_named(label), shards_of(arguments));
  if (start != nullptr && !named && classes.size() < start->classes()) {
    classes.resize(start->classes());  // the numbers are the model's own
    for (std::size_t k = 0; k < classes.size(); ++k) classes[k] = std::to_string(k);
  }
  const std::size_t most = loss == LossKind::binary_log_loss ? 2 : max_classes;
  if (classes.size() >= 2 && classes.size() <= most) return classes;
  throw Refusal("column " + in_quotes(label) + " has " +
                (classes.size() > max_classes ? "too many" : std::to_string(classes.size())) +
                " distinct labels, but the " + std::string(name(loss)) + " loss takes 2" +
                (most > 2 ? " to " + std::to_string(most) : ""));
}

}  // namespace

Task choose_task(const CsvFile& notes, const LearnArguments& arguments, bool has_groups,
                 const spinney::Forest* start) {
  spinney::LossParameters parameters = flagged_parameters(arguments.loss);
  std::optional<LossKind> kind = flagged_loss(arguments.loss);
  if (!kind && start != nullptr) kind = continued_loss(*start, parameters);
  if (!kind) {
    const auto [loss, reason] = infer_loss(notes, arguments, has_groups);
    std::cerr << "Chose the " << name(loss) << " loss, since " << reason << ".\n";
    kind = loss;
  }
  const std::string short_name(name(*kind));
  check_labels(arguments, *kind, !parameters.quantiles.empty());
  parameters.predicts_hazard = kind == LossKind::cox;
  const int targets = is_survival(*kind) ? 1 : static_cast<int>(arguments.labels.size());
  if (kind == LossKind::lambda_mart && !has_groups) {
    throw Refusal("ranking needs groups: --group, a qid on each LibSVM line, or a .query file");
  }
  std::vector<std::string> classes;
  if (targets == 1 && has_classes(*kind)) classes = find_classes(notes, arguments, *kind, start);
  Task task{*kind,   short_name, make_loss(*kind, parameters, static_cast<int>(classes.size())),
            classes, {},         parameters};
  if (targets > 1) task.loss = spinney::MultiTarget(targets, task.loss);
  for (const std::string& named : arguments.loss.metrics) {
    const std::optional<spinney::Metric> metric = make_metric(named, parameters);
    if (!metric) throw Refusal("--metric " + in_quotes(named) + " is unknown; see --help");
    task.metrics.push_back(*metric);
  }
  if (task.metrics.empty()) task.metrics.push_back(task.loss.metric());
  return task;
}

}  // namespace cli
