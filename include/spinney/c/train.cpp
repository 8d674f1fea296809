// The C interface: training. What the labels mean is left to fit/task.hpp.

#include <memory>
#include <optional>
#include <string_view>

#include "spinney/c/handles.hpp"
#include "spinney/fit/auto/auto_train.hpp"
#include "spinney/fit/task.hpp"
#include "spinney/policy/set_option.hpp"

namespace spinney::detail::c_interface {
namespace {

/// The options by name, each in the place where the library takes it.
struct GivenOptions {
  explicit GivenOptions(std::span<const spinney_option> options) {
    for (const spinney_option& option : options)
      set(required(option.name, "name"), required(option.value, "value"));
    const std::string_view unused = is_auto ? only_plain_ : only_auto_;
    if (unused.empty()) return;
    fail(ErrorCode::invalid_option, "option ", unused,
         is_auto ? " cannot be used with auto, which makes that choice" : " needs the option auto");
  }

  TaskOptions task;
  DatasetOptions data;
  TrainOptions plain;
  bool is_auto = false;
  AutoOptions automatic;
  Execution execution;

 private:
  void set(std::string_view name, std::string_view text) {
    const auto takes = [&]<class Value>(std::string_view own, Value& value) {
      if (name != own) return false;
      if constexpr (std::is_assignable_v<Value&, std::string>) {
        value = std::string(text);
      } else if (!read_option(text, value)) {
        fail(ErrorCode::invalid_option, "option ", name, " cannot be ", excerpt(text));
      }
      return true;
    };
    LossParameters& loss = task.parameters;
    if (takes("loss", task.loss) || takes("quantile", loss.quantiles) ||
        takes("interval", task.interval) || takes("huber_delta", loss.huber_delta) ||
        takes("tweedie_power", loss.tweedie_power) || takes("rank_top", loss.rank_top) ||
        takes("linear_relevance", loss.linear_relevance) ||
        takes("aft_distribution", loss.aft_distribution) || takes("aft_scale", loss.aft_scale) ||
        takes("max_bins", data.max_bins) || takes("min_rows_per_bin", data.min_rows_per_bin) ||
        takes("absent_is_missing", data.absent_is_missing) || takes("threads", execution.threads) ||
        takes("auto", is_auto))
      return;
    if (takes("effort", automatic.effort) || takes("derived_columns", automatic.derived_columns) ||
        takes("max_bytes", automatic.max_bytes)) {
      only_auto_ = name;
      return;
    }
    name == "metric" ? task.metrics.assign(1, std::string(text)) : set_option(plain, name, text);
    if (name != "sampling.seed" && !name.starts_with("classes.") &&
        !name.starts_with("constraints."))
      only_plain_ = name;
  }

  /// The last option that was given of those that only one way of training takes.
  std::string_view only_auto_;
  std::string_view only_plain_;
};

Schema schema_of(std::span<const spinney_feature> features) {
  Schema schema;
  for (const spinney_feature& own : features) {
    if (own.kind < SPINNEY_NUMBER || own.kind > SPINNEY_TIME)
      refuse("feature ", schema.features.size(), " has the unknown kind ", own.kind);
    schema.features.push_back({own.name == nullptr ? "" : own.name, own.kind == SPINNEY_CATEGORY,
                               texts_of(own.labels, own.label_count, "labels"),
                               own.kind == SPINNEY_DATE   ? Notation::date
                               : own.kind == SPINNEY_TIME ? Notation::time
                                                          : Notation::number});
  }
  return schema;
}

struct GivenRows {
  explicit GivenRows(const spinney_rows& given)
      : X(view_of(given.features)),
        options{by_row(given.weights, X.rows(), "weights"),
                by_row(given.offsets, X.rows(), "offsets"),
                by_row(given.group_sizes, given.group_sizes.count, "group_sizes")} {
    if ((given.labels.count > 0) == (given.text_label_count > 0))
      refuse("the rows need either labels or text_labels");
    if (given.text_label_count > 0) {
      if (given.text_label_count != X.rows())
        refuse("there are ", X.rows(), " rows but ", given.text_label_count, " text_labels");
      labels.columns.push_back(
          NamedColumn::text("labels", texts_of(given.text_labels, X.rows(), "text_labels")));
      return;
    }
    const std::vector<double> all = by_row(given.labels, X.rows(), "labels").take();
    for (auto first = all.begin(); first != all.end();) {
      const auto last = first + static_cast<std::ptrdiff_t>(X.rows());
      labels.columns.emplace_back(
          all.size() == X.rows() ? "labels" : concat("labels ", labels.columns.size()),
          std::vector<double>(std::exchange(first, last), last));
    }
  }

