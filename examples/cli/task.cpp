#include "cli/task.hpp"

#include <algorithm>
#include <iostream>
#include <spinney/loss/multi_target.hpp>
#include <utility>

#include "cli/infer.hpp"
#include "cli/loss_names.hpp"

namespace cli {
namespace {

/// 0, 1, 2... or 1, 2, 3..., and few enough to be the numbers of classes.
bool count_classes_off(const std::vector<std::string>& labels, std::size_t rows) {
  if (labels.size() < 3 || labels.size() > 20 || rows < 2 * labels.size()) return false;
  std::size_t next = labels[0] == "0" ? 0 : 1;
  return std::ranges::all_of(labels,
                             [&](const auto& own) { return own == std::to_string(next++); });
}

Ranks ranks_of(const LearnArguments& arguments) { return Ranks(arguments.reading.cluster.get()); }

/// Whether the labels are text, or are marked as categories. A stray word among numbers is refused.
bool are_named(const CsvFile& notes, const LearnArguments& arguments) {
  const std::string& label = arguments.labels[0];
  return std::ranges::count(arguments.categorical, label) > 0 ||
         !holds_numbers(notes, notes.column_named(label),
                        "; if the labels are classes, name the column in --categorical",
                        ranks_of(arguments));
}

/// The loss, and the reason.
std::pair<std::string, std::string> infer_loss(const CsvFile& notes,
                                               const LearnArguments& arguments, bool has_groups) {
  if (has_groups) return {"lambdamart", "the rows come in groups"};
  const auto labels_in = [&](const std::string& name) {
    return infer_classes(notes, notes.column_named(name), ranks_of(arguments));
  };
  if (arguments.labels.size() > 1) {
    const bool tags = std::ranges::all_of(arguments.labels, [&](const std::string& name) {
      return labels_in(name) == std::vector<std::string>{"0", "1"};
    });
    if (tags) return {"binary", "every label is 0 or 1"};
    return {"l2", "there are several labels"};
  }
  const bool named = are_named(notes, arguments);
  const std::vector<std::string> labels = labels_in(arguments.labels[0]);
  if (labels.size() == 2) return {"binary", "there are two distinct labels"};
  if (named) return {"softmax", "the labels are names"};
  if (count_classes_off(labels, ranks_of(arguments).sum(notes.rows()))) {
    return {"softmax", "the labels run from " + labels.front() + " to " + labels.back() +
                           "; if they are amounts, use --loss l2"};
  }
  return {"l2", "the labels are numbers; if they are classes, use --loss softmax"};
}

std::vector<std::string> find_classes(const CsvFile& notes, const LearnArguments& arguments,
                                      const std::string& loss, const spinney::Forest* start) {
  if (start != nullptr && !start->schema.class_labels.empty()) return start->schema.class_labels;
  const std::string& label = arguments.labels[0];
  const bool named = are_named(notes, arguments);
  std::vector<std::string> classes =
      infer_classes(notes, notes.column_named(label), ranks_of(arguments));
  if (start != nullptr && !named && classes.size() < start->classes()) {
    classes.resize(start->classes());  // the numbers are the model's own
    for (std::size_t k = 0; k < classes.size(); ++k) classes[k] = std::to_string(k);
  }
  const std::size_t most = loss == "binary" ? 2 : max_classes;
  if (classes.size() >= 2 && classes.size() <= most) return classes;
  throw Refusal("column " + in_quotes(label) + " has " +
                (classes.size() > max_classes ? "too many" : std::to_string(classes.size())) +
                " distinct labels, but the " + loss + " loss takes 2" +
                (most > 2 ? " to " + std::to_string(most) : ""));
}

}  // namespace

Task choose_task(const CsvFile& notes, const LearnArguments& arguments, bool has_groups,
                 const spinney::Forest* start) {
  LossArguments chosen = completed(arguments.loss, start);
  if (chosen.name.empty()) {
    const auto [loss, reason] = infer_loss(notes, arguments, has_groups);
    std::cerr << "Chose the " << loss << " loss, since " << reason << ".\n";
    chosen.name = loss;
  }
  const auto targets = static_cast<int>(arguments.labels.size());
  if (targets > 1 && chosen.name != "binary" && has_classes(chosen.name)) {
    throw Refusal("the " + chosen.name + " loss takes one --label");
  }
  if (chosen.name == "lambdamart" && !has_groups) {
    throw Refusal("ranking needs groups: --group, a qid on each LibSVM line, or a .query file");
  }
  std::vector<std::string> classes;
  if (targets == 1 && has_classes(chosen.name)) {
    classes = find_classes(notes, arguments, chosen.name, start);
  }
  Task task{chosen, make_loss(chosen, classes.size()), classes, {}};
  if (targets > 1) task.loss = spinney::MultiTarget(targets, task.loss);
  for (const std::string& name : chosen.metrics) task.metrics.push_back(make_metric(name, chosen));
  if (task.metrics.empty()) task.metrics.push_back(task.loss.metric());
  return task;
}

}  // namespace cli
