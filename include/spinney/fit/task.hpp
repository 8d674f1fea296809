#pragma once

// From a table's labels to what is to be learned. The program, Python and the C interface all
// choose their loss and classes here.
//
//     const LabelTable labels{{NamedColumn::text("species", names)}};
//     const Task task = choose_task(labels);
//     const Dataset data(table, task.read(labels), {.class_labels = task.classes});
//     Fit fit = train(data, task.loss);

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "spinney/fit/intervals.hpp"
#include "spinney/loss/catalogue.hpp"
#include "spinney/loss/multi_target.hpp"
#include "spinney/table/label_table.hpp"

namespace spinney {

/// What the caller knows the labels to be, as a classifier and a regressor do.
enum class LabelKind { any, classes, amounts };

struct TaskOptions {
  /// Any name that `loss_kind` knows. Without one, the loss is that whose parameter is given, or
  /// else that of `start_from`, or else it goes by the labels.
  std::string loss = {};
  /// `quantiles` may hold one level, or several in any order.
  LossParameters parameters = {};
  /// The level of a prediction interval.
  std::optional<double> interval = {};
  /// Of `metric_names`.
  std::vector<std::string> metrics = {};
  LabelKind labels = LabelKind::any;
  bool has_groups = false;
  bool has_exposure = false;
  /// A model that is to be continued gives its classes, of which the new rows may lack some.
  std::optional<Model> start_from = {};
};

struct Task {
  LossKind kind;
  AnyLoss loss;
  LossParameters parameters = {};
  /// Empty unless the one column of labels holds classes.
  std::vector<std::string> classes = {};
  /// Those that were named, or else the loss's own.
  std::vector<Metric> metrics = {};
  /// Why this loss, if it was chosen from the labels: such as "there are two distinct labels".
  std::string reason = {};
  std::vector<Warning> warnings = {};

  /// Rows x targets, for training or validation. A label that the loss cannot take is refused.
  [[nodiscard]] Eigen::MatrixXd read(const LabelTable& labels, const Shards& shards = {}) const {
    const bool are_bounds = is_survival(kind);
    Eigen::MatrixXd all =
        are_bounds ? read_time_bounds(labels, shards) : read_labels(labels, classes, shards);
    const auto refuse = [&](Eigen::Index row, Eigen::Index k, const std::string& given) {
      labels.columns[detail::to_size(k)].refuse(
          detail::to_size(row), detail::concat("the ", name(kind), " loss needs a label that is ",
                                               loss.label_rule(), ", not ", given));
    };
    for (Eigen::Index row = 0; classes.empty() && row < all.rows(); ++row) {
      if (are_bounds && !loss.accepts_row(std::array{all(row, 0), all(row, 1)})) {
        refuse(row, 0,
               labels.event ? detail::concat(all(row, 0))
                            : detail::concat(all(row, 0), " to ", all(row, 1)));
      }
      for (Eigen::Index k = 0; !are_bounds && k < all.cols(); ++k) {
        if (!loss.accepts(all(row, k))) refuse(row, k, detail::concat(all(row, k)));
      }
    }
    return all;
  }
};

namespace detail {

class TaskChooser {
 public:
  TaskChooser(const LabelTable& labels, const TaskOptions& options, const Shards& shards)
      : labels_(labels), options_(options), shards_(shards) {}

  Task choose() && {
    if (labels_.columns.empty()) fail(ErrorCode::invalid_data, "there is no column of labels");
    LossParameters parameters = given_parameters();
    std::optional<LossKind> given = given_loss();
    if (!given && options_.start_from) given = continued_loss(parameters);
    const auto [kind, reason] = given ? Choice{*given, ""} : loss_for_labels();
    check_labels_suit(kind, parameters);
    parameters.predicts_hazard = kind == LossKind::cox;

    const int targets = is_survival(kind) ? 1 : static_cast<int>(labels_.columns.size());
    std::vector<std::string> classes;
    if (targets == 1 && has_classes(kind)) classes = classes_for(kind);
    AnyLoss loss = make_loss(kind, parameters, static_cast<int>(classes.size()));
    if (targets > 1) loss = MultiTarget(targets, loss);
    std::vector<Metric> metrics;
    for (const std::string& named : options_.metrics) {
      const std::optional<Metric> metric = make_metric(named, parameters);
      if (!metric) refuse("`metrics` ", excerpt(named), " is unknown; it takes ", metric_names);
      metrics.push_back(*metric);
    }
    if (metrics.empty()) metrics.push_back(loss.metric());
    return {kind, loss, parameters, classes, metrics, reason, std::move(warnings_)};
  }