  MatrixView X;
  RowOptions options;
  LabelTable labels;
};

class TrainingCall {
 public:
  explicit TrainingCall(const spinney_training& given)
      : given_(given),
        options_(array_of(given.options, given.option_count, "options")),
        rows_(*required(given.rows, "rows")),
        task_(chosen_task()) {
    DatasetOptions& data = options_.data;
    if (given.feature_count > 0) {
      if (given.feature_count != rows_.X.columns())
        refuse("there are ", rows_.X.columns(), " columns but ", given.feature_count, " features");
      describe_features(schema_of(array_of(given.features, given.feature_count, "features")), data);
    } else if (data.start_from) {
      describe_features(data.start_from->schema(), data);
    }
    data.class_labels = task_.classes;
    data.weights = rows_.options.weights;
    data.offsets = rows_.options.offsets;
    data.group_sizes = rows_.options.group_sizes;
  }

  spinney_model* run() { return options_.is_auto ? train_automatically() : train_plainly(); }

 private:
  Task chosen_task() {
    if (given_.start_from != nullptr)
      options_.task.start_from = options_.data.start_from = given_.start_from->model;
    options_.task.has_groups = given_.rows->group_sizes.count > 0;
    return choose_task(rows_.labels, options_.task);
  }

  [[nodiscard]] bool keeps_going(const spinney_progress& progress) const {
    return given_.on_progress == nullptr || given_.on_progress(given_.context, &progress) == 0;
  }

  spinney_model* train_plainly() {
    if (given_.fold_groups.count + given_.fold_times.count > 0)
      fail(ErrorCode::invalid_option, "fold_groups and fold_times need the option auto");
    const Execution& execution = options_.execution;
    const Dataset data(rows_.X, task_.read(rows_.labels), options_.data, execution);
    Monitor monitor{.keep_going = [this](const Progress& now) {
      return keeps_going({static_cast<double>(now.rounds_done) / now.rounds_wanted, now.rounds_done,
                          now.history.empty() ? math::nan : now.history[0].values.back()});
    }};
    if (given_.validation != nullptr) {
      const GivenRows other(*given_.validation);
      monitor.validation =
          data.with_rows(other.X, task_.read(other.labels), other.options, execution);
    }
    if (given_.validation != nullptr || !options_.task.metrics.empty())
      monitor.metrics = task_.metrics;
    const std::optional<double> level = options_.task.interval;
    const Fit fit = level ? train_interval(data, {*level}, options_.plain, monitor, execution)
                          : train(data, task_.loss, options_.plain, monitor, execution);
    const int kept = fit.model.rounds() - (given_.start_from ? given_.start_from->info.rounds : 0);
    if (fit.history.empty() || kept == 0) return handle_for(fit, "", math::nan);
    return handle_for(fit, fit.history[0].name, fit.history[0].values.at(to_size(kept - 1)));
  }

  spinney_model* train_automatically() {
    if (given_.validation != nullptr)
      fail(ErrorCode::invalid_option, "auto validates on folds of its own, so give no validation");
    AutoOptions& options = options_.automatic;
    options.groups = by_row(given_.fold_groups, rows_.X.rows(), "fold_groups");
    options.times = by_row(given_.fold_times, rows_.X.rows(), "fold_times");
    options.constraints = options_.plain.constraints;
    options.classes = options_.plain.classes;
    options.interval = options_.task.interval.value_or(0);
    options.seed = options_.plain.sampling.seed;
    options.keep_going = [this](double share) { return keeps_going({share, 0, math::nan}); };
    const AutoFit fit = auto_train(rows_.X, task_.read(rows_.labels), task_.loss, options_.data,
                                   options, options_.execution);
    return handle_for(fit, fit.metric, fit.loss);
  }

  template <class Result>
  spinney_model* handle_for(const Result& fit, const std::string& metric, double value) const {
    std::vector<Warning> warnings = task_.warnings;
    warnings.insert(warnings.end(), fit.warnings.begin(), fit.warnings.end());
    auto handle = std::make_unique<spinney_model>(fit.model, warnings);
    handle->info.metric = handle->keep(metric);
    handle->info.metric_value = value;
    handle->info.was_cancelled = fit.stop == Stop::cancelled ? 1 : 0;
    return handle.release();
  }

  const spinney_training& given_;
  GivenOptions options_;
  GivenRows rows_;
  Task task_;
};

}  // namespace
}  // namespace spinney::detail::c_interface

int spinney_train(const spinney_training* training, spinney_model** out, spinney_error** error) {
  using namespace spinney::detail::c_interface;
  return create(out, error, [&] { return TrainingCall(*required(training, "training")).run(); });
}