 private:
  /// A loss, and the reason for it.
  using Choice = std::pair<LossKind, std::string>;

  template <class... Parts>
  [[noreturn]] static void refuse(const Parts&... parts) {
    fail(ErrorCode::invalid_option, parts...);
  }

  [[nodiscard]] bool suits_the_caller(LossKind kind) const {
    return options_.labels == LabelKind::any ||
           has_classes(kind) == (options_.labels == LabelKind::classes);
  }

  [[nodiscard]] bool has_quantiles() const {
    return options_.parameters.quantile || !options_.parameters.quantiles.empty();
  }

  [[nodiscard]] LossParameters given_parameters() const {
    LossParameters parameters = options_.parameters;
    if (options_.interval) {
      if (has_quantiles()) refuse("give `interval` or `quantile`, not both");
      parameters.adopt(Origin{.own_loss = interval_loss(*options_.interval).name()}.loss());
    }
    std::sort(parameters.quantiles.begin(), parameters.quantiles.end());
    if (parameters.quantiles.size() == 1)
      parameters.quantile = std::exchange(parameters.quantiles, {})[0];
    return parameters;
  }

  /// The loss that the caller names, or that a parameter implies.
  std::optional<LossKind> given_loss() {
    using enum LossKind;
    std::optional<LossKind> kind;
    if (!options_.loss.empty()) kind = loss_kind(options_.loss);
    if (kind == other || (kind && !suits_the_caller(*kind))) {
      refuse("`loss` ", excerpt(options_.loss),
             kind == other ? " is unknown" : " does not suit these labels",
             options_.labels == LabelKind::classes
                 ? "; classes take binary, softmax or one-against-all"
                 : "");
    }
    if (options_.interval && (kind == squared_error || kind == absolute_error)) {
      if (kind == squared_error) {
        warn(warnings_, WarningCode::unused_input,
             "`interval` trains quantiles in the place of `loss` l2, and so predicts the median");
      }
      kind.reset();
    }
    // A parameter may also be meant for the metric that reads it.
    const auto imply = [&](bool is_given, const char* option, LossKind loss, const char* metric) {
      if (!is_given) return;
      if (!kind) kind = loss;
      if (kind == loss || std::ranges::count(options_.metrics, metric) > 0) return;
      refuse("`", option, "` is for `loss` ", name(loss), ", not ", name(*kind));
    };
    const LossParameters& given = options_.parameters;
    imply(has_quantiles(), "quantile", quantile, "pinball");
    imply(options_.interval.has_value(), "interval", quantile, "");
    imply(given.aft_distribution.has_value(), "aft_distribution", aft, "aft");
    imply(given.aft_scale.has_value(), "aft_scale", aft, "aft");
    imply(given.huber_delta.has_value(), "huber_delta", huber, "huber");
    imply(given.tweedie_power.has_value(), "tweedie_power", tweedie, "tweedie");
    imply(given.rank_top.has_value(), "rank_top", lambda_mart, "");
    return kind;
  }

  /// The loss that the model names, if it does. Its parameter goes into `parameters`.
  [[nodiscard]] std::optional<LossKind> continued_loss(LossParameters& parameters) const {
    const NamedLoss noted = options_.start_from->origin().loss();
    if (noted.name.empty()) return {};
    const bool is_usable = noted.kind != LossKind::other && suits_the_caller(noted.kind);
    if (is_usable && parameters.adopt(noted)) return noted.kind;
    if (options_.labels != LabelKind::any) return {};  // such a caller has a default of its own
    refuse("the model's loss is ", excerpt(noted.name),
           "; give `loss`, and its parameter, for the new rounds");
  }

  Choice loss_for_labels() {
    using enum LossKind;
    const bool are_classes = options_.labels == LabelKind::classes;
    if (labels_.event && !are_classes) return {aft, "the rows have events"};
    if (options_.has_groups && options_.labels == LabelKind::any)
      return {lambda_mart, "the rows come in groups"};
    if (options_.has_exposure && !are_classes) return {poisson, "the rows have exposures"};
    if (options_.labels == LabelKind::amounts) return {squared_error, "the labels are amounts"};
    if (labels_.columns.size() > 1) {
      const auto is_tag = [&](const NamedColumn& column) {
        const std::vector<std::string> two = find_classes(column, shards_);
        return two.size() == 2 && spelling::quantity(two[0]) == 0 &&
               spelling::quantity(two[1]) == 1;
      };
      if (are_classes || std::ranges::all_of(labels_.columns, is_tag))
        return {binary_log_loss, "every label is 0 or 1"};
      return {squared_error, "there are several labels"};
    }
    const bool are_names = are_classes || !holds_numbers(labels_.columns[0], shards_);
    const std::vector<std::string>& labels = distinct();
    const std::size_t known = options_.start_from ? options_.start_from->forest().classes() : 0;
    if (known > 0 ? known == 2 : labels.size() == 2)
      return {binary_log_loss, "there are two distinct labels"};
    if (are_names || known > 0) return {softmax, "the labels are names"};
    if (are_class_numbers(labels)) {
      return {softmax, concat("the labels run from ", labels.front(), " to ", labels.back(),
                              "; if they are amounts, use `loss` l2")};
    }
    return {squared_error, "the labels are numbers; if they are classes, use `loss` softmax"};
  }

  /// Whether the labels are 0, 1, 2... or 1, 2, 3..., and few enough to be the numbers of classes.
  [[nodiscard]] bool are_class_numbers(const std::vector<std::string>& labels) const {
    if (labels.size() < 3 || labels.size() > 20) return false;
    if (shards_.sum(labels_.rows()) < 2 * labels.size()) return false;
    std::size_t next = labels[0] == "0" ? 0 : 1;
    return std::ranges::all_of(labels, [&](const auto& own) { return own == concat(next++); });
  }

  void check_labels_suit(LossKind kind, const LossParameters& parameters) const {
    if (kind == LossKind::lambda_mart && !options_.has_groups)
      refuse("ranking needs groups of rows; give them with `group_sizes`");
    if (labels_.event && !is_survival(kind))
      refuse("events, as from `survival_labels`, are for `loss` aft or cox, not ", name(kind));
    if (labels_.columns.size() == 1 || is_survival(kind)) return;
    if (kind != LossKind::binary_log_loss && has_classes(kind))
      refuse("the ", name(kind), " loss takes one column of labels");
    if (kind == LossKind::quantile && !parameters.quantiles.empty())
      refuse("an interval, or a list of quantiles, is for one column of labels");
  }

  const std::vector<std::string>& distinct() {
    if (!distinct_) distinct_ = find_classes(labels_.columns[0], shards_);
    return *distinct_;
  }

  std::vector<std::string> classes_for(LossKind kind) {
    const NamedColumn& column = labels_.columns[0];
    const Forest* start = options_.start_from ? &options_.start_from->forest() : nullptr;
    if (start != nullptr && !start->schema.class_labels.empty()) return start->schema.class_labels;
    // `holds_numbers` refuses a stray word among numbers, which is no mistake where the caller has
    // said that the labels are classes.
    const bool may_be_numbers = options_.labels == LabelKind::any || start != nullptr;
    const bool are_numbers = may_be_numbers && holds_numbers(column, shards_);
    std::vector<std::string> classes = distinct();
    if (start != nullptr && are_numbers && classes.size() < start->classes()) {
      classes.resize(start->classes());  // the numbers are the model's own
      for (std::size_t k = 0; k < classes.size(); ++k) classes[k] = concat(k);
    }
    for (const std::string& label : classes) {
      if (!spelling::is_listed_mark(label, column.rules())) continue;
      warn(warnings_, WarningCode::unexpected_missing, excerpt(label), " is a class in column ",
           excerpt(column.name()), ", though `missing_marks` lists it; if those rows have no ",
           "label, remove them");
    }
    const std::size_t most = kind == LossKind::binary_log_loss ? 2 : max_classes;
    if (classes.size() >= 2 && classes.size() <= most) return classes;
    check_has_no_total(column, shards_);
    fail(ErrorCode::invalid_data, "column ", excerpt(column.name()), " has ",
         classes.size() == 1            ? "only one class"
         : classes.size() > max_classes ? "too many distinct labels"
                                        : concat(classes.size(), " distinct labels"),
         ", but the ", name(kind), " loss takes 2", most > 2 ? concat(" to ", most) : "");
  }

  const LabelTable& labels_;
  const TaskOptions& options_;
  Shards shards_;
  std::optional<std::vector<std::string>> distinct_;
  std::vector<Warning> warnings_;
};

}  // namespace detail

/// In a cluster, each rank gives its own rows and gets the task for all of them.
inline Task choose_task(const LabelTable& labels, const TaskOptions& options = {},
                        const Shards& shards = {}) {
  return detail::TaskChooser(labels, options, shards).choose();
}

}  // namespace spinney
